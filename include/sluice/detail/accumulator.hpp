// The types in which reductions and scans accumulate.
#pragma once

#include <sluice/core/indexed.hpp>
#include <sluice/detail/invoke.hpp>

// All of <cuda/functional> is slow to compile.
#include <cuda/__functional/maximum.h>
#include <cuda/__functional/minimum.h>
#include <cuda/std/__functional/operations.h>

#include <cstdio>
#include <functional>

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept has_nan = std::floating_point<T> || short_float<T>;

/// `T{}`, or zero bytes if there is no such thing.
template <class T> SLUICE_FN T zero_value() {
  if constexpr (std::default_initializable<T>) {
    return T{};
  } else {
    alignas(T) const unsigned char zeros[sizeof(T)]{};
    return *reinterpret_cast<const T*>(zeros);
  }
}

template <class T> SLUICE_FN indexed<T> no_element() { return {-1, zero_value<T>()}; }

template <class T> struct widened {
  using type = result_t<cuda::std::plus<>, T, T>;
};
template <std::integral T>
  requires(sizeof(T) <= 8)
struct widened<T> {
  using type = std::conditional_t<std::is_signed_v<T> || std::same_as<T, bool>, std::int64_t, std::uint64_t>;
};
template <short_float T> struct widened<T> {
  using type = float;
};

/// What `sum` adds `T`s up in.
template <class T> using sum_t = typename widened<T>::type;

template <class T>
concept whole_number = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept number = std::is_arithmetic_v<T> || short_float<T>;

/// Whether every `From` is also a `To`, which is larger.
template <class From, class To>
concept widens_to = number<From> && number<To> && (sizeof(To) > sizeof(From)) &&
                    (std::floating_point<To> || (whole_number<To> && std::integral<From>));

/// In place of a destination's type, where values are added one at a time. Float ones then add up to no more than 2^24.
struct long_sums {};

template <class Acc, class Stored> consteval auto choose_wide_enough() {
  if constexpr (std::same_as<Stored, long_sums>) {
    return std::conditional<std::same_as<Acc, float> || short_float<Acc>, double, Acc>{};
  } else if constexpr (widens_to<Acc, Stored> && whole_number<Stored> && std::is_signed_v<Acc>) {
    return std::make_signed<Stored>{};
  } else if constexpr (widens_to<Acc, Stored>) {
    return std::type_identity<Stored>{};
  } else if constexpr (sizeof(Acc) < 8 &&
                       ((std::integral<Acc> && has_nan<Stored>) || (short_float<Acc> && number<Stored>))) {
    return std::type_identity<sum_t<Acc>>{};
  } else {
    return std::type_identity<Acc>{};
  }
}

/// What to compute in, in place of `Acc`, so that nothing is lost which a `Stored` could hold. That may be `void`.
template <class Acc, class Stored> using wide_enough_t = typename decltype(choose_wide_enough<Acc, Stored>())::type;

template <class T, class... Choices>
concept one_of = (std::same_as<T, Choices> || ...);

/// The operator of a call that names none.
struct addition {
  template <class A, class B> SLUICE_FN auto operator()(const A& a, const B& b) const -> decltype(a + b) {
    return a + b;
  }

  /// CUDA's short floats convert to float and back unasked, which makes a mixed sum ambiguous.
  template <std::floating_point A, short_float B> SLUICE_FN A operator()(const A& a, const B& b) const {
    return a + as_operand(b);
  }
};

template <class Op>
concept adds_any_type = one_of<Op, addition, std::plus<>, cuda::std::plus<>>;

/// The standard operators that work in whatever type they are given, so that a wider one only adds range.
template <class Op>
concept widening_operator =
    adds_any_type<Op> || one_of<Op, std::minus<>, cuda::std::minus<>, std::multiplies<>, cuda::std::multiplies<>>;

template <class Op, class T>
concept adds = adds_any_type<Op> || one_of<Op, std::plus<T>, cuda::std::plus<T>>;

/// Whether `Op` on `T`s is the built-in addition, whose operands may be taken in any order.
template <class Op, class T>
concept plain_addition = std::is_arithmetic_v<T> && adds<Op, T>;

/// Whether the order of the operands does not matter to `Op` on `T`s, or matters only to the rounding of a sum.
template <class Op, class T>
concept commutes =
    plain_addition<Op, T> ||
    (std::integral<T> && one_of<Op, cuda::maximum<>, cuda::minimum<>, cuda::maximum<T>, cuda::minimum<T>>);

#define SLUICE_NARROWS                                                                                                 \
  "sluice: an operator narrows an accumulator. It is also given two partial results, so both of its parameters need "  \
  "the accumulator's type"

/// It warns at run time too, because compilers keep quiet about an installed copy, which is a system header.
template <class Op> [[deprecated(SLUICE_NARROWS)]] void operator_narrows() {
  [[maybe_unused]] static const int once = std::fputs(SLUICE_NARROWS "\n", stderr);
}

#undef SLUICE_NARROWS

/// A loop on the host passes only elements as the second operand, so an operator written for one may be too narrow.
template <class Op, class Acc> void warn_if_narrowing() {
  using Second = typename parameter_of<Op, 1>::type;
  if constexpr (number<Acc> && number<Second> && !std::same_as<Second, typename parameter_of<Op, 0>::type>) {
    if constexpr (sizeof(Second) < sizeof(Acc) || (std::integral<Second> && has_nan<Acc>)) {
      operator_narrows<Op>();
    }
  }
}

} // namespace SLUICE_NAMESPACE::detail
