// Iterators over device memory, and the reference that lets the host read and write through them.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/detail/invoke.hpp>
#include <sluice/detail/parts.hpp>

#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <new>

namespace SLUICE_NAMESPACE::detail {

/// The `T` whose bytes are at `bytes`. `T` needs no default constructor.
template <class T> T load_bytes(const void* bytes) {
  alignas(T) std::array<std::byte, sizeof(T)> aligned;
  std::memcpy(aligned.data(), bytes, sizeof(T));
  return *std::launder(reinterpret_cast<const T*>(aligned.data()));
}

/// Copies one value from the device and waits for it.
template <class T> T download(const call& running, const T* on_device) {
  std::array<std::byte, sizeof(T)> bytes{};
  running.copy(bytes.data(), on_device, sizeof(T));
  running.wait();
  return load_bytes<T>(bytes.data());
}

template <class T> void upload(const call& running, T* on_device, const T& value) {
  const T* from = &value;
  if (!running.waits()) { // CUDA does not promise to have read even pageable memory when a copy returns.
    const auto kept = std::make_shared<T>(value);
    running.keep(kept);
    from = kept.get();
  }
  running.copy(on_device, from, sizeof(T));
  running.settle();
}

/// Stands for an element on the device. On the host, each read or write is one copy.
template <class T> class device_reference {
public:
  using value_type = std::remove_const_t<T>;

  // With these and `&`, Thrust unwraps it to a real reference in device code.
  using pointer = T*;
  struct wrapped_reference_hint {};

  SLUICE_FN explicit device_reference(T* element) : element_(element) {}
  device_reference(const device_reference&) = default;

  SLUICE_FN operator value_type() const {
#if defined(__CUDA_ARCH__) || defined(SLUICE_HOST)
    return *element_;
#else
    return download(call("read an element", nullptr), element_);
#endif
  }

  // Assignment writes the element, as it does through a real reference, so it is const.
  // NOLINTBEGIN(misc-unconventional-assign-operator, *-unhandled-self-assignment)
  SLUICE_FN const device_reference& operator=(const value_type& value) const {
    static_assert(!std::is_const_v<T>, "sluice: this element is const");
#if defined(__CUDA_ARCH__) || defined(SLUICE_HOST)
    *element_ = value;
#else
    upload(call("write an element", nullptr), element_, value);
#endif
    return *this;
  }
  SLUICE_FN const device_reference& operator=(const device_reference& other) const {
    *this = other.get();
    return *this;
  }
  // NOLINTEND(misc-unconventional-assign-operator, *-unhandled-self-assignment)

  SLUICE_FN T* operator&() const { return element_; }
  [[nodiscard]] SLUICE_FN value_type get() const { return *this; }

  // clang-format off
  SLUICE_FN device_reference operator+=(const value_type& x) const { return *this = static_cast<value_type>(get() + x); }
  SLUICE_FN device_reference operator-=(const value_type& x) const { return *this = static_cast<value_type>(get() - x); }
  SLUICE_FN device_reference operator*=(const value_type& x) const { return *this = static_cast<value_type>(get() * x); }
  SLUICE_FN device_reference operator/=(const value_type& x) const { return *this = static_cast<value_type>(get() / x); }
  SLUICE_FN device_reference operator%=(const value_type& x) const { return *this = static_cast<value_type>(get() % x); }
  SLUICE_FN device_reference operator&=(const value_type& x) const { return *this = static_cast<value_type>(get() & x); }
  SLUICE_FN device_reference operator|=(const value_type& x) const { return *this = static_cast<value_type>(get() | x); }
  SLUICE_FN device_reference operator^=(const value_type& x) const { return *this = static_cast<value_type>(get() ^ x); }
  SLUICE_FN device_reference operator<<=(int bits) const { return *this = static_cast<value_type>(get() << bits); }
  SLUICE_FN device_reference operator>>=(int bits) const { return *this = static_cast<value_type>(get() >> bits); }
  SLUICE_FN device_reference operator++() const { value_type value = get(); return *this = ++value; }
  SLUICE_FN device_reference operator--() const { value_type value = get(); return *this = --value; }
  // clang-format on

  SLUICE_FN value_type operator++(int) const {
    value_type value = get();
    const value_type old = value++;
    *this = value;
    return old;
  }
  SLUICE_FN value_type operator--(int) const {
    value_type value = get();
    const value_type old = value--;
    *this = value;
    return old;
  }

  SLUICE_FN friend void swap(device_reference a, device_reference b) { // NOLINT(*-noexcept-swap, *-exception-escape)
    const value_type held = a;
    a = b;
    b = held;
  }

private:
  T* element_;
};

/// The category of sluice's iterators. compat/iterator_system.hpp tells Thrust that they are on the device.
struct device_iterator_tag : std::random_access_iterator_tag {
  /// It converts to nothing. Untold, Thrust would try its own tags here and then run on the host, so that is refused.
  template <std::derived_from<std::input_iterator_tag> Tag>
    requires(!std::derived_from<Tag, std::forward_iterator_tag> && !std::is_base_of_v<Tag, std::input_iterator_tag> &&
             has_part<part::iterator_system, Tag> && never<Tag>)
  operator Tag() const;
};

/// The arithmetic of a random-access iterator, for one that provides `position()`, `+=` and `*`.
template <class Iterator> struct random_access_operators {
  using iterator_category = device_iterator_tag;
  using iterator_concept = std::random_access_iterator_tag;
  using difference_type = index_t;

  // clang-format off
  SLUICE_FN friend Iterator& operator-=(Iterator& it, index_t n) { return it += -n; }
  SLUICE_FN friend Iterator& operator++(Iterator& it) { return it += 1; }
  SLUICE_FN friend Iterator& operator--(Iterator& it) { return it += -1; }
  SLUICE_FN friend Iterator operator++(Iterator& it, int) { Iterator old = it; it += 1; return old; }
  SLUICE_FN friend Iterator operator--(Iterator& it, int) { Iterator old = it; it += -1; return old; }
  SLUICE_FN friend Iterator operator+(Iterator it, index_t n) { return it += n; }
  SLUICE_FN friend Iterator operator+(index_t n, Iterator it) { return it += n; }
  SLUICE_FN friend Iterator operator-(Iterator it, index_t n) { return it += -n; }
  SLUICE_FN friend index_t operator-(const Iterator& a, const Iterator& b) { return a.position() - b.position(); }
  SLUICE_FN friend bool operator==(const Iterator& a, const Iterator& b) { return a.position() == b.position(); }
  SLUICE_FN friend bool operator<(const Iterator& a, const Iterator& b) { return a.position() < b.position(); }
  SLUICE_FN friend bool operator>(const Iterator& a, const Iterator& b) { return b < a; }
  SLUICE_FN friend bool operator<=(const Iterator& a, const Iterator& b) { return !(b < a); }
  SLUICE_FN friend bool operator>=(const Iterator& a, const Iterator& b) { return !(a < b); }
  // clang-format on
};

/// A pointer whose type says that it points to the device.
template <class T> class device_iterator : public random_access_operators<device_iterator<T>> {
public:
  using value_type = std::remove_const_t<T>;
  using pointer = T*;
  using reference = std::conditional_t<std::is_const_v<T>, value_type, device_reference<T>>;

  device_iterator() = default;
  SLUICE_FN explicit device_iterator(T* element) : element_(element) {}

  template <std::same_as<value_type> U>
    requires std::is_const_v<T>
  SLUICE_FN device_iterator(device_iterator<U> other) : element_(other.position()) {}

  [[nodiscard]] SLUICE_FN T* position() const { return element_; }
  SLUICE_FN reference operator*() const { return device_reference<T>(element_); }
  SLUICE_FN reference operator[](index_t n) const { return device_reference<T>(element_ + n); }

  SLUICE_FN device_iterator& operator+=(index_t n) {
    element_ += n;
    return *this;
  }

private:
  T* element_ = nullptr;
};

template <class Other, class Base>
concept reverses = !std::is_base_of_v<random_access_operators<Other>, Other> && requires(const Other& other) {
  { other.base() } -> std::convertible_to<Base>;
  requires !requires { other.functor(); };
};

/// `std::reverse_iterator`, but of the same category.
template <class T> class reverse_device_iterator : public random_access_operators<reverse_device_iterator<T>> {
public:
  using value_type = std::remove_const_t<T>;
  using pointer = T*;
  using reference = typename device_iterator<T>::reference;

  reverse_device_iterator() = default;
  SLUICE_FN explicit reverse_device_iterator(device_iterator<T> base) : base_(base) {}
  template <std::same_as<value_type> U>
    requires std::is_const_v<T>
  SLUICE_FN reverse_device_iterator(reverse_device_iterator<U> other) : base_(other.base()) {}

  /// To and from Thrust's reverse iterator.
  template <reverses<device_iterator<T>> Other>
  SLUICE_FN reverse_device_iterator(const Other& other) : base_(other.base()) {}
  template <reverses<device_iterator<T>> Other> SLUICE_FN operator Other() const { return Other(base_); }

  [[nodiscard]] SLUICE_FN device_iterator<T> base() const { return base_; }
  [[nodiscard]] SLUICE_FN index_t position() const {
    return -static_cast<index_t>(reinterpret_cast<std::uintptr_t>(base_.position()) / sizeof(T));
  }
  SLUICE_FN reference operator*() const { return base_[-1]; }
  SLUICE_FN reference operator[](index_t n) const { return base_[-1 - n]; }
  SLUICE_FN reverse_device_iterator& operator+=(index_t n) {
    base_ -= n;
    return *this;
  }

private:
  device_iterator<T> base_;
};

} // namespace SLUICE_NAMESPACE::detail

#ifndef SLUICE_LEAN
#include <sluice/compat/iterator_system.hpp>
#endif
