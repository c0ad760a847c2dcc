// Small function objects from which algorithms are derived.
#pragma once

#include <sluice/detail/accumulator.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether a user's predicate gives `Wanted`.
template <class Predicate, bool Wanted = true> struct truth_of : whole_element {
  Predicate predicate;

  template <class T> SLUICE_DEVICE bool operator()(const T& element) {
    return static_cast<bool>(call_on(predicate, element)) == Wanted;
  }
};

template <class Predicate> truth_of<Predicate, false> negated(const Predicate& predicate) { return {{}, predicate}; }

template <class Value> struct equals : whole_element {
  Value value;

  template <class T> SLUICE_DEVICE bool operator()(const T& element) const {
    return cuda::std::equal_to<>{}(as_operand(element), as_operand(value));
  }
};

template <class T> auto equal_to(const T& value) { return equals<decltype(plain(value))>{{}, value}; }

template <class Value> struct always : whole_element {
  Value value;

  template <class T> SLUICE_DEVICE Value operator()(const T& /*element*/) const { return value; }
};

struct every_element : whole_element {
  template <class T> SLUICE_DEVICE bool operator()(const T& /*element*/) const { return true; }
};

struct as_is : whole_element {
  template <class T> SLUICE_DEVICE T operator()(const T& element) const { return element; }
};

/// `*`, in float for half and bfloat16, and in `Wide` if that is given.
template <class Wide = void> struct multiplication {
  template <class A, class B> SLUICE_FN auto operator()(const A& a, const B& b) const {
    if constexpr (std::is_void_v<Wide>) {
      return as_operand(a) * as_operand(b);
    } else {
      return static_cast<Wide>(as_operand(a)) * static_cast<Wide>(as_operand(b));
    }
  }
};

/// The multiplication of an inner product of `A`s and `B`s that `Add` adds to an `Init`, for a result stored as
/// `Stored`. Unless it is the user's own, it works in the type of the sum.
template <class A, class B, class Init, class Add, class Stored, class Multiply>
auto widened_product(const Multiply& multiply) {
  if constexpr (number<A> && number<B> &&
                one_of<Multiply, multiplication<>, std::multiplies<>, cuda::std::multiplies<>>) {
    using Product = result_t<multiplication<>, A, B>;
    using Sum = result_t<Add, Init, Product>;
    if constexpr (std::is_arithmetic_v<Sum>) {
      return multiplication<wide_enough_t<std::common_type_t<Product, Sum>, Stored>>{};
    } else {
      return multiply;
    }
  } else {
    return multiply;
  }
}

} // namespace SLUICE_NAMESPACE::detail
