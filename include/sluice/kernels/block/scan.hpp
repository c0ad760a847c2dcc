// Folds across the threads of a block, in thread order.
#pragma once

#include <sluice/kernels/warp/scan.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The block may be cut into groups of `width` threads, a power of two. In each group the threads that hold
/// a value come first. Every thread calls it, and a barrier must pass before the same `shared` is used again.
template <class T, int Threads> struct block_scan {
  static constexpr int warps = Threads / warp_size;

  struct shared {
    slot<T> warp_totals[warps];
    bool warp_holds[warps];
  };

  partial<T> before; ///< The fold of the group's threads before this one, if this one holds a value.
  partial<T> total;  ///< The fold of the whole group.

  template <class Op>
  SLUICE_DEVICE block_scan(shared& memory, const partial<T>& mine, const Op& op, int width = Threads) {
    const int lanes = width < warp_size ? width : warp_size;
    const partial<T> scanned = warp_scan(mine, op, lanes);
    before = warp_before(scanned, lanes);
    total = warp_total(scanned, lanes);
    if (width > warp_size) {
      across_warps(memory, op, width / warp_size, mine.any);
    }
  }

private:
  /// Each warp scans the totals of its group's warps for itself.
  template <class Op> SLUICE_DEVICE void across_warps(shared& memory, const Op& op, int group_warps, bool holds) {
    const int lane = lane_index();
    if (lane == 0) {
      memory.warp_totals[warp_index()] = total.held;
      memory.warp_holds[warp_index()] = total.any;
    }
    simt::barrier();

    const int first = warp_index() & -group_warps;
    const int source = first + (lane & (group_warps - 1));
    const partial<T> scanned =
        warp_scan(partial<T>{memory.warp_totals[source], memory.warp_holds[source]}, op, group_warps);
    partial<T> earlier{shuffle(scanned.held, warp_index() - first - 1), holds && warp_index() > first};
    earlier.append(before, op);
    before = earlier;
    total = warp_total(scanned, group_warps);
  }
};

} // namespace SLUICE_NAMESPACE::detail
