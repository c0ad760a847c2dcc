// Reduces the segments in one tile of the merged sequence of elements and segment ends.
#pragma once

#include <sluice/core/segments.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/block/stash.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// The block scans its elements in shared memory, starting afresh at each segment. A segment's fold is then the
// scan's value at its last element. The work is the same however the elements are spread over the segments.
template <class In, class Reducer, class Offsets, class Out, class Tuning> struct reduce_segments_kernel : Tuning {
  using state = typename Reducer::state;
  using packs = staged_packs<state, Tuning, In>;
  using tile_scan = block_scan<since_restart<state>, Tuning::threads>;
  static constexpr int threads = Tuning::threads;
  static constexpr int run = packs::per_thread;

  /// A pack short of the stash, because a tile may start anywhere within a pack.
  static constexpr int tile_size = (threads * run) - packs::size;

  struct shared {
    alignas(64) std::byte states[stash<state>::bytes_for(threads * run)];
    unsigned starts[threads]; ///< For each thread's run, a bit for each element that starts a segment.
    slot<state> before_run[threads];
    typename tile_scan::shared scan;
  };

  In in;
  Reducer reducer;
  segment_tiles<state, Offsets> tiles;
  Out out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t tile = simt::block_index();
    const merge_point from = tiles.starts[tile];
    const merge_point to = tiles.starts[tile + 1];
    const stash<state> states(memory.states);

    memory.starts[simt::thread_index()] = 0;
    simt::barrier();
    load(from, to, states, memory);
    simt::barrier();
    scan(static_cast<int>(to.element - from.element), states, memory);
    simt::barrier();

    for (index_t segment = from.segment + simt::thread_index(); segment <= to.segment; segment += threads) {
      const auto [first, last] = tiles.part_of(segment, from, to);
      optional<state> total;
      if (first < last) {
        const auto end = static_cast<unsigned>(last - from.element) - 1;
        const bool spans_runs = first - from.element < end / run * run;
        total.emplace(spans_runs ? reducer(memory.before_run[end / run].value, states[end]) : states[end]);
      }
      tiles.record(tile, segment, total, reducer,
                   [&](const typename Reducer::result& result) { store_one(out, segment, result); });
    }
  }

  /// Marks the starts of segments while the elements are on their way.
  SLUICE_DEVICE void load(merge_point from, merge_point to, stash<state> states, shared& memory) const {
    pack_place<index_t> places[packs::count];
    decltype(in.template fetch<packs::size>(0, 1)) fetched[packs::count];
    SLUICE_UNROLL
    for (int p = 0; p < packs::count; ++p) {
      places[p] = cut_pack<packs::size>((p * threads) + simt::thread_index(), from.element & -packs::size, from.element,
                                        to.element);
      if (places[p].count > 0) {
        fetched[p] = in.template fetch<packs::size>(places[p].at, places[p].count);
      }
    }
    for (index_t segment = from.segment + simt::thread_index(); segment <= to.segment; segment += threads) {
      if (const auto [first, last] = tiles.part_of(segment, from, to); first < last) {
        const auto index = static_cast<unsigned>(first - from.element);
        simt::atomic_or(&memory.starts[index / run], 1U << (index % run));
      }
    }
    SLUICE_UNROLL
    for (int p = 0; p < packs::count; ++p) {
      SLUICE_UNROLL
      for (int k = 0; k < packs::size; ++k) {
        if (k < places[p].count) {
          states.set(static_cast<int>(places[p].at - from.element) + k,
                     reducer.lift(in.evaluate(fetched[p][k]), places[p].at + k));
        }
      }
    }
  }

  /// Scans each thread's run in place, and finds what the segment that reaches into it holds before it.
  SLUICE_DEVICE void scan(int count, stash<state> states, shared& memory) const {
    const int first = simt::thread_index() * run;
    const unsigned starts = memory.starts[simt::thread_index()];
    partial<state> so_far;
    SLUICE_UNROLL
    for (int k = 0; k < run; ++k) {
      if (first + k < count) {
        so_far.any = so_far.any && (starts & (1U << k)) == 0;
        so_far.append(states[first + k], reducer);
        states.set(first + k, *so_far);
      }
    }
    partial<since_restart<state>> mine;
    if (so_far.any) {
      mine.append({*so_far, starts != 0}, restarting<Reducer>{reducer});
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
