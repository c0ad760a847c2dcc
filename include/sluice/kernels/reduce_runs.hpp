// Writes the first key and the fold of each run of equal keys, in one pass.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/block/run_chain.hpp>
#include <sluice/kernels/block/stash.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/runs.hpp>
#include <sluice/kernels/warp/stream.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// An element is a value and a mark, which tells whether it ends its run, and holds the next key. A lane goes through
// its pack with one state, and parks that at each end. Then only the warp's first run lacks anything, and the look-back
// brings that. A warp that had too little room goes through its part again, and writes as it goes.
template <class In, class Keys, class Reducer, class Out, class Tuning> struct reduce_runs_kernel : Tuning {
  using state = typename Reducer::state;
  using Key = element_t<Keys>;
  using stretch = stretch_of_runs<state>;
  static constexpr int warps = Tuning::threads / warp_size;

  static constexpr int result_bytes = sizeof(state) + sizeof(Key);
  static constexpr int fitting = std::max(1, Tuning::thread_bytes / result_bytes); ///< Results, for each thread.

  /// The shuffles between lanes are once for each pack, and the larger the state, the more they cost.
  static constexpr int long_pack = std::min(result_bytes > 4 && result_bytes <= 8 ? 8 : 16,
                                            values_in<char[In::traits.bytes]>(sizeof(state) > 8 ? 128 : 64));
  static constexpr int pack_size =
      std::min(values_in<Key>(64), std::max(scanned_pack_size<state, In>, In::traits.tees ? 1 : long_pack));
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int packs = std::clamp(96 / bytes, 1, Tuning::packs);
  /// Room for a large result of every element would make tiles too short to pay for their look-back.
  static constexpr int most_packs =
      std::max<int>(1, (result_bytes > 8 ? std::max(fitting, Tuning::least_elements) : fitting) / pack_size);
  static constexpr bool always_fits = most_packs * pack_size <= fitting;
  static constexpr int resident_blocks =
      sizeof(state) <= 8 && In::traits.bytes <= 16 && sizeof(element_t<In>) <= 16
          ? Tuning::resident_blocks
          : blocks_that_fit(Tuning::resident_blocks, Tuning::threads, (packs * bytes) + (4 * sizeof(state)) + 32);

  /// For each thread. Blocks that are fewer for want of registers may each have more room.
  static index_t room_for(index_t elements) {
    if (elements <= fitting) {
      return elements;
    }
    const std::size_t room = std::min<std::size_t>(Tuning::thread_bytes * Tuning::resident_blocks / resident_blocks,
                                                   (simt::shared_memory_limit() - sizeof(shared)) / Tuning::threads);
    return std::clamp<index_t>(static_cast<index_t>(room / result_bytes), fitting, elements);
  }

  /// Each warp's parking follows it.
  struct alignas(64) shared {
    stretch of_warp[warps];
    typename look_back<stretch>::shared chain;
  };

  In in;
  Keys keys;
  Reducer reducer;
  Out out; ///< Of pairs.
  index_t* run_count;
  look_back<stretch> chain;
  int warp_share;
  int warp_room;
  /// Ranking the runs of small elements leaves memory idle, unless a block asks for its whole tile at the start.
  std::conditional_t<In::traits.bytes <= 16, read_ahead, no_read_ahead> ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    const int length = share_of(in.extent() - first, warp_share);
    const stash<state> folds(reinterpret_cast<char*>(&memory + 1) + (warp_index() * warp_room * result_bytes));
    const stash<Key> next_keys(folds.room_at(warp_room));

    partial<state> open;
    const int ends = park(first, length, open, folds, next_keys);
    if (lane_index() == 0) {
      memory.of_warp[warp_index()] = {open, ends};
    }
    simt::barrier();
    const stretch before = chain.fold_before_warp(memory.chain, tile, memory.of_warp, join_stretches<Reducer>{reducer});

    const bool is_last = length > 0 && first + length == in.extent();
    const index_t runs = is_last ? before.ends + ends : INT64_MAX;
    if (always_fits || ends <= warp_room) {
      for (int i = lane_index(); i < ends; i += warp_size) {
        write_fold(before.ends + i, {before.open.held, before.open.any && i == 0}, folds[i]);
        write_key(before.ends + i + 1, runs, next_keys[i]);
      }
    } else if constexpr (!always_fits) {
      write_directly(first, length, before, runs);
    }
    if (lane_index() == 0 && first == 0) {
      write_key(0, runs, read(keys, index_t{0}));
    }
    if (lane_index() == 0 && is_last) {
      *run_count = runs;
    }
  }

  /// Returns the number of ends.
  SLUICE_DEVICE int park(index_t first, int length, partial<state>& open, stash<state> folds,
                         stash<Key> next_keys) const {
    int ends = 0;
    warp_stream<pack_size, packs>::read(in, first, length, [&](int /*p*/, const auto& fetched, int offset, int count) {
      const marks<pack_size> marked(in, fetched, count);
      const bool parks = always_fits || ends + marked.rank.total <= warp_room;
      const int own_first = ends + marked.rank.before;
      int next = own_first;
      const partial<state> before =
          fold_pack(marked, fetched, first + offset, count, open, [&](int k, const state& fold) {
            if (parks) {
              folds.set(next, fold);
              next_keys.set(next++, marked.next[k].value);
            }
          });
      if (before.any && next != own_first) {
        folds.set(own_first, reducer(*before, state(folds[own_first])));
      }
      ends += marked.rank.total;
    });
    return ends;
  }

  SLUICE_DEVICE void write_directly(index_t first, int length, stretch before, index_t runs) const {
    constexpr int size = std::min(pack_size, 2);
    warp_stream<size, 1>::read(in, first, length, [&](int /*p*/, const auto& fetched, int offset, int count) {
      const marks<size> marked(in, fetched, count);
      const index_t own_first = before.ends + marked.rank.before;
      index_t next = own_first;
      slot<state> first_fold;
      const auto carried =
          fold_pack(marked, fetched, first + offset, count, before.open, [&](int k, const state& fold) {
            if (next == own_first) {
              first_fold.set(fold);
            } else {
              write_fold(next, {}, fold);
            }
            write_key(++next, runs, marked.next[k].value);
          });
      if (next != own_first) {
        write_fold(own_first, carried, first_fold.value);
      }
      before.ends += marked.rank.total;
    });
  }

  /// Those of a lane's pack. Every lane makes one.
  template <int N> struct marks {
    slot<Key> next[N];
    bool ends[N];
    warp_rank rank{};

    template <class Fetched> SLUICE_DEVICE marks(const In& in, const Fetched& fetched, int count) {
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        ends[k] = false;
        if (k < count) {
          const auto mark = in.template evaluate_part<1>(fetched[k]);
          next[k].set(mark.next);
          ends[k] = mark.ends;
        }
      }
      rank = rank_in_warp<N>([&](int k) { return ends[k]; });
    }
  };

  /// Calls `end(k, fold)` for each end in the pack, and returns what the first of those folds lacks.
  template <int N, class Fetched, class End>
  SLUICE_DEVICE partial<state> fold_pack(const marks<N>& marked, const Fetched& fetched, index_t at, int count,
                                         partial<state>& open, End end) const {
    slot<state> so_far;
    bool restarts = false;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        const state own = reducer.lift(in.template evaluate_part<0>(fetched[k]), at + k);
        if (k == 0 || marked.ends[k - 1]) {
          so_far.set(own);
          restarts = k > 0;
        } else {
          so_far.set(reducer(so_far.value, own));
        }
        if (marked.ends[k]) {
          end(k, so_far.value);
        }
      }
    }
    return joined_lanes<state>(so_far, restarts || count < N, marked.ends[N - 1] || count < N, open, reducer).before;
  }

  SLUICE_DEVICE void write_fold(index_t run, partial<state> before, const state& rest) const {
    before.append(rest, reducer);
    write_member<1>(out, run, reducer.finish(*before, 0));
  }

  SLUICE_DEVICE void write_key(index_t run, index_t runs, const Key& key) const {
    if (run < runs) {
      write_member<0>(out, run, key);
    }
  }
};

/// `in` is not empty. The number of runs goes to `*count`, even if `out` has room for fewer.
template <class In, class Keys, class Reducer, class Out>
void run_reduce_runs(by_kernels by, const In& in, const Keys& keys, const Reducer& reducer, const Out& out,
                     index_t* count) {
  using kernel = reduce_runs_kernel<In, Keys, Reducer, Out, reduce_runs_tuning>;
  constexpr index_t block_row = kernel::threads * kernel::pack_size;
  const index_t elements = rows_of_warp(in.extent(), block_row, kernel::most_packs) * kernel::pack_size;
  const index_t room = kernel::room_for(elements);
  const index_t tiles = ceil_div(in.extent(), elements * kernel::threads);
  buffer<std::uint64_t> chain_storage;
  launch(by.running, in.extent(), tiles,
         kernel{{},
                in,
                keys,
                reducer,
                out,
                count,
                {by.running, chain_storage, 1, tiles},
                static_cast<int>(elements * warp_size),
                static_cast<int>(room * warp_size),
                {in, tiles, 0}},
         static_cast<std::size_t>(room) * kernel::threads * kernel::result_bytes);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
