// Reduces the segments in each tile of the merged sequence of elements and segment ends, through Thrust.
#pragma once

#include <sluice/detail/segments.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Reducer, class Offsets, class Out> struct segments_task {
  using state = typename Reducer::state;

  In in;
  Reducer reducer;
  segment_tiles<state, Offsets> tiles;
  Out out;

  SLUICE_DEVICE void operator()(index_t number) const {
    const segment_tile tile = tiles[number];
    for (index_t segment = tile.from.segment; segment <= tile.to.segment; ++segment) {
      const index_t first = segment == tile.from.segment ? tile.from.element : tiles.offsets[segment];
      const index_t last = segment == tile.to.segment ? tile.to.element : tiles.offsets[segment + 1];
      optional<state> total;
      if (first < last) {
        total.emplace(reducer.lift(read(in, first), first));
      }
      for (index_t i = first + 1; i < last; ++i) {
        replace(*total, reducer(*total, reducer.lift(read(in, i), i)));
      }
      tiles.record(tile, segment, total, reducer,
                   [&](const typename Reducer::result& result) { assign(out.element(segment), result); });
    }
  }
};

template <class In, class Reducer, class Offsets, class Out> constexpr index_t segment_tile_size(by_thrust /*by*/) {
  return 4 * task_length::fold; // A tile's records are several states.
}

template <class In, class Reducer, class Offsets, class Out>
void run_reduce_segments(by_thrust by, const In& in, const Reducer& reducer,
                         const segment_tiles<typename Reducer::state, Offsets>& tiles, const Out& out) {
  trace(by.running, in.extent(), by.reason);
  parallel_for(by, tiles.count, segments_task<In, Reducer, Offsets, Out>{in, reducer, tiles, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
