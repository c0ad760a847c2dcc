// Where each lane's survivors go, counted by ballots.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

struct warp_rank {
  int before; ///< The sum of the counts of the lanes before this one.
  int total;
};

/// Adds up any counts. Every lane calls it.
SLUICE_DEVICE warp_rank rank_in_warp(int count) {
  int up_to_mine = count;
  SLUICE_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    up_to_mine = simt::add_lane_below(up_to_mine, distance);
  }
  return {up_to_mine - count, static_cast<int>(simt::shuffle_word(static_cast<unsigned>(up_to_mine), warp_size - 1))};
}

/// Counts the k below `N` for which `is_counted(k)`, with a ballot for each if they are few. Every lane calls it.
template <int N, class IsCounted> SLUICE_DEVICE warp_rank rank_in_warp(IsCounted is_counted) {
  warp_rank rank{0, 0};
  int mine = 0;
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    if constexpr (N <= 4) {
      const unsigned votes = simt::ballot(is_counted(k));
      rank.before += simt::popcount(votes & ((1U << lane_index()) - 1));
      rank.total += simt::popcount(votes);
    } else {
      mine += is_counted(k) ? 1 : 0;
    }
  }
  return N <= 4 ? rank : rank_in_warp(mine);
}

} // namespace SLUICE_NAMESPACE::detail
