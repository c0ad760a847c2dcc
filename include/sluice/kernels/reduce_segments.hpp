// Reduces the segments in one tile of the merged sequence of elements and segment ends.
#pragma once

#include <sluice/detail/segments.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/block/tile_layout.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// The block scans its elements in shared memory, starting afresh at each segment. A segment's fold is then the
// scan's value at its last element. The work is the same however the elements are spread over the segments.
template <class In, class Reducer, class Offsets, class Out, class Tuning> struct reduce_segments_kernel : Tuning {
  using state = typename Reducer::state;
  using tile_scan = block_scan<since_restart<state>, Tuning::threads>;
  static constexpr int threads = Tuning::threads;
  static constexpr int pack_size = std::min(In::traits.pack_size, values_in<state>(32));

  /// A thread's elements: an odd number, to spread the threads over the banks, with a bit for each in a word.
  static constexpr int run = (std::clamp<int>(Tuning::packs * 16 / sizeof(state), 1, 32) - 1) | 1;
  static constexpr int tile_size = threads * run;

  struct shared {
    /// The elements' states from the front, and from the back, where each segment ends in the tile.
    alignas(64) std::uint16_t room[ceil_div((tile_size + (2 * pack_size)) * std::max<index_t>(sizeof(state), 2), 2)];
    unsigned starts[threads]; ///< For each thread's run, a bit for each element that starts a segment.
    slot<state> before_run[threads];
    typename tile_scan::shared scan;
  };

  In in;
  Reducer reducer;
  segment_tiles<state, Offsets> tiles;
  Out out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto tile = tiles[simt::block_index()];
    const index_t first = tile.from.element;
    const auto layout =
        tile_layout<pack_size, Tuning, index_t>::one_line(first, static_cast<int>(tile.to.element - first), first);
    memory.starts[simt::thread_index()] = 0;
    simt::barrier();

    const auto ended = static_cast<int>(tile.to.segment - tile.from.segment);
    std::uint16_t* const ends = memory.room + (sizeof memory.room / 2) - ended;
    const auto lift = [&](const auto& element, index_t at) { return reducer.lift(element, at); };
    layout.load(in, stash<state>(memory.room), lift, [&] { mark_ends(tile, ended, ends, memory); });
    simt::barrier();

    const stash<state> states(reinterpret_cast<slot<state>*>(memory.room) + layout.origin());
    scan(layout.length, states, memory);
    simt::barrier();

    for (int s = simt::thread_index(); s <= ended; s += threads) {
      const unsigned start = s == 0 ? 0 : ends[s - 1];
      const unsigned end = s == ended ? layout.length : ends[s];
      optional<state> total;
      if (start < end) {
        const unsigned last_run = (end - 1) / run;
        const state& in_last_run = states[static_cast<int>(end) - 1];
        total.emplace(start < last_run * run ? reducer(memory.before_run[last_run].value, in_last_run) : in_last_run);
      }
      const index_t segment = tile.from.segment + s;
      tiles.record(tile, segment, total, reducer,
                   [&](const typename Reducer::result& result) { store_one(out, segment, result); });
    }
  }

  /// Notes where each of the `ended` segments that end in the tile does so, and that another starts there.
  SLUICE_DEVICE void mark_ends(const segment_tile& tile, int ended, std::uint16_t* ends, shared& memory) const {
    for (int s = simt::thread_index(); s < ended; s += threads) {
      const auto end = static_cast<unsigned>(tiles.offsets[tile.from.segment + s + 1] - tile.from.element);
      ends[s] = static_cast<std::uint16_t>(end);
      simt::atomic_or(&memory.starts[end / run], 1U << (end % run));
    }
  }

  /// Scans each thread's run in place, and finds what the segment that reaches into it holds before it.
  SLUICE_DEVICE void scan(int length, stash<state> states, shared& memory) const {
    const int first = simt::thread_index() * run;
    const int count = share_of(length - first, run);
    const unsigned starts = memory.starts[simt::thread_index()];
    partial<since_restart<state>> mine;
    if (count > 0) {
      state so_far = states[first];
      SLUICE_UNROLL
      for (int k = 1; k < run; ++k) {
        if (k < count) {
          const state own = states[first + k];
          replace(so_far, (starts & (1U << k)) != 0 ? own : reducer(so_far, own));
          states.set(first + k, so_far);
        }
      }
      mine.append({so_far, starts != 0}, restarting<Reducer>{reducer});
    }
    const tile_scan scanned(memory.scan, mine, restarting<Reducer>{reducer});
    if (scanned.before.any) {
      memory.before_run[simt::thread_index()].set((*scanned.before).value);
    }
  }
};

template <class In, class Reducer, class Offsets, class Out> constexpr index_t segment_tile_size(by_kernels /*by*/) {
  return reduce_segments_kernel<In, Reducer, Offsets, Out, staged_tuning>::tile_size;
}

template <class In, class Reducer, class Offsets, class Out>
void run_reduce_segments(by_kernels by, const In& in, const Reducer& reducer,
                         const segment_tiles<typename Reducer::state, Offsets>& tiles, const Out& out) {
  launch(by.running, in.extent(), tiles.count,
         reduce_segments_kernel<In, Reducer, Offsets, Out, staged_tuning>{{}, in, reducer, tiles, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
