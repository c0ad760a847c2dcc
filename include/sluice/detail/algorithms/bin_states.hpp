// A closure's reduction in each of many bins, which take their elements in any order: what per_bin and per_key share.
#pragma once

#include <sluice/detail/algorithms/closure_plan.hpp>
#include <sluice/detail/algorithms/pooled.hpp>
#include <sluice/detail/bins.hpp>
#include <sluice/detail/words_of_state.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce_by_index.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// The bin of a reducer that has no identity. Where it fits in a word, it is aligned for atomics.
template <class State> struct alignas(sizeof(optional<State>) == 8 ? 8 : alignof(optional<State>)) maybe_state {
  optional<State> held;

  maybe_state() = default;
  SLUICE_DEVICE explicit maybe_state(const State& state) : held(state) {}
};
template <class State> inline constexpr std::size_t widest_column<maybe_state<State>> = widest_column<State>;

/// The operator on a reducer's states, and on its bins.
template <class Reducer> struct joining_states {
  using state = typename Reducer::state;
  static constexpr bool comes_apart = detail::comes_apart<Reducer> && has_identity<Reducer>;

  Reducer reducer;

  [[nodiscard]] SLUICE_DEVICE state identity() const
    requires has_identity<Reducer>
  {
    return reducer.identity();
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return merging<Reducer>{reducer}(a, b); }
  SLUICE_DEVICE maybe_state<state> operator()(const maybe_state<state>& a, const maybe_state<state>& b) const {
    maybe_state<state> both = a;
    if (b.held) {
      append_to_bin(both, *b.held);
    }
    return both;
  }
  SLUICE_DEVICE void append_to_bin(maybe_state<state>& bin, const state& more) const {
    if (bin.held) {
      replace(*bin.held, (*this)(*bin.held, more));
    } else {
      bin.held.emplace(more);
    }
  }
  template <class Use> SLUICE_DEVICE void for_each_word(state& a, const state& b, Use use) const {
    reducer.for_each_word(a, b, use);
  }
};

/// `Reducer` is an `after_steps`. It may work in wider types than the `Result`.
template <class Reducer, class Result> struct bin_reducer {
  using state = typename Reducer::state;
  using bin = std::conditional_t<has_identity<Reducer>, state, maybe_state<state>>;
  using result = Result;

  /// No block or task counts to 2^32, so they count in the type that shared memory adds fastest.
  static constexpr bool counts = only_adds<Reducer> && whole_number<state> && sizeof(state) == 8 &&
                                 one_of<element_t<decltype(Reducer::steps)>, bool, optional<bool>>;
  using value = std::conditional_t<counts, unsigned, state>;

  /// What to keep of an element that is reduced later: what the steps make of it, if that is smaller than its value.
  using operand = element_t<decltype(Reducer::steps)>;
  using carried = std::conditional_t<(sizeof(operand) < sizeof(value)) && plain_value<operand>, operand, value>;

  Reducer reducer;

  [[nodiscard]] bin empty_bin() const {
    if constexpr (has_identity<Reducer>) {
      return reducer.identity();
    } else {
      return {};
    }
  }

  [[nodiscard]] auto op() const {
    if constexpr (only_adds<Reducer>) {
      return addition{};
    } else {
      return joining_states<Reducer>{reducer};
    }
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE value lift(const T& element) const {
    return static_cast<value>(reducer.lift(element, 0));
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE carried carry(const T& element) const {
    if constexpr (std::same_as<carried, value>) {
      return lift(element);
    } else {
      return reducer.steps.evaluate(element);
    }
  }
  [[nodiscard]] SLUICE_DEVICE value value_of(const carried& kept) const {
    if constexpr (std::same_as<carried, value>) {
      return kept;
    } else {
      return static_cast<value>(reducer.without_steps().lift(kept, 0));
    }
  }

  /// A bin's result.
  SLUICE_DEVICE Result operator()(const bin& total) const {
    if constexpr (has_identity<Reducer>) {
      return convert<Result>(reducer.finish(total, 0));
    } else {
      return convert<Result>(total.held ? reducer.finish(*total.held, 0) : reducer.empty());
    }
  }
};

/// For elements of type `T`, and results that are stored as `Stored`.
template <class T, class Stored, class Step> auto bin_reducer_of(const Step& reduction) {
  const auto asked = widened_for(std::type_identity<Stored>{}, reducer_of(plan_steps(given_view<T>{}, reduction)));
  static_assert(!yields_index<decltype(asked)>,
                "sluice: per_bin and per_key take elements in any order, so there is no index to give; enumerate them "
                "first, and take sl::minimum or sl::maximum of tuples of a value and its index");
  auto wide = with_shared_parts(widened_for(std::type_identity<long_sums>{}, asked));
  return bin_reducer<decltype(wide), typename decltype(asked)::result>{wide};
}

/// A bin as a transform's argument. It may be a tuple, whose members are not to be passed singly.
template <class BinReducer> struct result_of_bin : whole_element {
  BinReducer reducer;

  SLUICE_DEVICE typename BinReducer::result operator()(const typename BinReducer::bin& total) const {
    return reducer(total);
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `count` new bins. Unless the view `in` is empty, `fill(back_end, bins)` is to combine it into them.
template <class Call, class In, class BinReducer, class Fill>
auto filled_bins(const Call& running, const In& in, const BinReducer& reducer, index_t count, Fill fill) {
  auto bins = buffer<typename BinReducer::bin>::scratch(running, count);
  const memory_view out(bins.view());
  write(running, everywhere(reducer.empty_bin(), count), out);
  if (in.extent() > 0) {
    fill(back_end<In::traits.blocked, decltype(out)::traits.blocked>(running), out);
  }
  return bins;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
