// Scans each run of a flat view in one pass: the kernel of scans by key and of segments.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/block/run_chain.hpp>
#include <sluice/kernels/warp/regroup.hpp>
#include <sluice/kernels/warp/runs.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// An element is a tuple: a value, and whether it ends its run, as the last one does. Each warp scans the runs in its
// part of a tile, and parks the results. Then only the warp's first run lacks anything, and the look-back brings that.
template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_runs_kernel {
  using state = typename Reducer::state;
  using stretch = stretch_of_runs<state>;
  static constexpr bool exclusive = Kind == scan_kind::exclusive;
  static constexpr int threads = scanning_threads<Tuning, state>;
  static constexpr int warps = threads / warp_size;
  static constexpr int pack_size = scanned_pack_size<state, In, Out>;
  static constexpr int parked_bytes = (pack_size * sizeof(state)) + (exclusive ? 2 : 0);
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int fitting = std::max(1, Tuning::threads / threads * Tuning::thread_bytes / parked_bytes);
  /// So that whole batches fill the tile.
  static constexpr int packs = ceil_div(fitting, ceil_div(fitting, bytes > 64 ? 1 : Tuning::packs));
  static constexpr int in_flight = std::min(packs, std::max(1, 144 / bytes));
  static constexpr int resident_blocks =
      sizeof(state) <= 8 && In::traits.bytes <= 16 && sizeof(element_t<In>) <= 16
          ? Tuning::resident_blocks
          : blocks_that_fit(Tuning::resident_blocks * (Tuning::threads / threads), threads,
                            (in_flight * bytes) + (pack_size * sizeof(element_t<In>)) + (4 * sizeof(state)));

  /// Each warp's parking follows it.
  struct alignas(64) shared {
    stretch of_warp[warps];
    typename look_back<stretch>::shared chain;
  };

  struct parking {
    stash<state> folds;
    std::uint16_t* starts;     ///< A bit for each element that has no fold, being the first of its run in this warp.
    int first_end = INT32_MAX; ///< The same in every lane.
  };

  In in;
  Reducer reducer;
  Out out;
  look_back<stretch> chain;
  int warp_share;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    const int length = share_of(in.extent() - first, warp_share);
    char* const room = reinterpret_cast<char*>(&memory + 1) + (warp_index() * (warp_share / pack_size) * parked_bytes);
    parking parked{stash<state>(room), reinterpret_cast<std::uint16_t*>(room + (warp_share * sizeof(state)))};

    partial<state> open;
    warp_stream<pack_size, in_flight>::read(
        in, first, length, [&](int /*p*/, const auto& fetched, int offset, int count) {
          run_folds<state, pack_size> row;
          SLUICE_UNROLL
          for (int k = 0; k < pack_size; ++k) {
            row.ends[k] = true;
            if (k < count) {
              const auto element = in.evaluate(fetched[k]);
              row.so_far[k].set(reducer.lift(cuda::std::get<0>(element), first + offset + k));
              row.ends[k] = cuda::std::get<1>(element);
            }
          }
          row.scan(open, reducer);
          park(row, offset, count, parked);
        });
    if (lane_index() == 0) {
      memory.of_warp[warp_index()] = {open, parked.first_end == INT32_MAX ? 0 : 1}; // Enough to tell.
    }
    simt::barrier();

    const stretch before = chain.fold_before_warp(memory.chain, tile, memory.of_warp, join_stretches<Reducer>{reducer},
                                                  false, [](const stretch& total) { return total.ends > 0; });
    write(parked, first, length, before.open);
  }

  SLUICE_DEVICE static void park(const run_folds<state, pack_size>& row, int offset, int count, parking& parked) {
    pack<state, pack_size> shown;
    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      const int last = exclusive ? k - 1 : k;
      if (k < count && (last >= 0 || row.before.any)) {
        shown.set(k, last < 0 ? *row.before : row.so_far[last].value);
      }
    }
    parked.folds.set_own_pack(offset, shown);
    if constexpr (exclusive) {
      parked.starts[static_cast<unsigned>(offset) / pack_size] =
          static_cast<std::uint16_t>((row.end_bits() * 2) | (row.before.any ? 0U : 1U));
    }
    if (parked.first_end == INT32_MAX && row.ending_lanes != 0) {
      const auto own = static_cast<unsigned>(offset + cuda::std::countr_zero(row.end_bits()));
      parked.first_end = static_cast<int>(simt::shuffle_word(own, cuda::std::countr_zero(row.ending_lanes)));
    }
  }

  SLUICE_DEVICE void write(const parking& parked, index_t first, int length, const partial<state>& open) const {
    const int last_joined = open.any ? parked.first_end : -1;
    const auto results_at = [&](int offset, int count, bool may_join) {
      const pack<state, pack_size> folds = parked.folds.template own_pack_at<pack_size>(offset);
      const unsigned starts = exclusive ? parked.starts[static_cast<unsigned>(offset) / pack_size] : 0;
      pack<typename Out::value_type, pack_size> values;
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < count) {
          partial<state> here{open.held, may_join && offset + k <= last_joined};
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
    int offset = lane_index() * pack_size;
    if constexpr (needs_regrouping<Out, pack_size> && sizeof(element_t<Out>) <= sizeof(state)) {
      for (int row_start = 0; row_start < length; row_start += warp_size * pack_size, offset += warp_size * pack_size) {
        const int count = share_of(length - offset, pack_size);
        store_regrouped(out, first + offset, results_at(offset, count, true), count, parked.folds.room_at(row_start));
      }
    } else {
      for (; offset < length && (offset <= last_joined || offset + pack_size > length);
           offset += warp_size * pack_size) {
        write_pack(offset, share_of(length - offset, pack_size), true);
      }
      for (; offset + pack_size <= length; offset += warp_size * pack_size) {
        write_pack(offset, pack_size, false);
      }
      if (offset < length) {
        write_pack(offset, length - offset, false);
      }
    }
  }
};

/// `in` is not empty. Each tile is read before it is written, so `out` may lie on the values.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_runs(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = scan_runs_kernel<Kind, In, Reducer, Out, scan_runs_tuning>;
  constexpr index_t block_row = kernel::threads * kernel::pack_size;
  const index_t rows = rows_of_warp(in.extent(), block_row, kernel::fitting / kernel::packs * kernel::packs);
  const index_t tiles = ceil_div(in.extent(), rows * block_row);
  buffer<std::uint64_t> chain_storage;
  launch(
      by.running, in.extent(), tiles,
      kernel{
          in, reducer, out, {by.running, chain_storage, 1, tiles}, static_cast<int>(rows * block_row / kernel::warps)},
      static_cast<std::size_t>(rows) * kernel::threads * kernel::parked_bytes);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
