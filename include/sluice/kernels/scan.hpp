// Scans each row of a matrix in one pass. A flat view is one row.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/block/look_back.hpp>
#include <sluice/kernels/warp/regroup.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp scans its part of a tile on its own, and parks the results in shared memory. The block then
// learns the fold of all that lies before its tile, and each warp puts that in front as it writes them out.
template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_kernel {
  using state = typename Reducer::state;
  using chain_type = look_back<state>;
  static constexpr int threads = scanning_threads<Tuning, state>;
  static constexpr int warps = threads / warp_size;
  static constexpr int pack_size = scanned_pack_size<state, In, Out>;
  static constexpr int lane_row = warp_size * pack_size;

  using parked_pack = pack<state, pack_size>;

  /// Wide states get a tile of whole, short batches, which leaves registers and room for one more block.
  static constexpr bool is_wide = sizeof(parked_pack) > 16;
  static constexpr int fitting =
      std::max<int>(1, Tuning::threads / threads * Tuning::packs * Tuning::batches * 16 / sizeof(parked_pack));
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int packs = std::min(packs_in_flight(is_wide ? Tuning::wide_packs : Tuning::packs, bytes), fitting);
  static constexpr int most_packs = fitting / packs * packs;
  static constexpr int held_states = sizeof(state) > 16 ? 5 : 3;
  static constexpr int resident_blocks = blocks_that_fit(
      is_wide ? Tuning::wide_resident_blocks : Tuning::resident_blocks, threads,
      sizeof(state) <= 8 ? packs * bytes : (packs * bytes) + sizeof(parked_pack) + (held_states * sizeof(state)));
  using stream = warp_stream<pack_size, packs>;

  /// The parked packs follow it.
  struct alignas(64) shared {
    partial<state> warp_totals[warps];
    typename chain_type::shared chain;
  };

  In in;
  Reducer reducer;
  Out out;
  chain_type chain;
  divider by_tiles;
  int warp_share;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto [row, tile] = by_tiles.split(chain.take_ticket(memory.chain));
    const cell first{row, ((tile * warps) + warp_index()) * warp_share};
    const int length = share_of(in.extent().cols - first.col, warp_share);
    const stash<state> parked(reinterpret_cast<slot<state>*>(&memory + 1) + (warp_index() * warp_share));

    partial<state> of_warp;
    stream::read(in, first, length, [&](int /*p*/, const auto& fetched, int offset, int count) {
      parked.set_own_pack(offset, scan_packs(fetched, first.col + offset, count, of_warp));
    });
    if (lane_index() == 0) {
      memory.warp_totals[warp_index()] = of_warp;
    }
    simt::barrier();

    partial<state> before_warp;
    partial<state> of_tile;
    SLUICE_UNROLL
    for (int w = 0; w < warps; ++w) {
      if (w == warp_index()) {
        before_warp = of_tile;
      }
      of_tile.append(memory.warp_totals[w], reducer);
    }
    partial<state> before = chain.fold_before(memory.chain, row, static_cast<int>(tile), *of_tile, reducer);
    before.append(before_warp, reducer);

    const auto results_at = [&](int offset, int count) {
      return results_of(parked.template own_pack_at<pack_size>(offset), offset, count, before);
    };
    int offset = lane_index() * pack_size;
    if constexpr (needs_regrouping<Out, pack_size> && sizeof(element_t<Out>) <= sizeof(state)) {
      for (int row_start = 0; row_start < length; row_start += lane_row, offset += lane_row) {
        const int count = share_of(length - offset, pack_size);
        store_regrouped(out, first + offset, results_at(offset, count), count, parked.room_at(row_start));
      }
    } else {
      for (; offset + pack_size <= length; offset += lane_row) {
        out.store(first + offset, results_at(offset, pack_size), pack_size);
      }
      if (offset < length) {
        out.store(first + offset, results_at(offset, length - offset), length - offset);
      }
    }
  }

  /// Scans every lane's pack onto `total`. In an exclusive scan, the warp's very first state is left unset.
  template <class Fetched>
  SLUICE_DEVICE parked_pack scan_packs(const Fetched& fetched, index_t col, int count, partial<state>& total) const {
    slot<state> own[pack_size];
    partial<state> mine;
    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (k < count) {
        mine.append(reducer.lift(in.evaluate(fetched[k]), col + k), reducer);
        own[k] = mine.held;
      }
    }
    const partial<state> lanes = warp_scan(mine, reducer);
    partial<state> before = total;
    before.append(warp_before(lanes), reducer);
    total.append(warp_total(lanes), reducer);

    parked_pack scanned;
    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (k < count) {
        partial<state> here = before;
        if (const int last = Kind == scan_kind::inclusive ? k : k - 1; last >= 0) {
          here.append(own[last].value, reducer);
        }
        if (here.any) {
          scanned.set(k, *here);
        }
      }
    }
    return scanned;
  }

  SLUICE_DEVICE auto results_of(parked_pack scanned, int offset, int count, const partial<state>& before) const {
    using U = typename Out::value_type;
    pack<U, pack_size> results;
    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (k < count) {
        partial<state> here = before;
        if (Kind == scan_kind::inclusive || k > 0 || offset > 0) {
          here.append(scanned[k], reducer);
        }
        results.set(k, convert<U>(here.any ? reducer.finish(*here, 0) : reducer.empty()));
      }
    }
    return results;
  }
};

/// `in` is not empty, and `out` has its shape. Each tile is read before it is written, so they may be the same.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = scan_kernel<Kind, In, Reducer, Out, single_pass_tuning>;
  const auto [rows, cols] = in.extent();
  constexpr index_t block_row = kernel::lane_row * kernel::warps;
  // A small input is spread over as many tiles as one look-back can see.
  const index_t most_packs =
      std::min<index_t>(ceil_div(rows * cols, block_row * look_back_tuning::window), kernel::most_packs);
  const index_t packs = ceil_div(ceil_div(cols, ceil_div(cols, block_row * most_packs)), block_row);
  const index_t tiles = ceil_div(cols, packs * block_row);
  buffer<std::uint64_t> chain_storage;
  const typename kernel::chain_type chain(by.running, chain_storage, rows, tiles);
  launch(by.running, rows * cols, rows * tiles,
         kernel{in, reducer, out, chain, divider(tiles), static_cast<int>(packs * kernel::lane_row)},
         static_cast<std::size_t>(packs) * kernel::threads * sizeof(typename kernel::parked_pack));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
