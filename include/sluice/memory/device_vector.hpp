// A growable array in device memory.
#pragma once

#include <sluice/memory/transfer.hpp>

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

  device_vector() = default;
  explicit device_vector(size_type size) : device_vector(size, T{}) {}
  device_vector(size_type size, const T& value) : device_vector(detail::no_policy{}, size, value) {}
  device_vector(size_type size, uninitialized_t tag) : device_vector(detail::no_policy{}, size, tag) {}
  device_vector(std::initializer_list<T> values) : device_vector(detail::no_policy{}, values) {}

  /// From any host range, converting as `static_cast` does, or from stored device elements.
  template <class R>
    requires(host_range<R> || detail::stored_range<R>) && (!std::same_as<std::remove_cvref_t<R>, device_vector>)
  explicit device_vector(R&& range) : device_vector(detail::no_policy{}, range) {}

  template <std::input_iterator I> device_vector(I first, I last) {
    if constexpr (std::convertible_to<I, const_iterator>) {
      *this = device_vector(span<const T>(first.position(), static_cast<size_type>(last - first)));
    } else {
      *this = device_vector(std::ranges::subrange(first, last));
    }
  }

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
    const auto take = [&](auto memory) {
      allocate(running, memory.size());
      detail::copy_rows<T>(running, detail::as_rows(memory), detail::as_rows(view()));
    };
    if constexpr (host_range<R>) {
      detail::with_adjacent<T>(running, range, detail::source_of<R>, take);
    } else {
      take(detail::borrow(range));
    }
    running.settle();
  }

  /// For algorithms, which make their results within a call that is already running.
  device_vector(const call& running, size_type size) { allocate(running, size); }

  device_vector(const device_vector& other) : device_vector(other.view()) {}
  device_vector(device_vector&& other) noexcept { swap(other); }
  device_vector& operator=(device_vector other) noexcept {
    swap(other);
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
    const call running(name, nullptr);
    detail::fill_by_copying(running, subspan(old_size), value);
    running.settle();
  }

  void assign(size_type size, const T& value) { *this = device_vector(size, value); }
  void assign(std::initializer_list<T> values) { *this = device_vector(values); }
  template <std::input_iterator I> void assign(I first, I last) { *this = device_vector(first, last); }
  void push_back(const T& value) { resize(size_ + 1, value); }
  void pop_back() { size_ = checked(empty() ? 0 : size_ - 1); }
  void clear() noexcept { size_ = 0; }

  iterator insert(const_iterator before, const T& value) { return insert(before, 1, value); }
  iterator insert(const_iterator before, size_type count, const T& value) {
    const auto offset = static_cast<size_type>(before - cbegin());
    const size_type tail = subspan(offset).size();
    resize(size_ + static_cast<size_type>(detail::checked_length(name, count)), uninitialized);
    const call running(name, nullptr);
    detail::copy_rows<T>(running, detail::as_rows(subspan(offset, tail)), detail::as_rows(subspan(offset + count)));
    detail::fill_by_copying(running, subspan(offset, count), value);
    running.settle();
    return iterator(data() + offset);
  }

  iterator erase(const_iterator position) { return erase(position, position + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    const auto offset = static_cast<size_type>(first - cbegin());
    const size_type count = subspan(offset, static_cast<size_type>(last - first)).size();
    const call running(name, nullptr);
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

private:
  void allocate(const call& running, size_type size) {
    storage_ = detail::buffer<T>::lasting(running, size);
    size_ = size;
  }

  void move_to_storage_of(size_type size) {
    const call running(name, nullptr);
    auto storage = detail::buffer<T>::lasting(running, size);
    running.copy(storage.data(), data(), size_ * sizeof(T));
    running.settle();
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
