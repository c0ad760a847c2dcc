// Folds across the lanes of a warp, in lane order.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

// The warp may be cut into groups of `width` lanes, a power of two. In each group the lanes that hold a
// value come first. Every lane calls these functions.

/// The fold of this lane's value and all before it in its group.
template <class T, class Op> SLUICE_DEVICE partial<T> warp_scan(partial<T> mine, const Op& op, int width = warp_size) {
  const int lane = lane_index();
  SLUICE_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance < width) {
      const slot<T> earlier = shuffle(mine.held, lane - distance);
      if (mine.any && (lane & (width - 1)) >= distance) {
        mine.held.set(op(earlier.value, *mine));
      }
    }
  }
  return mine;
}

/// From `warp_scan`'s results, the fold of the lanes before this one.
template <class T> SLUICE_DEVICE partial<T> warp_before(const partial<T>& scanned, int width = warp_size) {
  const int lane = lane_index();
  return {shuffle(scanned.held, lane - 1), scanned.any && (lane & (width - 1)) != 0};
}

/// From `warp_scan`'s results, the fold of the whole group.
template <class T> SLUICE_DEVICE partial<T> warp_total(const partial<T>& scanned, int width = warp_size) {
  const int first = lane_index() & -width;
  const int holders = simt::popcount((simt::ballot(scanned.any) >> first) << (warp_size - width));
  return {shuffle(scanned.held, first + holders - 1), holders > 0};
}

/// The fold of the whole group, in each of its lanes.
template <class T, class Op>
SLUICE_DEVICE partial<T> warp_reduce(const partial<T>& mine, const Op& op, int width = warp_size) {
  return warp_total(warp_scan(mine, op, width), width);
}

/// The fold of the values that any lanes of a group hold, in its first, for an operator that takes them in any order.
template <class T, class Op> SLUICE_DEVICE partial<T> warp_merge(partial<T> mine, const Op& op, int width = warp_size) {
  SLUICE_DO_NOT_UNROLL
  for (int distance = width / 2; distance > 0; distance /= 2) {
    const unsigned holders = simt::ballot(mine.any);
    const slot<T> other = shuffle(mine.held, lane_index() + distance);
    if ((lane_index() & (width - 1)) < distance && (holders >> (lane_index() + distance) & 1U) != 0) {
      mine.append(other.value, op);
    }
  }
  return mine;
}

} // namespace SLUICE_NAMESPACE::detail
