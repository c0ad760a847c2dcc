// What every reduction shares: its forms, and the way a filter is folded into it.
#pragma once

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/reducer.hpp>
#include <sluice/detail/views/gaps.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce.hpp>
#include <sluice/kernels/reduce_windows.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// A view with no filter left in it, and the reducer for its elements.
template <class View, class Reducer> struct reduction_plan {
  using reducer_type = Reducer;
  using result = typename Reducer::result;
  static constexpr bool blocked =
      View::traits.blocked || row_blocks_kernels<typename Reducer::state> || blocks_kernels<result>;

  View view;
  Reducer reducer;
};

/// Reduces optional elements, passing over the empty ones.
template <class Reducer> struct skipping_gaps {
  using state = optional<typename Reducer::state>;
  using result = typename Reducer::result;
  static constexpr bool commutative = any_order<Reducer>;

  Reducer inner;

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const optional<T>& element, index_t position) const {
    return element ? state(inner.lift(*element, position)) : nullopt;
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return join(a, b, inner); }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const {
    return join(a, b, merging<Reducer>{inner});
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t origin) const {
    return total ? inner.finish(*total, origin) : inner.empty();
  }
  [[nodiscard]] SLUICE_FN result empty() const { return inner.empty(); }

  template <class Op> SLUICE_DEVICE static state join(const state& a, const state& b, const Op& op) {
    state both = a;
    if (b) {
      both.emplace(a ? op(*a, *b) : *b);
    }
    return both;
  }
};

