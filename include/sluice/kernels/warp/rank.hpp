// Where each lane's survivors go, counted by ballots.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

struct warp_rank {
  int before; ///< The sum of the counts of the lanes before this one.
  int total;
};

/// Adds up counts of at most `Most` with one ballot for each of their bits. Every lane calls it.
template <int Most> SLUICE_DEVICE warp_rank rank_in_warp(int count) {
  const unsigned lanes_before = (1U << lane_index()) - 1;
  warp_rank rank{0, 0};
  SLUICE_UNROLL
  for (int bit = 1; bit <= Most; bit *= 2) {
    const unsigned votes = simt::ballot((count & bit) != 0);
    rank.before += simt::popcount(votes & lanes_before) * bit;
    rank.total += simt::popcount(votes) * bit;
  }
  return rank;
}

} // namespace SLUICE_NAMESPACE::detail
