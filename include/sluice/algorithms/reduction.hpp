// What every reduction shares: its forms, and the way a filter is folded into it.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/core/reducer.hpp>
#include <sluice/fallback/reduce.hpp>
#include <sluice/views/gaps.hpp>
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

/// `reducer.over_gaps()` is the reducer for the same view with its gaps left in.
template <class View, class Reducer> auto plan_reduction(View view, Reducer reducer) {
  if constexpr (View::traits.filtered) {
    return plan_reduction(gaps_view<View>(std::move(view)), reducer.over_gaps());
  } else {
    return reduction_plan<View, Reducer>{std::move(view), std::move(reducer)};
  }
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

/// The base of a reduction `A`, which provides `plan(view, args...)`.
template <class A> struct reduction_definition : definition {
  static constexpr bool reduces = true;

  template <class Arg> static auto hold(const Arg& arg) { return plain(arg); }

  template <class Call, class Plan> static auto evaluate(const Call& running, const Plan& plan) {
    return reduce_to_value(running, plan);
  }

  template <class Call, device_range R, class... Args>
    requires(!device_range<Args> && ...) && has_plan<A, R, Args...>
  static auto run(const Call& running, R& range, const Args&... args) {
    return A::evaluate(running, A::plan(flat(as_view(range)), args...));
  }

  /// With a destination, the result goes to its first element.
  template <class Call, device_range R, device_range Out, class... Args>
    requires has_plan<A, R, Args...>
  static std::size_t run(const Call& running, R& range, Out& destination, const Args&... args) {
    const auto out = flat(as_destination(destination));
    check_fits(running.name(), index_t{1}, out.extent());
    reduce_into(running, A::plan(flat(as_view(range)), args...), slice(out, 0, 1));
    return 1;
  }

  template <class Call, class I, class... Args>
    requires has_plan<A, decltype(range_from(std::declval<I>(), 0)), Args...>
  static auto iterate(const Call& running, I first, I last, const Args&... args) {
    auto range = range_from(first, last - first);
    return run(running, range, args...);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