/// The same for a reducer with an identity, which saves a flag in every state.
template <class Reducer> struct identity_for_gaps : Reducer {
  template <class T>
  [[nodiscard]] SLUICE_DEVICE typename Reducer::state lift(const optional<T>& element, index_t position) const {
    return element ? Reducer::lift(*element, position) : Reducer::identity();
  }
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
template <class Stored, class Reducer>
auto widened_for(std::type_identity<Stored> stored, const identity_for_gaps<Reducer>& reducer) {
  const auto wide = widened_for(stored, static_cast<const Reducer&>(reducer));
  return identity_for_gaps<std::remove_const_t<decltype(wide)>>{wide};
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

/// The first element of a destination, with the members of a `returned`.
template <class Out> struct first_place {
  Out out;
  [[nodiscard]] auto view() const { return slice(flat(out), 0, 1); }
  static std::size_t get() { return 1; }
};

template <class Destination> inline constexpr bool is_finishing = false;
template <class Steps, class Destination> inline constexpr bool is_finishing<finishing<Steps, Destination>> = true;

/// A destination whose results first go through `steps`, if there are any.
template <class Steps, class Destination> auto finished_by(const Steps& steps, const Destination& to) {
  if constexpr (std::same_as<Steps, no_last_steps>) {
    return to;
  } else {
    return finishing<Steps, Destination>{steps, to};
  }
}

constexpr step_traits reducing(const char* name) {
  return {.name = name, .kind = step_kind::reduces, .reads_once = true};
}

template <class A, class R, class... Args>
concept has_plan = requires(R& range, const Args&... args) { A::plan(as_view(range), args...); };

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Where the one result of a whole range goes.
template <class T, class Call> auto place_for(const Call& running, new_container /*to*/) {
  return returned<T, Call>(running);
}
template <class T, lazy_view Out> auto place_for(const call& running, const Out& out) {
  check_fits(running.name(), index_t{1}, count_of(out.extent()));
  return first_place<Out>{out};
}

/// Gives the result of a flat view as a value, or writes it to the first element of a destination and returns 1.
template <class Call, class Plan, class Destination = new_container>
  requires(!is_finishing<Destination>)
auto reduce_to(const Call& running, const Plan& plan, const Destination& to = {}) {
  using T = typename Plan::result;
  constexpr bool goes_to_host = std::same_as<Destination, new_container> && !Call::is_async;
  const bool is_empty = count_of(plan.view.extent()) == 0;
  if constexpr (goes_to_host) {
    if (is_empty) {
      return T(plan.reducer.empty());
    }
  }
  auto result = place_for<T>(running, to);
  const auto out = result.view();
  if (is_empty) {
    if constexpr (!goes_to_host) {
      write(running, everywhere(plan.reducer.empty(), index_t{1}), out);
    }
#if SLUICE_HAS_KERNELS
  } else if constexpr (uses_kernels<Call, decltype(out)::traits.blocked> &&
                       reduces_by_tiles<decltype(Plan::view), typename Plan::reducer_type>) {
    using View = decltype(Plan::view);
    by_tiles_if_they_fit<window_tiles<View, 0, reduce_windows_tuning>>(
        running, plan.view, [&](const View& view) { run_reduce_windows(by_kernels{running}, view, plan.reducer, out); },
        [&](const auto& view) { reduce_to(running, plan_reduction(view, plan.reducer), out); });
#endif
  } else {
    run_reduce(back_end<Plan::blocked, decltype(out)::traits.blocked>(running), readable(running, plan.view).view,
               plan.reducer, out);
  }
  return result.get();
}

template <class Call, class Plan, class Steps, class Destination>
auto reduce_to(const Call& running, const Plan& plan, const finishing<Steps, Destination>& to) {
  using T = typename Plan::result;
  auto result = place_for<typename Steps::template result<T>>(running, to.destination);
  const auto out = result.view();
  check_last_steps(running.name(), to.steps, 1, plan.view, out);
  reduce_to(running, plan, through_steps<T>(to.steps, out, 1));
  return result.get();
}

/// The reduction `A`, and the steps of its closure that act on its result. They are its first argument.
template <class A> struct finished_fn {
  static constexpr step_traits traits{
      .name = A::traits.name, .kind = step_kind::reduces, .lifts = lifting::as_another, .reads_once = true};

  template <class V, class... Args> static auto plan(const V& view, const auto& /*steps*/, const Args&... args) {
    return A::plan(view, args...);
  }
  template <class Steps> static Steps last_steps(const Steps& steps, const auto&... /*args*/) { return steps; }

  template <class Policy, class Step, class Earlier, class... Args>
  static auto then(Policy policy, const Step& step, const Earlier& earlier, const Args&... args) {
    auto steps = std::apply([&](const auto&... own) { return Step::definition_type::last_step(earlier, own...); },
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
  static auto each(const Call& running, const Groups& groups, const V& view, const Destination& to, const Steps& steps,
                   const Args&... args) {
    return groups.template run_each<A>(running, view, finishing<Steps, Destination>{steps, to}, args...);
  }

  template <class... Args> static void misuse() { A::template misuse<Args...>(); }
};

/// The base of a reduction `A`, which provides `plan(view, args...)`, and perhaps `last_steps` of its own.
template <class A> struct reduction {
  static no_last_steps last_steps(const auto&... /*args*/) { return {}; }

  template <class Policy, class Step, class... Args>
  static auto then(Policy policy, const Step& step, const Args&... args) {
    return finished_fn<A>::then(policy, step, A::last_steps(args...), args...);
  }

  template <class Call, device_range R, class... Args>
    requires(!device_range<Args> && ...) && has_plan<A, R, Args...>
  static auto run(const Call& running, R& range, const Args&... args) {
    return reduce_to(running, plan_for<A, typename Call::result_type>(flat(as_view(range)), args...),
                     finished_by(A::last_steps(args...), new_container{}));
  }

  /// With a destination, the result goes to its first element.
  template <class Call, device_range R, device_range Out, class... Args>
    requires has_plan<A, R, Args...>
  static std::size_t run(const Call& running, R& range, Out& destination, const Args&... args) {
    const auto to = finished_by(A::last_steps(args...), as_destination(destination));
    using Stored = std::conditional_t<is_finishing<std::remove_const_t<decltype(to)>>, void, element_t<Out>>;
    return reduce_to(running, plan_for<A, Stored>(flat(as_view(range)), args...), to);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
