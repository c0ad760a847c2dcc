// Folds a run of adjacent windows with three operations for each, however wide they are, and with no inverse.
//
// Each window is the end of the run in which it starts, a middle that they all share, and the start of a far run:
//
//     own run   middle      far run
//     a b c d | . . . . . | w x y z
//       b c d | . . . . . | w x           the second window
#pragma once

#include <sluice/detail/reducer.hpp>

namespace SLUICE_NAMESPACE::detail {

/// `so_far`, and then `state_at(i)` for each i from `first` to `last`.
template <class Reducer, class Index, class StateAt>
SLUICE_DEVICE typename Reducer::state folded_on(const Reducer& reducer, const typename Reducer::state& so_far,
                                                Index first, Index last, const StateAt& state_at) {
  slot<typename Reducer::state> total;
  total.set(so_far);
  for (Index i = first; i < last; ++i) {
    total.set(reducer(total.value, state_at(i)));
  }
  return total.value;
}

/// Calls `put(k, state)` for the first `count` of `Run` windows. `state_at(k)` is of an element, from the first
/// window's first, and `reach` is where that window's last is, at least `Run`. `shared` is the state from element `Run
/// - 1` up to that one.
template <int Run, class Reducer, class Index, class StateAt, class Put>
SLUICE_DEVICE void slide(const Reducer& reducer, const typename Reducer::state& shared, Index reach, int count,
                         const StateAt& state_at, const Put& put) {
  slot<typename Reducer::state> totals[Run];
  totals[Run - 1].set(shared);
  SLUICE_UNROLL
  for (int k = Run - 2; k >= 0; --k) {
    totals[k].set(reducer(state_at(k), totals[k + 1].value));
  }
  slot<typename Reducer::state> far;
  SLUICE_UNROLL
  for (int k = 0; k < Run; ++k) {
    if (k == 0 || k < count) {
      far.set(k == 0 ? state_at(reach) : reducer(far.value, state_at(reach + k)));
      totals[k].set(reducer(totals[k].value, far.value));
    }
  }
  SLUICE_UNROLL
  for (int k = 0; k < Run; ++k) { // Only now, since a store would hold back the loads that follow it.
    if (k < count) {
      put(k, totals[k].value);
    }
  }
}

/// `f`, with `by` added to its first argument.
template <class F> struct moved_on {
  const F& f;
  int by;

  template <class Index, class... Rest> SLUICE_DEVICE auto operator()(Index k, const Rest&... rest) const {
    return f(k + by, rest...);
  }
};

/// `slide` for windows of any width, whose middle is folded an element at a time.
template <int Run, class Reducer, class Index, class StateAt, class Put>
SLUICE_DEVICE void slide_narrow(const Reducer& reducer, Index reach, int count, const StateAt& state_at,
                                const Put& put) {
  if (reach >= Run) {
    slide<Run>(reducer, folded_on(reducer, state_at(Run - 1), Index{Run}, reach, state_at), reach, count, state_at,
               put);
  } else if constexpr (Run == 1) {
    put(0, state_at(0));
  } else {
    constexpr int shorter = Run > 4 ? 3 : 1;
    SLUICE_DO_NOT_UNROLL
    for (int first = 0; first < count; first += shorter) {
      slide_narrow<shorter>(reducer, reach, count - first < shorter ? count - first : shorter,
                            moved_on<StateAt>{state_at, first}, moved_on<Put>{put, first});
    }
  }
}

/// A reducer whose elements and results are the states of another.
template <class Reducer> struct of_states {
  using state = typename Reducer::state;
  using result = state;

  Reducer inner;

  [[nodiscard]] SLUICE_DEVICE static state lift(const state& part, index_t /*position*/) { return part; }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return inner(a, b); }
  [[nodiscard]] SLUICE_DEVICE static state finish(const state& total, index_t /*origin*/) { return total; }
};

template <class Reducer> of_states<Reducer> states_of(const Reducer& reducer) { return {reducer}; }
template <class Reducer> of_states<Reducer> states_of(const of_states<Reducer>& reducer) { return reducer; }

} // namespace SLUICE_NAMESPACE::detail
