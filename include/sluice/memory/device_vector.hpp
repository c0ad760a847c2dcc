// A growable array in device memory.
#pragma once

#include <sluice/detail/memory/transfer.hpp>

#include <compare>
#include <initializer_list>

namespace SLUICE_NAMESPACE {

/// Like `std::vector`, on the device. Reading or writing an element from the host is one copy.
/// Each constructor also takes a policy first, to run on its stream.
template <device_element T> class device_vector {
  using call = detail::call;
  static constexpr const char* name = "device_vector";

public:
  using is_device_range = void;
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = index_t;
  using iterator = detail::device_iterator<T>;
  using const_iterator = detail::device_iterator<const T>;
  using reference = detail::device_reference<T>;
  using const_reference = T;
  using pointer = T*;
  using const_pointer = const T*;
  using reverse_iterator = detail::reverse_device_iterator<T>;
  using const_reverse_iterator = detail::reverse_device_iterator<const T>;

  device_vector() = default;
  explicit device_vector(size_type size) : device_vector(size, T{}) {}
  device_vector(size_type size, const T& value) : device_vector(detail::no_policy{}, size, value) {}
  device_vector(size_type size, uninitialized_t tag) : device_vector(detail::no_policy{}, size, tag) {}
  device_vector(std::initializer_list<T> values) : device_vector(detail::no_policy{}, values) {}

  /// From any host range, converting as `static_cast` does, or from stored device elements.
  template <class R>
    requires(host_range<R> || detail::stored_range<R>) && (!std::same_as<std::remove_cvref_t<R>, device_vector>)
  explicit device_vector(R&& range) : device_vector(detail::no_policy{}, range) {}

  template <std::input_iterator It> device_vector(It first, It last) : device_vector(range_of(first, last)) {}

  template <execution_policy P> device_vector(P policy, size_type size) : device_vector(policy, size, T{}) {}

  template <execution_policy P> device_vector(P policy, size_type size, const T& value) {
    const call running(name, policy);
    allocate(running, size);
    detail::fill_by_copying(running, view(), value);
    running.settle();
  }

  template <execution_policy P> device_vector(P policy, size_type size, uninitialized_t /*tag*/) {
    const call running(name, policy);
    allocate(running, size);
    running.settle();
  }

  template <execution_policy P>
  device_vector(P policy, std::initializer_list<T> values) : device_vector(policy, std::ranges::subrange(values)) {}

  template <execution_policy P, class R>
    requires host_range<R> || detail::stored_range<R>
  device_vector(P policy, R&& range) {
    const call running(name, policy);
    with_elements(running, std::forward<R>(range), [&](auto memory) {
      allocate(running, memory.size());
      detail::copy_rows<T>(running, detail::as_rows(memory), detail::as_rows(view()));
    });
    running.settle();
  }

  /// For algorithms, which make their results within a call that is already running.
  device_vector(const call& running, size_type size) { allocate(running, size); }

  device_vector(const device_vector& other) : device_vector(other.view()) {}
  device_vector(device_vector&& other) noexcept { swap(other); }
  /// Assigning and `assign` keep the storage if it has room, so views and graphs stay valid. Then they first wait for
  /// the asynchronous calls so far, which may be using it. Moving takes the other's storage, and `= {}` gives this
  /// one's up.
  device_vector& operator=(const device_vector& other) { // NOLINT(*-self-assignment)
    assign_range(other);
    return *this;
  }
  device_vector& operator=(device_vector&& other) noexcept {
    device_vector(std::move(other)).swap(*this);
    return *this;
  }
  device_vector& operator=(std::initializer_list<T> values) {
    values.size() == 0 ? device_vector().swap(*this) : assign(values);
    return *this;
  }
  template <class R>
    requires(host_range<R> || detail::stored_range<R>) && (!std::same_as<std::remove_cvref_t<R>, device_vector>)
  device_vector& operator=(R&& range) {
    assign_range(range);
    return *this;
  }
  ~device_vector() = default;

  void swap(device_vector& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(size_, other.size_);
  }
  friend void swap(device_vector& a, device_vector& b) noexcept { a.swap(b); }

  [[nodiscard]] size_type size() const { return size_; }
  [[nodiscard]] size_type capacity() const { return storage_.size(); }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] static constexpr size_type max_size() { return INT64_MAX / sizeof(T); }
  [[nodiscard]] T* data() { return storage_.data(); }
  [[nodiscard]] const T* data() const { return storage_.data(); }

