// Runs a closure on each of many groups of elements: what per_row, per_col, per_segment and across share.
//
// `Groups` says what a group is, and provides:
//   view_each<A>(view, args...)                    a lazy step, applied to each group
//   run_each<A>(call, view, destination, args...)  a step that runs
//   go_on<A>(view, results, rest)                  `rest(groups, view)`, for the steps after `A` has made `results`
//   store(call, view, destination)                 the result of a pipeline that ends in a lazy step
#pragma once

#include <sluice/detail/algorithms/reduction.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/stencil.hpp>

namespace SLUICE_NAMESPACE::detail {

/// For an algorithm that is no reduction, on rows or segments.
template <class A, class Call, class Groups, class... Args>
auto run_own_each(const Call& running, const Groups& groups, const Args&... args) {
  if constexpr (A::traits.lifts == lifting::own) {
    return A::each(running, groups, args...);
  } else {
    static_assert(never<A>, "sluice: only reductions, scans, reduce_then, the sorts and the selections can be lifted");
  }
}

template <class Step> constexpr bool is_users_own() {
  if constexpr (is_composed<Step>) {
    return is_users_own<decltype(Step::first)>() || is_users_own<decltype(Step::second)>();
  } else {
    return Step::traits.name == nullptr;
  }
}

/// If not, it has said why.
template <class Step> constexpr auto is_liftable() {
  static_assert(!Step::has_policy,
                "sluice: a lifted step takes no policy; put it outside, as in sl::per_row(policy, sl::sum)");
  static_assert(!is_lazy<Step>,
                "sluice: a lifted pipeline needs a reduction, a scan, reduce_then, a sort or a selection; "
                "apply lazy steps to the whole range instead");
  static_assert(!is_users_own<Step>(), "sluice: what make_closure makes takes a whole range, and cannot be lifted; "
                                       "join sluice's own steps with | instead");
  return !Step::has_policy && !is_lazy<Step> && !is_users_own<Step>();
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
    if constexpr (A::traits.reshapes) {
      return A::go_on(same, view, results, rest);
    } else if constexpr (V::traits.filtered) {
      return rest(same, stencilled(A::traits.name, results, transform_view(gaps_view<V>(view), is_present{}), as_is{}));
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
        if constexpr (is_lazy<Step>) {
          return groups.template view_each<A>(view, args...);
        } else if constexpr (A::traits.lifts == lifting::as_another) {
          return A::each(running, groups, view, to, args...);
        } else if constexpr (is_reduction<Step>) {
          return groups.template run_each<A>(running, view, finished_by(A::last_steps(args...), to), args...);
        } else if constexpr (has_products<V> && !minds_products<A>) {
          return groups.template run_each<A>(running, readable(running, view).view, to, args...);
        } else {
          return groups.template run_each<A>(running, view, to, args...);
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
  } else if constexpr (sizeof...(Later) == 0 && is_lazy<Step>) {
    return groups.store(running, run_step(running, groups, view, step, to), to);
  } else if constexpr (sizeof...(Later) == 0) {
    return run_step(running, groups, view, step, to);
  } else if constexpr (is_lazy<Step>) {
    return run_steps(running, groups, run_step(running, groups, view, step, to), to, later...);
  } else if constexpr (is_reduction<Step>) {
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
  if constexpr (is_liftable<Step>()) {
    return run_steps(running, groups, view, to, step);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
