// Runs a closure on each of many groups of elements: what per_row, per_col and per_segment share.
//
// `Groups` says what a group is, and provides:
//   view_each<A>(view, args...)                    a lazy step, applied to each group
//   run_each<A>(call, view, destination, args...)  a step that runs
//
// For the latter, a reduction needs nothing more than its plan. Any other algorithm provides `each_row`, and
// `each_segment`, which also takes the offsets.
#pragma once

#include <sluice/algorithms/deliver.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Step> inline constexpr bool is_composed = false;
template <class First, class Second> inline constexpr bool is_composed<composed<First, Second>> = true;

template <class A>
concept reduction_algorithm = A::reduces;

template <class A>
concept liftable_algorithm = reduction_algorithm<A> || A::lifts;

/// Groups whose `run_each` is given every algorithm, and itself refuses those that it cannot lift.
template <class Groups>
concept chooses_what_lifts = Groups::chooses_what_lifts;

template <class Step> constexpr void check_liftable() {
  static_assert(!Step::has_policy,
                "sluice: a lifted step takes no policy; put it outside, as in sl::per_row(policy, sl::sum)");
  static_assert(!Step::lazy, "sluice: a lifted pipeline must end in a reduction, a scan, reduce_then, sort or top_k; "
                             "apply lazy steps to the whole range instead");
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class Groups, class V, class Step, class Destination>
auto run_lifted(const Call& running, const Groups& groups, const V& view, const Step& step, const Destination& to) {
  if constexpr (is_composed<Step>) {
    const auto between = run_lifted(running, groups, view, step.first, new_container{});
    const auto finish = [&] { return run_lifted(running, groups, as_view(between), step.second, to); };
    if constexpr (decltype(step.first)::lazy) {
      return finish();
    } else {
      return then_settle(running, finish);
    }
  } else {
    using A = typename Step::definition_type;
    return std::apply(
        [&](const auto&... args) {
          if constexpr (Step::lazy) {
            static_assert(std::same_as<Destination, new_container>,
                          "sluice: a lifted pipeline must not end in a lazy step; apply that to the result");
            return groups.template view_each<A>(view, args...);
          } else if constexpr (liftable_algorithm<A> || chooses_what_lifts<Groups>) {
            return groups.template run_each<A>(running, view, to, args...);
          } else {
            static_assert(never<A>, "sluice: only reductions, scans, reduce_then, sort and top_k can be lifted");
          }
        },
        step.arguments);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
