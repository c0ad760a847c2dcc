// What every reduction shares: its forms, and the way a filter is folded into it.
#pragma once

#include <sluice/detail/algorithms/output.hpp>
#include <sluice/algorithms/into.hpp>
#include <sluice/detail/reducer.hpp>
#include <sluice/fallback/reduce.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/views/repeat.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// A view with no filter left in it, and the reducer for its elements.
template <class View, class Reducer> struct reduction_plan {
  using reducer_type = Reducer;
  using result = typename Reducer::result;
  static constexpr obstacle blocked =
      first_of(View::traits.blocked, obstacle_in<typename Reducer::state>, obstacle_in<result>);

  View view;
  Reducer reducer;
};

/// Reduces optional elements, passing over the empty ones.
template <class Reducer> struct skipping_gaps {
  using state = optional<typename Reducer::state>;
  using result = typename Reducer::result;
  static constexpr bool commutative = false;

  Reducer inner;

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const optional<T>& element, index_t position) const {
    return element ? state(inner.lift(*element, position)) : nullopt;
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    state both = a;
    if (b) {
      both.emplace(a ? inner(*a, *b) : *b);
    }
    return both;
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t origin) const {
    return total ? inner.finish(*total, origin) : inner.empty();
  }
  [[nodiscard]] SLUICE_FN result empty() const { return inner.empty(); }
};

/// A reducer that loses nothing which a destination of `Stored` could hold. Only folds have anything to widen.
template <class Stored, class Reducer>
Reducer widened_for(std::type_identity<Stored> /*stored*/, const Reducer& reducer) {
  return reducer;
}
template <class Stored, class Reducer>
auto widened_for(std::type_identity<Stored> stored, const skipping_gaps<Reducer>& reducer) {
  return skipping_gaps<decltype(widened_for(stored, reducer.inner))>{widened_for(stored, reducer.inner)};
}

/// `reducer.over_gaps()` is the reducer for the same view with its gaps left in.
template <class View, class Reducer> auto plan_reduction(View view, Reducer reducer) {
  if constexpr (View::traits.filtered) {
    return plan_reduction(gaps_view<View>(std::move(view)), reducer.over_gaps());
  } else {
    return reduction_plan<View, Reducer>{std::move(view), std::move(reducer)};
  }
}

/// The plan of the reduction `A`, for results that are stored as `Stored`.
template <class A, class Stored, class V, class... Args> auto plan_for(const V& view, const Args&... args) {
  const auto plan = A::plan(view, args...);
  return plan_reduction(plan.view, widened_for(std::type_identity<Stored>{}, plan.reducer));
}

/// Where the one result of a whole range goes.
inline one_value first_place(const char* /*who*/, new_container /*to*/) { return {}; }
template <lazy_view Out> auto first_place(const char* who, const Out& out) {
  check_fits(who, index_t{1}, count_of(out.extent()));
  return slice(flat(out), 0, 1);
}

template <class A, class R, class... Args>
concept has_plan = requires(R& range, const Args&... args) { A::plan(as_view(range), args...); };

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes the result of a view that is not empty to `out[0]`.
template <class Call, class Plan, class Out>
void reduce_elements(const Call& running, const Plan& plan, const Out& out) {
  run_reduce(choose_back_end<Plan::blocked, Out::traits.blocked>(running), plan.view, plan.reducer, out);
}

/// The same for any view.
template <class Call, class Plan, class Out> void reduce_into(const Call& running, const Plan& plan, const Out& out) {
  if (count_of(plan.view.extent()) == 0) {
    write_elements(running, everywhere(plan.reducer.empty(), index_t{1}), out);
  } else {
    reduce_elements(running, plan, out);
  }
}

template <class Call, class Plan> auto reduce_to_value(const Call& running, const Plan& plan) {
  using result = typename Plan::result;
  if constexpr (Call::is_async) {
    return produce<result>(running, [&](result* place) { reduce_into(running, plan, memory_view(span(place, 1))); });
  } else if (count_of(plan.view.extent()) == 0) {
    return result(plan.reducer.empty());
  } else {
    return produce<result>(running,
                           [&](result* place) { reduce_elements(running, plan, memory_view(span(place, 1))); });
  }
}

