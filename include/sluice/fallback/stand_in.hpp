// On a GPU, Thrust's sorts, merges and shuffle need elements with a default constructor. Others are passed to them in a
// wrapper.
#pragma once

#include <sluice/core/config.hpp>

#include <concepts>
#include <new>

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept needs_stand_in = SLUICE_COMPILES_FOR_GPU == 1 && !std::is_default_constructible_v<std::remove_const_t<T>>;

template <class T> union stand_in {
  SLUICE_FN stand_in() {} // NOLINT(*-use-equals-default): "= default" would be deleted
  SLUICE_FN stand_in(const stand_in& other) : value(other.value) {}
  SLUICE_FN stand_in& operator=(const stand_in& other) { // NOLINT(*-self-assignment)
    ::new (static_cast<void*>(&value)) T(T(other.value));
    return *this;
  }
  SLUICE_FN operator const T&() const { return value; }

  T value;
};

template <class T, class Less> struct stand_in_order {
  mutable Less less;

  SLUICE_FN bool operator()(const stand_in<T>& a, const stand_in<T>& b) const { return less(a.value, b.value); }
};

template <class T> auto* for_cub(T* elements) {
  if constexpr (needs_stand_in<T>) {
    return reinterpret_cast<stand_in<std::remove_const_t<T>>*>(const_cast<std::remove_const_t<T>*>(elements));
  } else {
    return elements;
  }
}

/// `less`, for what `for_cub` makes of `T`s.
template <class T, class Less> auto order_for_cub(const Less& less) {
  if constexpr (needs_stand_in<T>) {
    return stand_in_order<std::remove_const_t<T>, Less>{less};
  } else {
    return less;
  }
}

} // namespace SLUICE_NAMESPACE::detail
