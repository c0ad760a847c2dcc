// Runs a closure on each of many groups of elements: what per_row, per_col, per_segment and across share.
//
// `Groups` says what a group is, and provides:
//   view_each<A>(view, args...)                    a lazy step, applied to each group
//   run_each<A>(call, view, destination, args...)  a step that runs
//   go_on<A>(view, results, rest)                  `rest(groups, view)` for the steps after `A` has made `results` of
//   `view` store(call, view, destination)                 the result of a pipeline that ends in a lazy step
//
// For `run_each`, a reduction needs nothing more than its plan. Any other algorithm provides `each_row`, and
// `each_segment`, which also takes the offsets. One that is another with changed arguments provides `in_groups`.
#pragma once

#include <sluice/detail/algorithms/output.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/stencil.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class A>
concept reduction_algorithm = A::reduces;

template <class A>
concept liftable_algorithm = reduction_algorithm<A> || A::lifts;

template <class A>
concept stands_for_another = A::stands_for_another;

/// Groups whose `run_each` is given every algorithm, and itself refuses those that it cannot lift.
template <class Groups>
concept chooses_what_lifts = Groups::chooses_what_lifts;

template <class Step> constexpr void check_liftable() {
  static_assert(!Step::has_policy,
                "sluice: a lifted step takes no policy; put it outside, as in sl::per_row(policy, sl::sum)");
  static_assert(!Step::lazy, "sluice: a lifted pipeline needs a reduction, a scan, reduce_then, sort or top_k; "
                             "apply lazy steps to the whole range instead");
}

struct is_present {
  template <class T> SLUICE_DEVICE bool operator()(const optional<T>& element) const { return element.has_value(); }
};

/// The base of groups that keep their place in the input's shape.
template <class Groups> struct groups_in_place {
  /// A scan fills the gaps of a filter, so they are taken out again.
  template <class A, class V, class Results, class Rest>
  auto go_on(const V& view, const Results& results, Rest rest) const {
    const auto& same = static_cast<const Groups&>(*this);
    if constexpr (V::traits.filtered) {
      return rest(same, stencilled(A::name, results, transform_view(gaps_view<V>(view), is_present{}), as_is{}));
    } else {
      return rest(same, results);
    }
  }

  template <class V> static const V& with_shape(const V& view) {
    static_assert(!V::traits.filtered, "sluice: groups that a filter has shortened cannot be stored side by side; "
                                       "end the lifted pipeline in a reduction, or filter its result");
    return view; // NOLINT(*-return-const-ref-*)
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class Groups, class V, class Step, class Destination>
auto run_step(const Call& running, const Groups& groups, const V& view, const Step& step, const Destination& to) {
  using A = typename Step::definition_type;
  return std::apply(
      [&](const auto&... args) {
        if constexpr (Step::lazy) {
          return groups.template view_each<A>(view, args...);
        } else if constexpr (stands_for_another<A>) {
          return A::in_groups(running, groups, view, to, args...);
        } else if constexpr (liftable_algorithm<A> || chooses_what_lifts<Groups>) {
          return groups.template run_each<A>(running, view, to, args...);
        } else {
          static_assert(never<A>, "sluice: only reductions, scans, reduce_then, sort and top_k can be lifted");
        }
      },
      step.arguments);
}

/// What a step makes for the next one lives until the last has ended, so no view of it gets out.
template <class Call, class Groups, class V, class Destination, class Step, class... Later>
auto run_steps(const Call& running, const Groups& groups, const V& view, const Destination& to, const Step& step,
               const Later&... later) {
  if constexpr (is_composed<Step>) {
    return run_steps(running, groups, view, to, step.first, step.second, later...);
  } else if constexpr (sizeof...(Later) == 0 && Step::lazy) {
    return groups.store(running, run_step(running, groups, view, step, to), to);
  } else if constexpr (sizeof...(Later) == 0) {
    return run_step(running, groups, view, step, to);
  } else if constexpr (Step::lazy) {
    return run_steps(running, groups, run_step(running, groups, view, step, to), to, later...);
  } else if constexpr (gives_one_value<Step>) {
    static_assert(never<Step>, "sluice: a reduction leaves one value for each group, on which only transform, elements "
                               "and tee can act; put other steps after the lifted pipeline");
  } else {
    const auto results = run_step(running, groups, view, step, new_container{});
    const auto rest = [&](const auto& next_groups, const auto& next) {
      return run_steps(running, next_groups, next, to, later...);
    };
    return then_settle(
        running, [&] { return groups.template go_on<typename Step::definition_type>(view, as_view(results), rest); });
  }
}

template <class Call, class Groups, class V, class Step, class Destination>
auto run_lifted(const Call& running, const Groups& groups, const V& view, const Step& step, const Destination& to) {
  return run_steps(running, groups, view, to, step);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
