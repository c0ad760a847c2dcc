// What the back ends ask of a reduction.
#pragma once

#include <sluice/detail/pack.hpp>

namespace SLUICE_NAMESPACE::detail {

// A reducer provides:
//
//   state, result, commutative
//   lift(element, position)     The state of one element.
//   operator()(earlier, later)  The state of two adjacent runs. Associative; it needs no identity.
//   finish(state, origin)       The result. Positions count from `origin`.
//   empty()                     The result of no elements.
//
// and, if it is `commutative`:
//
//   merge(a, b)                 The state of two sets of elements, which may be interleaved.
//
// and, if it is a search's:
//
//   has_found(state)            Whether it holds a hit. Of two states the first such is kept, so the CPU stops there.
//
// Bins ask for these, which a reducer may lack:
//
//   identity()                  The state of no elements. It changes no other, and its result is `empty()`.
//   only_adds                   Whether states are numbers, and are added.
//   yields_index                Whether the result says where an element is.
//   comes_apart                 Whether states are made of words that combine on their own. Then
//   for_each_word(a, b, use)    calls `use(a's word, b's word, op)` for each.
//
// A back end never sees a filter: detail/algorithms/reduction.hpp folds it into the states.

template <class Reducer> inline constexpr bool any_order = Reducer::commutative;

template <class Reducer>
concept has_identity = requires(const Reducer& reducer) { reducer.identity(); };

template <class Reducer>
concept only_adds = Reducer::only_adds;

template <class Reducer>
concept yields_index = Reducer::yields_index;

template <class Reducer>
concept comes_apart = Reducer::comes_apart;

template <class Reducer> struct merging {
  const Reducer& reducer;

  template <class State> SLUICE_DEVICE State operator()(const State& a, const State& b) const {
    if constexpr (any_order<Reducer>) {
      return reducer.merge(a, b);
    } else {
      return reducer(a, b);
    }
  }
};

/// A reducer for elements that lie within an `int` of position `first`, from which it counts. `placed` turns its state
/// into the reducer's own. A reducer whose states hold positions specialises it with narrower ones.
template <class Reducer> struct nearby {
  using state = typename Reducer::state;
  static constexpr bool commutative = any_order<Reducer>;

  const Reducer& reducer;
  index_t first;

  SLUICE_DEVICE nearby(const Reducer& whole, index_t from) : reducer(whole), first(from) {}

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const T& element, int k) const {
    return reducer.lift(element, first + k);
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return reducer(a, b); }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const { return reducer.merge(a, b); }
  [[nodiscard]] SLUICE_DEVICE state placed(const state& part) const { return part; }
};

struct group_size {
  index_t elements;
};

/// A reducer with the same results for groups of that size. One that can then keep a smaller state overloads it.
template <class Reducer> Reducer for_groups_of(group_size /*size*/, const Reducer& reducer) { return reducer; }

/// The first pass of a reduction in two: its results are states.
template <class Reducer> struct unfinished : Reducer {
  using state = typename Reducer::state;
  using result = state;

  [[nodiscard]] SLUICE_DEVICE state finish(const state& total, index_t /*origin*/) const { return total; }
};

/// The second pass: its elements are states.
template <class Reducer> struct resumed : Reducer {
  using state = typename Reducer::state;

  [[nodiscard]] SLUICE_DEVICE state lift(const state& part, index_t /*position*/) const { return part; }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return merging<Reducer>{*this}(a, b); }
};

/// The fold of a run of elements, or if the fold starts afresh within the run, of those from there on.
template <class State> struct since_restart {
  State value;
  bool restarted;
};

template <class Op> struct restarting {
  const Op& op;

  template <class State>
  SLUICE_DEVICE since_restart<State> operator()(const since_restart<State>& a, const since_restart<State>& b) const {
    return {b.restarted ? State(b.value) : State(op(a.value, b.value)), a.restarted || b.restarted};
  }
};

/// What a scan writes for an element: the fold up to and including it, or of those before it.
enum class scan_kind : std::uint8_t { inclusive, exclusive };

} // namespace SLUICE_NAMESPACE::detail
