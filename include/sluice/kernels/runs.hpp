// Folds each run of a flat view in one pass: the kernel of the by-key algorithms, and of scans of segments.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/block/look_back.hpp>
#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/regroup.hpp>
#include <sluice/kernels/warp/runs.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// An element is a tuple: a value, and whether it ends its run, as the last one does. Each warp folds the runs in its
// part of a tile, and `Results` parks what it wants of that. Then only the warp's first run lacks anything, and the
// look-back brings that. A warp that had too little room to park its results goes through its part again.
template <class In, class Reducer, class Results, class Tuning> struct runs_kernel : Tuning {
  using state = typename Reducer::state;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int pack_size = Results::pack_size;
  static constexpr int fitting = std::max<int>(1, Tuning::thread_bytes / Results::parked_bytes);
  static constexpr int most_packs = pack_bytes<In, pack_size> > 64 ? 1 : Tuning::packs;
  static constexpr int longest = std::max(fitting, Results::least_packs);
  static constexpr int packs = ceil_div(longest, ceil_div(longest, most_packs)); // So that whole batches fill the tile.
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int in_flight = std::min(packs, std::max(1, 144 / bytes));
  static constexpr int resident_blocks =
      sizeof(state) <= 8 && In::traits.bytes <= 16 && sizeof(element_t<In>) <= 16
          ? Tuning::resident_blocks
          : blocks_that_fit(Tuning::resident_blocks, Tuning::threads,
                            (in_flight * bytes) + (pack_size * sizeof(element_t<In>)) + (4 * sizeof(state)));

  struct stretch {
    partial<state> open; ///< The fold of the elements after its last end.
    index_t ends = 0;
  };
  struct alignas(64) shared {
    stretch of_warp[warps];
    typename look_back<stretch>::shared chain;
  };

  In in;
  Reducer reducer;
  Results results;
  look_back<stretch> chain;
  int warp_share;
  int warp_room; ///< For the results of so many elements.
  /// Ranking the runs of small elements leaves memory idle, unless a block asks for its whole tile at the start.
  std::conditional_t<Results::counts_runs && In::traits.bytes <= 8, read_ahead, no_read_ahead> ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    const int length = share_of(in.extent() - first, warp_share);
    auto* room =
        reinterpret_cast<char*>(&memory + 1) + (warp_index() * (warp_room / pack_size) * Results::parked_bytes);
    typename Results::parking parked(room, warp_room);

    partial<state> open;
    fold<in_flight>(first, length, open, [&](const auto& folds, const auto& elements, int offset, int count) {
      parked.add(folds, elements, offset, count);
    });
    if (lane_index() == 0) {
      memory.of_warp[warp_index()] = {open, parked.ends()};
    }
    simt::barrier();

    const auto join = [&](stretch a, const stretch& b) {
      a.open.any = a.open.any && b.ends == 0;
      a.open.append(b.open, reducer);
      return stretch{a.open, a.ends + b.ends};
    };
    stretch before_warp;
    stretch of_tile;
    SLUICE_UNROLL
    for (int w = 0; w < warps; ++w) {
      if (w == warp_index()) {
        before_warp = of_tile;
      }
      of_tile = join(of_tile, memory.of_warp[w]);
    }
    const partial<stretch> earlier =
        chain.fold_before(memory.chain, 0, static_cast<int>(tile), of_tile, join, false,
                          [](const stretch& total) { return !Results::counts_runs && total.ends > 0; });
    if (earlier.any) {
      before_warp = join(*earlier, before_warp);
    }
    if constexpr (Results::least_packs > 0) {
      if (parked.ends() > warp_room) {
        fold<1>(first, length, before_warp.open, [&](const auto& folds, const auto& elements, int offset, int count) {
          before_warp.ends += results.write_now(folds, elements, first + offset, count, before_warp.ends, reducer);
        });
        results.finish(first, length, before_warp.ends);
        return;
      }
    }
    results.write(parked, first, length, before_warp.open, before_warp.ends, reducer);
  }

  /// Calls `use(folds, elements, offset, count)` for each of this lane's packs. The first run goes on from `open`.
  template <int Packs, class Use>
  SLUICE_DEVICE void fold(index_t first, int length, partial<state>& open, Use use) const {
    warp_stream<pack_size, Packs>::read(in, first, length, [&](int /*p*/, const auto& fetched, int offset, int count) {
      slot<element_t<In>> elements[pack_size];
      run_folds<state, pack_size> folds;
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < count) {
          elements[k].set(in.evaluate(fetched[k]));
          folds.so_far[k].set(reducer.lift(cuda::std::get<0>(elements[k].value), first + offset + k));
        }
        folds.ends[k] = k >= count || static_cast<bool>(cuda::std::get<1>(elements[k].value));
      }
      folds.scan(open, reducer);
      use(folds, elements, offset, count);
    });
  }
};