/// Gives the result of a whole range as a value, or writes it to the first element of a destination and returns 1.
template <class Call, class Plan, class Destination>
auto reduce_to(const Call& running, const Plan& plan, const Destination& to) {
  if constexpr (std::same_as<Destination, new_container>) {
    return reduce_to_value(running, plan);
  } else if constexpr (lazy_view<Destination>) {
    reduce_into(running, plan, first_place(running.name(), to));
    return std::size_t{1};
  } else {
    const auto place = first_place(running.name(), to.destination);
    return deliver<typename Plan::result>(
        running, never_in_place(plan.view),
        finishing<decltype(to.steps), std::remove_const_t<decltype(place)>>{to.steps, place}, index_t{1},
        [&](const auto& out) { reduce_into(running, plan, out); });
  }
}

/// The reduction `A`, and the steps of its closure that act on its result. They are its first argument.
template <class A> struct finished_fn : definition {
  using reduction = A;
  static constexpr const char* name = A::name;
  static constexpr bool stands_for_another = true;
  static constexpr bool gives_one_value = true;
  static constexpr bool reads_once = true;

  template <class Policy, class Step, class Earlier, class... Args>
  static auto then(Policy policy, const Step& step, const Earlier& earlier, const Args&... args) {
    auto steps = std::apply([&](const auto&... own) { return Step::definition_type::as_last_step(earlier, own...); },
                            step.arguments);
    return bound<finished_fn, Policy, decltype(steps), Args...>{{}, policy, {std::move(steps), args...}};
  }

  template <class Call, device_range R, class Steps, class... Args>
    requires(!device_range<Steps>) && has_plan<A, R, Args...>
  static auto run(const Call& running, R& range, const Steps& steps, const Args&... args) {
    return reduce_to(running, A::plan(flat(as_view(range)), args...), finishing<Steps, new_container>{steps, {}});
  }

  template <class Call, device_range R, device_range Out, class Steps, class... Args>
    requires has_plan<A, R, Args...>
  static std::size_t run(const Call& running, R& range, Out& out, const Steps& steps, const Args&... args) {
    return reduce_to(running, A::plan(flat(as_view(range)), args...),
                     finishing<Steps, view_t<Out&>>{steps, as_destination(out)});
  }

  template <class Call, class Groups, class V, class Destination, class Steps, class... Args>
  static auto in_groups(const Call& running, const Groups& groups, const V& view, const Destination& to,
                        const Steps& steps, const Args&... args) {
    return groups.template run_each<A>(running, view, finishing<Steps, Destination>{steps, to}, args...);
  }

  template <class... Args> static void misuse() { A::template misuse<Args...>(); }
};

/// The base of a reduction `A`, which provides `plan(view, args...)`.
template <class A> struct reduction_definition : definition {
  static constexpr bool reduces = true;
  static constexpr bool gives_one_value = true;
  static constexpr bool reads_once = true;

  template <class Policy, class Step, class... Args>
  static auto then(Policy policy, const Step& step, const Args&... args) {
    return finished_fn<A>::then(policy, step, no_last_steps{}, args...);
  }

  template <class Arg> static auto hold(const Arg& arg) { return plain(arg); }

  template <class Call, class Plan> static auto evaluate(const Call& running, const Plan& plan) {
    return reduce_to_value(running, plan);
  }

  template <class Call, device_range R, class... Args>
    requires(!device_range<Args> && ...) && has_plan<A, R, Args...>
  static auto run(const Call& running, R& range, const Args&... args) {
    return A::evaluate(running, plan_for<A, typename Call::result_type>(flat(as_view(range)), args...));
  }

  /// With a destination, the result goes to its first element.
  template <class Call, device_range R, device_range Out, class... Args>
    requires has_plan<A, R, Args...>
  static std::size_t run(const Call& running, R& range, Out& destination, const Args&... args) {
    return reduce_to(running, plan_for<A, element_t<Out>>(flat(as_view(range)), args...), as_destination(destination));
  }

  template <class Call, class It, class... Args>
    requires has_plan<A, decltype(range_from(std::declval<It>(), 0)), Args...>
  static auto iterate(const Call& running, It first, It last, const Args&... args) {
    auto range = range_from(first, last - first);
    return run(running, range, args...);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
