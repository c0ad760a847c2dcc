// A closure that ends in a reduction, as one reducer and the steps that act on its result.
#pragma once

#include <sluice/detail/algorithms/reduction.hpp>
#include <sluice/detail/views/steps.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether a closure is element-wise steps, and then perhaps a reduction.
template <class Step> constexpr bool sees_elements_singly() {
  if constexpr (is_composed<Step>) {
    return sees_elements_singly<decltype(Step::first)>() && sees_elements_singly<decltype(Step::second)>();
  } else if constexpr (is_lazy<Step>) {
    return Step::traits.lifts == lifting::element_wise;
  } else {
    return is_reduction<Step>;
  }
}

/// Whether it is such steps and a reduction. If not, it has said so.
template <class Step> constexpr auto is_one_reducer() {
  constexpr bool reduces = sees_elements_singly<Step>() && is_reduction<last_step_t<Step>>;
  static_assert(!Step::has_policy,
                "sluice: a closure within fanout, per_bin, per_key or per_window takes no policy; put it "
                "outside, as in sl::fanout(policy, sl::sum, sl::count)");
  static_assert(reduces,
                "sluice: a closure within fanout, per_bin, per_key or per_window is one reduction, perhaps after "
                "transform, filter, elements or lookup; apply other steps to the whole range first");
  return reduces && !Step::has_policy;
}

/// The view that such steps make of `view`, or with a reduction at the end, its plan.
template <class V, class Step> auto plan_steps(const V& view, const Step& step) {
  if constexpr (is_composed<Step>) {
    return plan_steps(plan_steps(view, step.first), step.second);
  } else if constexpr (is_lazy<Step>) {
    return step(view);
  } else {
    return std::apply([&](const auto&... args) { return Step::definition_type::plan(view, args...); }, step.arguments);
  }
}

/// Such a plan over a `given_view`, as one reducer.
template <class Steps, class Reducer>
after_steps<Steps, Reducer> reducer_of(const reduction_plan<Steps, Reducer>& plan) {
  return {plan.reducer, plan.view};
}

template <class Stored, class Steps, class Reducer>
auto widened_for(std::type_identity<Stored> stored, const after_steps<Steps, Reducer>& reducer) {
  return reducer_of(plan_reduction(reducer.steps, widened_for(stored, static_cast<const Reducer&>(reducer))));
}

/// The steps that act on the result of that plan.
template <class Step> auto last_steps_of(const Step& steps) {
  return std::apply([](const auto&... args) { return last_step_t<Step>::definition_type::last_steps(args...); },
                    last_of(steps).arguments);
}

} // namespace SLUICE_NAMESPACE::detail