/// Writes every element's fold.
template <scan_kind Kind, class State, int N, class Out> struct scanned_runs {
  static constexpr bool exclusive = Kind == scan_kind::exclusive;
  static constexpr int pack_size = N;
  static constexpr int parked_bytes = (N * sizeof(State)) + (exclusive ? 2 : 0);
  static constexpr int least_packs = 0;
  static constexpr bool counts_runs = false;

  struct parking {
    stash<State> folds;
    std::uint16_t* starts;     ///< A bit for each element that has no fold, being the first of its run in this warp.
    int first_end = INT32_MAX; ///< The same in every lane.

    SLUICE_DEVICE parking(char* room, int share)
        : folds(room), starts(reinterpret_cast<std::uint16_t*>(room + (share * sizeof(State)))) {}
    [[nodiscard]] SLUICE_DEVICE int ends() const { return first_end == INT32_MAX ? 0 : 1; } // Enough to tell.

    SLUICE_DEVICE void add(const run_folds<State, N>& row, const auto& /*elements*/, int offset, int count) {
      pack<State, N> shown;
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        const int last = exclusive ? k - 1 : k;
        if (k < count && (last >= 0 || row.before.any)) {
          shown.set(k, last < 0 ? *row.before : row.so_far[last].value);
        }
      }
      folds.set_pack(offset, shown);
      if constexpr (exclusive) {
        starts[static_cast<unsigned>(offset) / N] =
            static_cast<std::uint16_t>((row.end_bits() * 2) | (row.before.any ? 0U : 1U));
      }
      if (first_end == INT32_MAX && row.ending_lanes != 0) {
        const auto own = static_cast<unsigned>(offset + cuda::std::countr_zero(row.end_bits()));
        first_end = static_cast<int>(simt::shuffle_word(own, cuda::std::countr_zero(row.ending_lanes)));
      }
    }
  };

  Out out;

  template <class Reducer>
  SLUICE_DEVICE void write(const parking& parked, index_t first, int length, const partial<State>& open,
                           index_t /*ends*/, const Reducer& reducer) const {
    const int last_joined = open.any ? parked.first_end : -1;
    const auto results_at = [&](int offset, int count, bool may_join) {
      const pack<State, N> folds = parked.folds.template pack_at<N>(offset);
      const unsigned starts = exclusive ? parked.starts[static_cast<unsigned>(offset) / N] : 0;
      pack<typename Out::value_type, N> values;
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        if (k < count) {
          partial<State> here{open.held, may_join && offset + k <= last_joined};
          if ((starts >> k & 1U) == 0) {
            here.append(folds[k], reducer);
          }
          values.set(k, convert<typename Out::value_type>(here.any ? reducer.finish(*here, 0) : reducer.empty()));
        }
      }
      return values;
    };
    const auto write_pack = [&](int offset, int count, bool may_join) {
      out.store(first + offset, results_at(offset, count, may_join), count);
    };
    int offset = lane_index() * N;
    if constexpr (needs_regrouping<Out, N> && sizeof(element_t<Out>) <= sizeof(State)) {
      for (int row_start = 0; row_start < length; row_start += warp_size * N, offset += warp_size * N) {
        const int count = share_of(length - offset, N);
        store_regrouped(out, first + offset, results_at(offset, count, true), count, parked.folds.room_at(row_start));
      }
    } else {
      for (; offset < length && (offset <= last_joined || offset + N > length); offset += warp_size * N) {
        write_pack(offset, share_of(length - offset, N), true);
      }
      for (; offset + N <= length; offset += warp_size * N) {
        write_pack(offset, N, false);
      }
      if (offset < length) {
        write_pack(offset, length - offset, false);
      }
    }
  }
};

