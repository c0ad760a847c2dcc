// Small function objects from which algorithms are derived.
#pragma once

#include <sluice/detail/accumulator.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether a user's predicate gives `Wanted`.
template <class Predicate, bool Wanted = true> struct truth_of {
  static constexpr bool wants_whole_element = true;
  Predicate predicate;

  template <class T> SLUICE_DEVICE bool operator()(const T& element) {
    return static_cast<bool>(call_on(predicate, element)) == Wanted;
  }
};

template <class Predicate> truth_of<Predicate, false> negated(const Predicate& predicate) { return {predicate}; }

template <class Value> struct equals {
  static constexpr bool wants_whole_element = true;
  Value value;

  template <class T> SLUICE_DEVICE bool operator()(const T& element) const {
    return cuda::std::equal_to<>{}(as_operand(element), as_operand(value));
  }
};

template <class Value> struct always {
  static constexpr bool wants_whole_element = true;
  Value value;

  template <class T> SLUICE_DEVICE Value operator()(const T& /*element*/) const { return value; }
};

struct as_is {
  static constexpr bool wants_whole_element = true;

  template <class T> SLUICE_DEVICE T operator()(const T& element) const { return element; }
};

} // namespace SLUICE_NAMESPACE::detail
