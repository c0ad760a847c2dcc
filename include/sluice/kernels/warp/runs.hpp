// Folds across the lanes of a warp that start afresh after each end of a run.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

/// Each lane's `value` joined to those of the lanes before it, back to the nearest that has a bit in `starts`. That may
/// be the lane itself. With `Stops` it takes only the steps that some lane needs. Every lane calls it.
template <bool Stops, class T, class Op>
SLUICE_DEVICE slot<T> fold_since(unsigned starts, slot<T> value, const Op& op) {
  const int lane = lane_index();
  const int reach = cuda::std::countl_zero((starts | 1U) << (warp_size - 1 - lane));
  SLUICE_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (Stops && simt::ballot(distance <= reach) == 0) {
      break;
    }
    const slot<T> earlier = shuffle(value, lane - distance);
    if (distance <= reach) {
      value.set(op(earlier.value, value.value));
    }
  }
  return value;
}

/// Whether that fold reaches back beyond the warp.
SLUICE_DEVICE bool none_up_to_lane(unsigned starts) { return starts << (warp_size - 1 - lane_index()) == 0; }

/// Joins the lanes' last runs, where each lane has some adjacent elements. Ballots tell a lane how far back its run
/// goes, so only the values are shuffled.
template <class T> struct joined_lanes {
  slot<T> last;      ///< The fold of the run of the lane's last element, up to that.
  partial<T> before; ///< What the lane's first element is to be joined to.
  unsigned ending_lanes;

  /// `open` is the fold of the run that the warp's last elements left open. A lane `restarts` if a run ends before its
  /// last element, and `closes` if one ends with it. Every lane calls it.
  template <class Op>
  SLUICE_DEVICE joined_lanes(const slot<T>& own, bool restarts, bool closes, partial<T>& open, const Op& op) {
    const int lane = lane_index();
    const unsigned restarting = simt::ballot(restarts);
    const unsigned closed = simt::ballot(closes);
    const unsigned fresh = (closed << 1U) | (open.any ? 0U : 1U);
    ending_lanes = restarting | closed;

    last = fold_since<(sizeof(T) > 8)>(restarting | fresh, own, op);
    if (none_up_to_lane(restarting | fresh)) {
      last.set(op(*open, last.value));
    }
    before = {shuffle(last, lane - 1), (fresh >> lane & 1U) == 0};
    if (lane == 0) {
      before.held = open.held;
    }
    open = {shuffle(last, warp_size - 1), closed >> (warp_size - 1) == 0};
  }
};

/// A lane's `N` adjacent elements. A missing one counts as an end, and may only follow one.
template <class T, int N> struct run_folds {
  slot<T> so_far[N]; ///< Each element, and after `scan` the fold of its run up to it.
  bool ends[N];
  partial<T> before; ///< What the lane's first element was joined to.
  unsigned ending_lanes;

  /// Every lane calls it.
  template <class Op> SLUICE_DEVICE void scan(partial<T>& open, const Op& op) {
    bool restarts = false;
    SLUICE_UNROLL
    for (int k = 1; k < N; ++k) {
      if (!ends[k - 1]) {
        so_far[k].set(op(so_far[k - 1].value, so_far[k].value));
      }
      restarts = restarts || ends[k - 1];
    }
    const joined_lanes<T> lanes(so_far[N - 1], restarts, ends[N - 1], open, op);
    before = lanes.before;
    ending_lanes = lanes.ending_lanes;

    bool joins = before.any;
    SLUICE_UNROLL
    for (int k = 0; k < N - 1; ++k) {
      if (joins) {
        so_far[k].set(op(*before, so_far[k].value));
      }
      joins = joins && !ends[k];
    }
    so_far[N - 1] = lanes.last;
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
