// Reduces each segment and then maps its elements with the result, reading short segments once.
#pragma once

#include <sluice/kernels/block/segment_stash.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/fold.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The first pass: a warp records the fold of what a tile holds of its first segment, and another that of its last.
template <class In, class Reducer, class Offsets, class Tuning> struct segment_edges_kernel : Tuning {
  using fold = warp_fold<In, Reducer, Tuning::packs>;
  static constexpr int resident_blocks = blocks_that_fit(Tuning::resident_blocks, Tuning::threads, fold::held_bytes);
  static constexpr int warps = Tuning::threads / warp_size;

  struct shared {};

  In in;
  Reducer reducer;
  segment_tiles<typename Reducer::state, Offsets> tiles;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const index_t number = (simt::block_index() * warps) + warp_index();
    const bool is_first = number < tiles.count;
    if (number >= 2 * tiles.count) {
      return;
    }
    const segment_tile tile = tiles[is_first ? number : number - tiles.count];
    const bool any_ends = tile.from.segment != tile.to.segment;
    if (!is_first && !any_ends) {
      return;
    }
    const index_t first = is_first ? tile.from.element : tiles.offsets[tile.to.segment];
    const index_t last = is_first && any_ends ? tiles.offsets[tile.from.segment + 1] : tile.to.element;
    const auto total = fold::run(in, reducer, first, first, last - first);
    if (lane_index() == 0) {
      tiles.record(tile, is_first ? tile.from.segment : tile.to.segment, total.any ? optional(*total) : nullopt,
                   reducer, [](const auto& /*result*/) {});
    }
  }
};

template <class In, class Reducer, class Offsets>
void fold_segment_edges(by_kernels by, const In& in, const Reducer& reducer,
                        const segment_tiles<typename Reducer::state, Offsets>& tiles) {
  using kernel = segment_edges_kernel<In, Reducer, Offsets, reduce_tuning>;
  launch(by.running, in.extent(), ceil_div(2 * tiles.count, kernel::warps), kernel{{}, in, reducer, tiles});
}

/// The second pass. A segment's thread maps its last piece, and leaves its total for the threads that have the rest.
template <class In, class Reducer, class LastSteps, class F, class Offsets, class Out, class Tuning>
struct reduce_then_segments_kernel {
  using T = typename In::value_type;
  using U = typename Out::value_type;
  using Total = typename LastSteps::template result<typename Reducer::result>;
  static constexpr bool overwrites = sizeof(U) == sizeof(T); ///< Or else the results have a stash of their own.
  static constexpr int pack_size = std::min(stashed_pack_size<T, In, Out>, stashed_pack_size<U, In, Out>);
  using stash_type = segment_stash<In, Reducer, Tuning, pack_size, false, overwrites ? 0 : sizeof(U)>;
  static constexpr int threads = stash_type::threads;
  static constexpr int resident_blocks = staged_blocks<Tuning, T, typename Reducer::state>;

  struct shared {
    typename stash_type::shared held;
    slot<Total> of_tail[threads];
    alignas(64) slot<U> results[overwrites ? 1 : stash_type::room];
  };

  In in;
  Reducer reducer;
  LastSteps last_steps;
  mutable F f;
  segment_tiles<typename Reducer::state, Offsets> tiles;
  const Total* totals; ///< Those of the tiles' first segments are known, and so of their last.
  Out out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const stash_type held(memory.held, in, reducer, tiles);
    const stash<U> results(overwrites ? static_cast<void*>(memory.held.both) : memory.results);
    const auto map = [&](int first, int last, const Total& total) {
      for (int i = first; i < last; ++i) {
        results.set(held.layout.origin() + i, convert<U>(f(held.elements()[i], total)));
      }
    };

    for (int s = simt::thread_index(); s <= held.ended(); s += threads) {
      const index_t segment = held.tile.from.segment + s;
      const auto [start, last_piece, end] = held.segment(s);
      slot<Total> total;
      if (s > 0 && s < held.ended()) {
        const auto all = held.fold({start, last_piece, end});
        total.set(
            last_steps(segment, all ? reducer.finish(*all, held.tile.from.element + start) : reducer.empty(), true));
      } else if (start < end) {
        total.set(totals[segment]);
      }
      for (int run = start / stash_type::run; run < last_piece / stash_type::run; ++run) {
        memory.of_tail[run] = total;
      }
      map(last_piece, end, total.value);
    }
    simt::barrier();
    if (const auto tail = held.open_tail(); tail.start < tail.end) {
      map(tail.start, tail.end, Total(memory.of_tail[simt::thread_index()].value));
    }
    simt::barrier();
    held.layout.store(out, results);
  }
};

template <class In, class Reducer, class LastSteps, class F, class Offsets, class Out>
index_t reduce_then_tile_size(by_kernels /*by*/, const In& /*in*/, const Reducer& /*reducer*/,
                              const LastSteps& /*last_steps*/, const F& /*f*/, const Offsets& /*offsets*/,
                              const Out& /*out*/) {
  return reduce_then_segments_kernel<In, Reducer, LastSteps, F, Offsets, Out, staged_tuning>::stash_type::tile_size;
}

template <class In, class Reducer, class LastSteps, class F, class Offsets, class Total, class Out>
void run_reduce_then_segments(by_kernels by, const In& in, const Reducer& reducer, const LastSteps& last_steps,
                              const F& f, const segment_tiles<typename Reducer::state, Offsets>& tiles,
                              const Total* totals, const Out& out) {
  using kernel = reduce_then_segments_kernel<In, Reducer, LastSteps, F, Offsets, Out, staged_tuning>;
  launch(by.running, in.extent(), tiles.count, kernel{in, reducer, last_steps, f, tiles, totals, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
