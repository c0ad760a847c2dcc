// Reduces the segments in one tile of the merged sequence of elements and segment ends.
#pragma once

#include <sluice/kernels/block/segment_stash.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Reducer, class Offsets, class Out, class Tuning> struct reduce_segments_kernel {
  using T = typename In::value_type;
  using state = typename nearby<Reducer>::state;
  static constexpr bool scans = sizeof(state) <= std::max(sizeof(T), std::size_t{4});
  using stash_type =
      segment_stash<In, Reducer, Tuning, stashed_pack_size<std::conditional_t<scans, state, T>, In>, scans>;
  using shared = typename stash_type::shared;
  static constexpr int threads = stash_type::threads;
  static constexpr int resident_blocks = staged_blocks<Tuning, T, state>;

  In in;
  Reducer reducer;
  segment_tiles<typename Reducer::state, Offsets> tiles;
  Out out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const stash_type held(memory, in, reducer, tiles);
    for (int s = simt::thread_index(); s <= held.ended(); s += threads) {
      const index_t segment = held.tile.from.segment + s;
      tiles.record(held.tile, segment, held.fold(held.segment(s)), reducer,
                   [&](const typename Reducer::result& result) { store_one(out, segment, result); });
    }
  }
};

template <class In, class Reducer, class Offsets, class Out> constexpr index_t segment_tile_size(by_kernels /*by*/) {
  return reduce_segments_kernel<In, Reducer, Offsets, Out, staged_tuning>::stash_type::tile_size;
}

template <class In, class Reducer, class Offsets, class Out>
void run_reduce_segments(by_kernels by, const In& in, const Reducer& reducer,
                         const segment_tiles<typename Reducer::state, Offsets>& tiles, const Out& out) {
  launch(by.running, in.extent(), tiles.count,
         reduce_segments_kernel<In, Reducer, Offsets, Out, staged_tuning>{in, reducer, tiles, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