  [[nodiscard]] span<T> view() { return {data(), size_}; }
  [[nodiscard]] span<const T> view() const { return {data(), size_}; }
  operator span<T>() & { return view(); }
  operator span<const T>() const& { return view(); }
  [[nodiscard]] span<T> subspan(size_type offset, size_type count) { return view().subspan(offset, count); }
  [[nodiscard]] span<T> subspan(size_type offset) { return view().subspan(offset); }
  [[nodiscard]] span<const T> subspan(size_type offset) const { return view().subspan(offset); }
  [[nodiscard]] span<const T> subspan(size_type offset, size_type count) const { return view().subspan(offset, count); }

  [[nodiscard]] iterator begin() { return view().begin(); }
  [[nodiscard]] iterator end() { return view().end(); }
  [[nodiscard]] const_iterator begin() const { return view().begin(); }
  [[nodiscard]] const_iterator end() const { return view().end(); }
  [[nodiscard]] const_iterator cbegin() const { return begin(); }
  [[nodiscard]] const_iterator cend() const { return end(); }
  [[nodiscard]] reverse_iterator rbegin() { return reverse_iterator(end()); }
  [[nodiscard]] reverse_iterator rend() { return reverse_iterator(begin()); }
  [[nodiscard]] const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  [[nodiscard]] const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  [[nodiscard]] const_reverse_iterator crbegin() const { return rbegin(); }
  [[nodiscard]] const_reverse_iterator crend() const { return rend(); }

  /// Element access throws `shape_error` past the end: beside a copy, the check costs nothing.
  reference operator[](size_type i) { return reference(data() + checked(i)); }
  T operator[](size_type i) const { return *const_iterator(data() + checked(i)); }
  [[nodiscard]] reference at(size_type i) { return (*this)[i]; }
  [[nodiscard]] T at(size_type i) const { return (*this)[i]; }
  [[nodiscard]] reference front() { return (*this)[0]; }
  [[nodiscard]] T front() const { return (*this)[0]; }
  [[nodiscard]] reference back() { return (*this)[empty() ? 0 : size_ - 1]; }
  [[nodiscard]] T back() const { return (*this)[empty() ? 0 : size_ - 1]; }

  void reserve(size_type size) {
    if (size > capacity()) {
      move_to_storage_of(size);
    }
  }
  void shrink_to_fit() {
    if (size_ < capacity()) {
      move_to_storage_of(size_);
    }
  }

  void resize(size_type size, uninitialized_t /*tag*/) {
    if (size > capacity()) {
      move_to_storage_of(std::max(size, size_ + (size_ / 2)));
    }
    size_ = size;
  }
  void resize(size_type size, const T& value = T{}) {
    const size_type old_size = std::min(size_, size);
    resize(size, uninitialized);
    const call running = on_own_device();
    detail::fill_by_copying(running, subspan(old_size), value);
    running.settle();
  }

  void assign(size_type size, const T& value) {
    const call running = on_own_device();
    overwrite(running, size, [&](span<T> to) { detail::fill_by_copying(running, to, value); });
  }
  void assign(std::initializer_list<T> values) { assign_range(values); }
  template <std::input_iterator It> void assign(It first, It last) { assign_range(range_of(first, last)); }

  template <class R>
    requires host_range<R> || detail::stored_range<R>
  void assign_range(R&& range) {
    const call running = on_own_device();
    with_elements(running, range, [&](auto from) {
      overwrite(running, from.size(),
                [&](span<T> to) { detail::copy_rows<T>(running, detail::as_rows(from), detail::as_rows(to)); });
    });
  }

  void push_back(const T& value) { resize(size_ + 1, value); }
  template <class... Args>
    requires std::constructible_from<T, Args...>
  reference emplace_back(Args&&... args) {
    return *emplace(cend(), std::forward<Args>(args)...);
  }
  void pop_back() { size_ = checked(empty() ? 0 : size_ - 1); }
  void clear() noexcept { size_ = 0; }

  template <class... Args>
    requires std::constructible_from<T, Args...>
  iterator emplace(const_iterator before, Args&&... args) {
    return insert(before, 1, std::make_from_tuple<T>(std::forward_as_tuple(std::forward<Args>(args)...)));
  }

