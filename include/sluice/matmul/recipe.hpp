// The types that a product is summed and scaled in, from its operands, its options and its destination.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/matmul/algebra.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What a sum goes on to be: the epilogue's parameter, or with no epilogue an element `C` of the destination.
/// It is `void` if that is not known.
template <class Epilogue, class C> struct sum_goes_to : parameter_of<Epilogue, 2> {};
template <class C> struct sum_goes_to<absent, C> : std::type_identity<C> {};

template <class Scale> inline constexpr bool is_fraction = false;
template <class Alpha, class Beta>
inline constexpr bool is_fraction<scale<Alpha, Beta>> = has_nan<Alpha> || has_nan<Beta>;

/// `algebra`, or one with wider sums if a `Needed`, after the scale, can hold more than its own can.
template <class Needed, class Scale, class Algebra> auto widened_algebra(const Algebra& algebra) {
  using Acc = typename Algebra::value_type;
  if constexpr (!std::same_as<Algebra, ordinary_algebra<Acc>> || std::is_void_v<Needed>) {
    return algebra; // A semiring or a precision says how to add.
  } else if constexpr (std::integral<Acc>) {
    constexpr bool widens = sizeof(Acc) < 8 && (has_nan<Needed> || widens_to<Acc, Needed> || is_fraction<Scale>);
    return ordinary_algebra<std::conditional_t<widens, sum_t<Acc>, Acc>>{};
  } else if constexpr (complex_number<Acc> && complex_number<Needed>) {
    return ordinary_algebra<std::conditional_t<(sizeof(Needed) > sizeof(Acc)), Needed, Acc>>{};
  } else {
    return ordinary_algebra<std::conditional_t<widens_to<Acc, Needed> && std::same_as<Needed, double>, double, Acc>>{};
  }
}

template <class T>
concept finer_than_float = std::same_as<T, double> || (std::integral<T> && sizeof(T) >= sizeof(float));

/// The scale in the type that it is applied in: the accumulator's, unless that would cut off a part of the scale, or of
/// the `Needed` that beta multiplies.
template <class Acc, class Needed, class Alpha, class Beta> auto scale_for(const scale<Alpha, Beta>& given) {
  using Mixed = product_t<product_t<Alpha, Beta>, Acc>;
  using Own = std::conditional_t<std::integral<Acc> && !std::integral<Mixed>, Mixed, Acc>;
  constexpr bool cuts_off =
      (std::integral<Own> && has_nan<Needed>) || (std::same_as<Own, float> && finer_than_float<Needed>);
  using T = std::conditional_t<cuts_off, double, Own>;
  return scale<T>{static_cast<T>(given.alpha), static_cast<T>(given.beta)};
}

template <complex_number Acc, class Needed, class Alpha, class Beta>
  requires(!std::is_arithmetic_v<Acc>)
auto scale_for(const scale<Alpha, Beta>& given) {
  return scale<Acc>{static_cast<Acc>(given.alpha), static_cast<Acc>(given.beta)};
}

template <class Acc, class Needed> absent scale_for(absent /*none*/) { return {}; }

template <class F> F function_of_option(const epilogue<F>& given) { return given.f; }
inline absent function_of_option(absent /*none*/) { return {}; }

/// The element type of a new result.
template <class Acc, class Scale, class Epilogue> struct finished {
  using type = result_t<Epilogue, index_t, index_t, typename finished<Acc, Scale, absent>::type>;
};
template <class Acc, class T> struct finished<Acc, scale<T>, absent> : std::type_identity<T> {};
template <class Acc> struct finished<Acc, absent, absent> : std::type_identity<Acc> {};

/// A call's options, sorted.
template <class Algebra, class Scale, class Epilogue> struct matmul_recipe {
  using result_element = typename finished<typename Algebra::value_type, Scale, Epilogue>::type;

  Algebra algebra;
  Scale scaling;
  Epilogue f;
  index_t batches;
};

/// `Needed` is what the sums go on to be, or `void` for the types that the operands alone call for.
template <class Needed, class Algebra, class Scale, class Epilogue>
auto make_recipe(const Algebra& usual, const Scale& given, const Epilogue& f, index_t batches) {
  auto algebra = widened_algebra<Needed, Scale>(usual);
  auto scaling = scale_for<typename decltype(algebra)::value_type, Needed>(given);
  return matmul_recipe<decltype(algebra), decltype(scaling), Epilogue>{algebra, scaling, f, batches};
}

/// For a destination of `C`, or with `void`, to learn the type of a new one.
template <class A, class B, class C, class... Options> auto recipe_for(const Options&... options) {
  auto f = function_of_option(find_option<option_kind::epilogue>(options...));
  using Needed = std::conditional_t<std::is_void_v<C>, void, typename sum_goes_to<decltype(f), C>::type>;
  return make_recipe<Needed>(algebra_for<A, B>(options...), find_option<option_kind::scale>(options...), f,
                             find_option<option_kind::batch>(options..., batch{1}).count);
}

/// How many products of two `T`s are sure to add up within 32 bits.
template <byte_integer T>
inline constexpr index_t deepest_in_32_bits = INT32_MAX / (std::is_signed_v<T> ? 128 * 128 : 255 * 255);

} // namespace SLUICE_NAMESPACE::detail
