// How elements are compared when a call names no comparison.
#pragma once

#include <sluice/core/accumulator.hpp>

namespace SLUICE_NAMESPACE::detail {

struct is_nan {
  template <class T> SLUICE_FN bool operator()(const T& value) const {
    if constexpr (short_float<T>) {
      return (*this)(as_operand(value));
    } else {
      return value != value; // NOLINT(misc-redundant-expression)
    }
  }
};

/// `<`, with NaNs after every number.
struct default_order {
  template <class A, class B> SLUICE_FN bool operator()(const A& a, const B& b) const {
    if constexpr (short_float<A> || short_float<B>) {
      return (*this)(as_operand(a), as_operand(b));
    } else if constexpr ((has_nan<A> || has_nan<B>) && std::is_arithmetic_v<A> && std::is_arithmetic_v<B>) {
      return a < b || (is_nan{}(b) && !is_nan{}(a));
    } else {
      return a < b;
    }
  }
};

/// A comparison that Thrust cannot see through. Its radix sort for the CPU tells the two zeros apart, and in
/// CCCL 3.0 puts negative `int`s last.
template <class Less> struct opaque_order {
  mutable Less less;

  template <class A, class B> SLUICE_FN bool operator()(const A& a, const B& b) const { return less(a, b); }
};

/// The standard's comparisons as CCCL's, for which Thrust picks a radix sort.
template <class T, class Less> auto known_to_thrust(const Less& less) {
  if constexpr (std::same_as<Less, std::less<>> || std::same_as<Less, std::less<T>>) {
    return cuda::std::less<T>{};
  } else if constexpr (std::same_as<Less, std::greater<>> || std::same_as<Less, std::greater<T>>) {
    return cuda::std::greater<T>{};
  } else {
    return less;
  }
}

} // namespace SLUICE_NAMESPACE::detail