  iterator insert(const_iterator before, const T& value) { return insert(before, 1, value); }
  iterator insert(const_iterator before, size_type count, const T& value) {
    const call running = on_own_device();
    const span<T> gap = open_gap(running, before, count);
    detail::fill_by_copying(running, gap, value);
    running.settle();
    return gap.begin();
  }
  iterator insert(const_iterator before, std::initializer_list<T> values) { return insert_range(before, values); }
  template <std::input_iterator It> iterator insert(const_iterator before, It first, It last) {
    return insert_range(before, range_of(first, last));
  }

  /// The range may be a part of this vector.
  template <class R>
    requires host_range<R> || detail::stored_range<R>
  iterator insert_range(const_iterator before, R&& range) {
    const call running = on_own_device();
    const device_vector added(range);
    const span<T> gap = open_gap(running, before, added.size());
    running.copy(gap.data(), added.data(), added.size() * sizeof(T));
    running.settle();
    return gap.begin();
  }

  iterator erase(const_iterator position) { return erase(position, position + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    const auto offset = static_cast<size_type>(first - cbegin());
    const size_type count = subspan(offset, static_cast<size_type>(last - first)).size();
    const call running = on_own_device();
    detail::copy_rows<T>(running, detail::as_rows(subspan(offset + count)), detail::as_rows(subspan(offset)));
    running.settle();
    size_ -= count;
    return iterator(data() + offset);
  }

  /// Compares on the host.
  friend bool operator==(const device_vector& a, const device_vector& b)
    requires std::equality_comparable<T>
  {
    return a.size() == b.size() && detail::same_elements<T>(detail::as_rows(a.view()), detail::as_rows(b.view()));
  }

  friend auto operator<=>(const device_vector& a, const device_vector& b)
    requires std::totally_ordered<T>
  {
    const call running = a.on_own_device();
    return detail::download_all<T>(running, detail::as_rows(a.view())) <=>
           detail::download_all<T>(running, detail::as_rows(b.view()));
  }

private:
  /// Whichever is the current one, so that a vector stays where it was made.
  [[nodiscard]] call on_own_device() const { return {name, detail::on_default_stream_of{storage_.device()}}; }

  template <class It> static auto range_of(It first, It last) {
    if constexpr (std::convertible_to<It, const_iterator>) {
      return span<const T>(first.position(), static_cast<size_type>(last - first));
    } else {
      return std::ranges::subrange(first, last);
    }
  }

  /// Calls `use(memory)` with the elements of a range, on the host or on the device.
  template <class R, class Use> static void with_elements(const call& running, R&& range, Use use) {
    if constexpr (host_range<R>) {
      detail::with_adjacent<T>(running, range, detail::source_of<R>, use);
    } else {
      use(detail::borrow(range));
    }
  }

  /// Calls `write(span)` for `size` new elements. What it reads may be among the old ones.
  template <class Write> void overwrite(const call& running, size_type size, Write write) {
    detail::buffer<T> larger;
    if (size > capacity()) {
      larger = detail::buffer<T>::lasting(running, size);
    } else {
      detail::wait_for_async_work(name);
    }
    write(span<T>(size > capacity() ? larger.data() : data(), size));
    running.settle();
    if (size > capacity()) {
      larger.succeed(storage_);
      storage_ = std::move(larger);
    }
    size_ = size;
  }

  /// Moves the elements from `before` on by `count` places.
  span<T> open_gap(const call& running, const_iterator before, size_type count) {
    const auto offset = static_cast<size_type>(before - cbegin());
    const size_type tail = subspan(offset).size();
    resize(size_ + static_cast<size_type>(detail::checked_length(name, count)), uninitialized);
    detail::copy_rows<T>(running, detail::as_rows(subspan(offset, tail)), detail::as_rows(subspan(offset + count)));
    return subspan(offset, count);
  }

  void allocate(const call& running, size_type size) {
    storage_ = detail::buffer<T>::lasting(running, size);
    size_ = size;
  }

  void move_to_storage_of(size_type size) {
    const call running = on_own_device();
    auto storage = detail::buffer<T>::lasting(running, size);
    running.copy(storage.data(), data(), size_ * sizeof(T));
    running.settle();
    storage.succeed(storage_);
    storage_ = std::move(storage);
  }

  [[nodiscard]] size_type checked(size_type i) const {
    if (i >= size_) {
      detail::bad_shape(name, "there is no element ", i, " among ", size_);
    }
    return i;
  }

  detail::buffer<T> storage_;
  size_type size_ = 0;
};

template <host_range R> device_vector(R&&) -> device_vector<std::ranges::range_value_t<R>>;

} // namespace SLUICE_NAMESPACE