/// Writes each run's key and fold as a pair, and the number of runs. The mark of an end holds the next run's key.
template <class Keys, class State, int N, class Out> struct reduced_runs {
  using Key = element_t<Keys>;
  static constexpr int pack_size = N;
  static constexpr int parked_bytes = N * (sizeof(State) + sizeof(Key));
  /// Room for a large result of every element would make tiles too short to pay for their look-back.
  static constexpr int least_packs = parked_bytes > N * 8 ? ceil_div(reduce_runs_tuning::least_elements, N) : 0;
  static constexpr bool counts_runs = true;

  /// Calls `use(k, number)` for each of this lane's elements that ends a run, and returns how many the warp has.
  template <class Use> SLUICE_DEVICE static int for_each_end(const run_folds<State, N>& row, int count, Use use) {
    int mine = 0;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      mine += k < count && row.ends[k] ? 1 : 0;
    }
    const warp_rank rank = rank_in_warp<N>(mine);
    int number = rank.before;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count && row.ends[k]) {
        use(k, number++);
      }
    }
    return rank.total;
  }

  struct parking {
    stash<State> folds;
    stash<Key> next_keys;
    int most;
    int kept = 0;

    SLUICE_DEVICE parking(char* room, int share)
        : folds(room), next_keys(room + (share * sizeof(State))), most(share) {}
    [[nodiscard]] SLUICE_DEVICE int ends() const { return kept; }

    SLUICE_DEVICE void add(const run_folds<State, N>& row, const auto& elements, int /*offset*/, int count) {
      kept += for_each_end(row, count, [&](int k, int number) {
        if (least_packs == 0 || kept + number < most) {
          folds.set(kept + number, row.so_far[k].value);
          next_keys.set(kept + number, cuda::std::get<1>(elements[k].value).next);
        }
      });
    }
  };

  Keys keys;
  Out out;
  index_t* run_count;

  template <class Reducer>
  SLUICE_DEVICE void write(const parking& parked, index_t first, int length, const partial<State>& open, index_t ends,
                           const Reducer& reducer) const {
    const bool is_last = first + length == keys.extent();
    for (int i = lane_index(); i < parked.kept; i += warp_size) {
      partial<State> fold{open.held, open.any && i == 0};
      fold.append(parked.folds[i], reducer);
      write_member<1>(out, ends + i, reducer.finish(*fold, 0));
      if (!is_last || i + 1 < parked.kept) {
        write_member<0>(out, ends + i + 1, parked.next_keys[i]);
      }
    }
    finish(first, length, ends + parked.kept);
  }

  /// Writes the runs that end in a row of packs, after `ends` others, and returns their number.
  template <class Reducer>
  SLUICE_DEVICE int write_now(const run_folds<State, N>& row, const auto& elements, index_t at, int count, index_t ends,
                              const Reducer& reducer) const {
    return for_each_end(row, count, [&](int k, int number) {
      write_member<1>(out, ends + number, reducer.finish(row.so_far[k].value, 0));
      if (at + k + 1 < keys.extent()) {
        write_member<0>(out, ends + number + 1, cuda::std::get<1>(elements[k].value).next);
      }
    });
  }

  /// The first key, and the number of runs.
  SLUICE_DEVICE void finish(index_t first, int length, index_t ends) const {
    if (lane_index() == 0 && first == 0) {
      write_member<0>(out, 0, read(keys, index_t{0}));
    }
    if (lane_index() == 0 && length > 0 && first + length == keys.extent()) {
      *run_count = ends;
    }
  }
};

template <class Tuning, class In, class Reducer, class Results>
void launch_runs(const call& running, const In& in, const Reducer& reducer, const Results& results) {
  using kernel = runs_kernel<In, Reducer, Results, Tuning>;
  constexpr index_t lane_row = warp_size * kernel::pack_size;
  // A small input is spread over as many tiles as one look-back can see.
  const index_t rows = std::min<index_t>(ceil_div(in.extent(), lane_row * kernel::warps * look_back_tuning::window),
                                         kernel::longest / kernel::packs * kernel::packs);
  const index_t parked_rows = std::min<index_t>(rows, kernel::fitting);
  const index_t tiles = ceil_div(in.extent(), rows * lane_row * kernel::warps);
  buffer<std::uint64_t> chain_storage;
  launch(running, in.extent(), tiles,
         kernel{{},
                in,
                reducer,
                results,
                {running, chain_storage, 1, tiles},
                static_cast<int>(rows * lane_row),
                static_cast<int>(parked_rows * lane_row),
                {in, tiles, 0}},
         static_cast<std::size_t>(parked_rows) * kernel::threads * Results::parked_bytes);
}

/// `in` is not empty. Each tile is read before it is written, so `out` may lie on the values.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_runs(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using state = typename Reducer::state;
  launch_runs<scan_runs_tuning>(by.running, in, reducer,
                                scanned_runs<Kind, state, scanned_pack_size<state, In, Out>, Out>{out});
}

template <class In, class Keys, class Reducer, class Out>
void run_reduce_runs(by_kernels by, const In& in, const Keys& keys, const Reducer& reducer, const Out& out,
                     index_t* count) {
  using state = typename Reducer::state;
  constexpr int pack_size = std::min(scanned_pack_size<state, In>, values_in<element_t<Keys>>(32));
  launch_runs<reduce_runs_tuning>(by.running, in, reducer, reduced_runs<Keys, state, pack_size, Out>{keys, out, count});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
