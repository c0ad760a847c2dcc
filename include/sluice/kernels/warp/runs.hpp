// Folds across the lanes of a warp that start afresh after each end of a run.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

/// A lane's `N` adjacent elements. A missing one counts as an end, and may only follow one.
template <class T, int N> struct run_folds {
  slot<T> so_far[N]; ///< Each element, and after `scan` the fold of its run up to it.
  bool ends[N];
  partial<T> before; ///< What the lane's first element was joined to.
  unsigned ending_lanes;

  /// `open` is the fold of the run that the warp's last elements left open. Ballots tell each lane how far back its
  /// run goes, so only the values are shuffled. Every lane calls it.
  template <class Op> SLUICE_DEVICE void scan(partial<T>& open, const Op& op) {
    const int lane = lane_index();
    bool restarts = false;
    SLUICE_UNROLL
    for (int k = 1; k < N; ++k) {
      if (!ends[k - 1]) {
        so_far[k].set(op(so_far[k - 1].value, so_far[k].value));
      }
      restarts = restarts || ends[k - 1];
    }
    const unsigned restarting = simt::ballot(restarts);
    const unsigned closed = simt::ballot(ends[N - 1]);
    const unsigned fresh = (closed << 1U) | (open.any ? 0U : 1U);
    ending_lanes = restarting | closed;

    const unsigned starts = (restarting | fresh) << (warp_size - 1 - lane);
    const int reach = starts == 0 ? lane : cuda::std::countl_zero(starts);
    slot<T> last = so_far[N - 1];
    SLUICE_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const slot<T> earlier = shuffle(last, lane - distance);
      if (distance <= reach) {
        last.set(op(earlier.value, last.value));
      }
    }
    if (starts == 0) {
      last.set(op(*open, last.value));
    }
    before = {shuffle(last, lane - 1), (fresh >> lane & 1U) == 0};
    if (lane == 0) {
      before.held = open.held;
    }
    open = {shuffle(last, warp_size - 1), closed >> (warp_size - 1) == 0};

    bool joins = before.any;
    SLUICE_UNROLL
    for (int k = 0; k < N - 1; ++k) {
      if (joins) {
        so_far[k].set(op(*before, so_far[k].value));
      }
      joins = joins && !ends[k];
    }
    so_far[N - 1] = last;
  }

  [[nodiscard]] SLUICE_DEVICE unsigned end_bits() const {
    unsigned bits = 0;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      bits |= ends[k] ? 1U << k : 0U;
    }
    return bits;
  }
};

} // namespace SLUICE_NAMESPACE::detail
