// The least and greatest elements, under the STL's names and by any comparison.
#ifndef SLUICE_ALGORITHMS_MIN_MAX_HPP
#define SLUICE_ALGORITHMS_MIN_MAX_HPP

#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Two reductions of the same elements in one pass.
template <class First, class Second> struct both_reducers {
  struct state {
    typename First::state first;
    typename Second::state second;
  };
  using result = cuda::std::pair<typename First::result, typename Second::result>;
  static constexpr bool commutative = any_order<First> && any_order<Second>;
  static constexpr bool yields_index = true;

  First first;
  Second second;

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const T& element, index_t position) const {
    return {first.lift(element, position), second.lift(element, position)};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    return {first(a.first, b.first), second(a.second, b.second)};
  }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const {
    return {first.merge(a.first, b.first), second.merge(a.second, b.second)};
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t origin) const {
    return {first.finish(total.first, origin), second.finish(total.second, origin)};
  }
  [[nodiscard]] SLUICE_FN result empty() const { return {first.empty(), second.empty()}; }

  [[nodiscard]] auto over_gaps() const {
    return both_reducers<decltype(first.over_gaps()), decltype(second.over_gaps())>{first.over_gaps(),
                                                                                    second.over_gaps()};
  }
};

template <class T, bool Greatest> extreme_reducer<T, by_value<Greatest>> extreme_by() { return {}; }
template <class T, bool Greatest, class Less> auto extreme_by(const Less& less) {
  if constexpr (number<T> && one_of<order_t<T, Less>, default_order, reversed_order>) { // They put NaNs first too.
    return extreme_by<T, Greatest == std::same_as<order_t<T, Less>, default_order>>();
  } else {
    return extreme_reducer<T, by_comparison<Greatest, Less>>{{less}};
  }
}

template <class A> struct extremes_definition : reduction<A> {
  template <class... Args> static constexpr bool binds = optional_function<Args...>;

  SLUICE_USAGE("sl::min_element(x), max_element(x) or minmax_element(x), perhaps with a less that takes two elements")
};

template <class A, bool Greatest> struct one_extreme_definition : extremes_definition<A> {
  template <class V, operator_on<element_t<V>>... Less> static auto plan(V view, const Less&... less) {
    return plan_reduction(std::move(view), extreme_by<element_t<V>, Greatest>(less...));
  }
};

struct min_element_fn : one_extreme_definition<min_element_fn, false> {
  static constexpr step_traits traits = reducing("min_element");
};
struct max_element_fn : one_extreme_definition<max_element_fn, true> {
  static constexpr step_traits traits = reducing("max_element");
};

struct minmax_element_fn : extremes_definition<minmax_element_fn> {
  static constexpr step_traits traits = reducing("minmax_element");

  template <class V, operator_on<element_t<V>>... Less> static auto plan(V view, const Less&... less) {
    const auto least = extreme_by<element_t<V>, false>(less...);
    const auto greatest = extreme_by<element_t<V>, true>(less...);
    return plan_reduction(
        std::move(view),
        both_reducers<std::remove_const_t<decltype(least)>, std::remove_const_t<decltype(greatest)>>{least, greatest});
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `min_element(x, less)` and `max_element(x, less)` are `argmin` and `argmax` with an optional comparison.
/// `minmax_element` gives a pair of both in one pass. Each is the first of its equals, as in Thrust.
inline constexpr detail::algorithm<detail::min_element_fn> min_element{};
inline constexpr detail::algorithm<detail::max_element_fn> max_element{};
inline constexpr detail::algorithm<detail::minmax_element_fn> minmax_element{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
