// A search that several lanes share, so that it waits for memory fewer times.
#pragma once

#include <sluice/detail/merge_path.hpp>
#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

/// `first_where`, for each `Lanes` adjacent lanes, which pass the same bounds. Every lane of the warp calls it.
template <int Lanes, class IsPast> SLUICE_DEVICE index_t first_where_together(interval<> among, IsPast is_past) {
  const int mine = lane_index() % Lanes;
  const unsigned team = (~0U >> (warp_size - Lanes)) << (lane_index() - mine);
  while (simt::ballot(among.first < among.last) != 0) {
    const index_t step = ((among.last - among.first) / (Lanes + 1)) + 1;
    const index_t probe = among.first + ((mine + 1) * step) - 1;
    const int short_of_it = simt::popcount(team & simt::ballot(probe < among.last && !is_past(probe)));
    among.first += short_of_it * step;
    among.last = clamped(among.first + step - 1, among.first, among.last);
  }
  return among.first;
}

} // namespace SLUICE_NAMESPACE::detail
