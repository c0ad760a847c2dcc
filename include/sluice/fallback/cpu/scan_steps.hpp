// What the CPU's scans do with each element.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/fallback/cpu/carry.hpp>

#include <cuda/std/tuple>

namespace SLUICE_LAUNCH_NAMESPACE {

// A scan's `Steps` provide:
//
//   progress                         What is known of a block, up to and including one element.
//   start(element, col)              The progress at a block's first element.
//   next(progress, element, col)     The progress at any other.
//   after(carry, progress)           The result of the earlier blocks and that much of this one.
//   end_block(carry, progress)       Adds a whole block to the carry.

template <class Reducer> struct plain_steps {
  using state = typename Reducer::state;
  using progress = state;

  Reducer reducer;

  template <class T> [[nodiscard]] progress start(const T& element, index_t col) const {
    return reducer.lift(element, col);
  }
  template <class T> [[nodiscard]] progress next(const progress& so_far, const T& element, index_t col) const {
    return reducer(so_far, reducer.lift(element, col));
  }
  [[nodiscard]] auto after(const carry<state>& before, const progress& so_far) const {
    return reducer.finish(before.empty() ? so_far : reducer(before[0], so_far), 0);
  }
  void end_block(carry<state>& before, const progress& block) const { before.add(&block, 1, reducer); }
};

/// For pairs of a value and whether it ends a run.
template <scan_kind Kind, class Reducer> struct restarting_steps {
  using state = typename Reducer::state;
  struct progress {
    state total;
    std::uint8_t earlier_ends; ///< In the block, which is too short to have more. A count takes no branch.
    bool ends;
  };

  static_assert(fold_block - 1 <= UINT8_MAX);

  Reducer reducer;

  template <class Marked> [[nodiscard]] progress start(const Marked& marked, index_t col) const {
    return {reducer.lift(cuda::std::get<0>(marked), col), 0, static_cast<bool>(cuda::std::get<1>(marked))};
  }
  template <class Marked> [[nodiscard]] progress next(const progress& so_far, const Marked& marked, index_t col) const {
    const progress& own = start(marked, col);
    return {so_far.ends ? state(own.total) : state(reducer(so_far.total, own.total)),
            static_cast<std::uint8_t>(so_far.earlier_ends + (so_far.ends ? 1 : 0)), own.ends};
  }
  [[nodiscard]] auto after(const carry<state>& before, const progress& so_far) const {
    if (Kind == scan_kind::exclusive && so_far.ends) {
      return reducer.empty();
    }
    return reducer.finish(
        so_far.earlier_ends > 0 || before.empty() ? state(so_far.total) : reducer(before[0], so_far.total), 0);
  }
  void end_block(carry<state>& before, const progress& block) const {
    if (block.earlier_ends > 0 || block.ends) {
      before.clear();
    }
    if (!block.ends) {
      before.add(&block.total, 1, reducer);
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
