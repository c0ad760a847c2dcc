// Reduces each row and then maps its elements with the result, reading them again while they are still in the cache.
#pragma once

#include <sluice/kernels/block/node.hpp>
#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/warp/fold.hpp>
#include <sluice/kernels/warp/regroup.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Rows are cut into pieces. A block folds one, publishes that, and maps the piece that is `lag` before it. By then
// the blocks with the other pieces of that row have started, so it never waits for one that has no place to run.
template <class In, class Reducer, class LastSteps, class F, class Out, class Tuning>
struct reduce_then_long_kernel : Tuning {
  using state = typename Reducer::state;
  using fold = warp_fold<In, Reducer, Tuning::packs>;
  using block_fold = block_scan<state, Tuning::threads>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int pack_size = common_pack_size<In, Out>;
  static constexpr int packs = pack_bytes<In, pack_size> <= 16
                                   ? Tuning::packs
                                   : std::min(2, packs_in_flight(Tuning::packs, pack_bytes<In, pack_size>));
  static constexpr int resident_blocks = blocks_that_fit(Tuning::resident_blocks, Tuning::threads, fold::held_bytes);

  struct shared {
    partial<state> of_warp[warps];
    typename block_fold::shared of_pieces;
    regrouping_room<Out, pack_size, Tuning::threads> room;
    unsigned ticket;
  };

  In in;
  Reducer reducer;
  LastSteps last_steps;
  mutable F f;
  Out out;
  pack_walk<pack_size, shape> walk;
  node_list<state> nodes;
  divider by_pieces;
  index_t lag; ///< 0 if a row is one piece.
  int warp_share;
  read_ahead ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t ticket = nodes.take_ticket(memory.ticket);
    partial<state> total;
    if (const cell piece = by_pieces.split(ticket); piece.row < in.extent().rows) {
      total = fold_piece(memory, piece);
      if (lag > 0 && simt::thread_index() == 0) {
        nodes[ticket].publish(*total);
      }
    }
    if (ticket < lag) {
      return;
    }
    const cell piece = by_pieces.split(ticket - lag);
    if (lag > 0) {
      partial<state> seen;
      if (simt::thread_index() < by_pieces.divisor()) {
        seen = {nodes[ticket - lag - piece.col + simt::thread_index()].wait(), true};
      }
      simt::warp_barrier();
      total = block_fold(memory.of_pieces, seen, merging<Reducer>{reducer}).total;
    }
    map_piece(memory, piece,
              last_steps(piece.row, reducer.finish(*total, 0), piece.col == 0 && simt::thread_index() == 0));
  }

  SLUICE_DEVICE partial<state> fold_piece(shared& memory, cell piece) const {
    const index_t col = ((piece.col * warps) + warp_index()) * warp_share;
    const auto mine = fold::run(in, reducer, cell{piece.row, col}, col, share_of(in.extent().cols - col, warp_share));
    if (lane_index() == 0) {
      memory.of_warp[warp_index()] = mine;
    }
    simt::barrier();
    partial<state> total;
    SLUICE_UNROLL
    for (const partial<state>& part : memory.of_warp) {
      total.append(part, reducer);
    }
    return total;
  }

  /// Its packs are cut to suit `out`, so it is not quite the piece that was folded.
  template <class Total> SLUICE_DEVICE void map_piece(shared& memory, cell piece, const Total& total) const {
    using U = typename Out::value_type;
    const int in_piece = warps * warp_share / pack_size;
    const index_t first = piece.col * in_piece;
    const int count = piece.col + 1 < by_pieces.divisor() ? in_piece : static_cast<int>(walk.packs_in_row() - first);
    for (int done = simt::thread_index(); done - lane_index() < count; done += packs * Tuning::threads) {
      pack_place<cell> places[packs];
      fetched_from<In, pack_size> fetched[packs];
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        places[p] = walk.locate(cell{piece.row, first + done + (p * Tuning::threads)});
        places[p].count = done + (p * Tuning::threads) < count ? places[p].count : 0;
        if (places[p].count > 0) {
          fetched[p] = in.template fetch<pack_size>(places[p].at, places[p].count);
        }
      }
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        const auto mapped = [&](int held) {
          pack<U, pack_size> results;
          SLUICE_UNROLL
          for (int k = 0; k < pack_size; ++k) {
            if (k < held) {
              results.set(k, convert<U>(f(in.evaluate(fetched[p][k]), total)));
            }
          }
          return results;
        };
        if constexpr (needs_regrouping<Out, pack_size>) {
          store_regrouped(out, places[p].at, mapped(places[p].count), places[p].count,
                          memory.room.of_warp[warp_index()]);
        } else if (places[p].count == pack_size) {
          out.store(places[p].at, mapped(pack_size), pack_size);
        } else if (places[p].count > 0) {
          out.store(places[p].at, mapped(places[p].count), places[p].count);
        }
      }
    }
  }
};

/// `in` is not empty, and `out` has its shape. Returns false, having done nothing, if the rows are too long.
template <class In, class Reducer, class LastSteps, class F, class Out>
bool try_reduce_then_long(by_kernels by, const In& in, const Reducer& reducer, const LastSteps& last_steps, const F& f,
                          const Out& out) {
  using kernel = reduce_then_long_kernel<In, Reducer, LastSteps, F, Out, reduce_then_tuning>;
  const auto [rows, cols] = in.extent();
  constexpr index_t unit = warp_size * In::traits.pack_size;
  constexpr index_t longest = round_up(ceil_div(kernel::piece_bytes, kernel::warps * In::traits.bytes), unit);
  const index_t warp_share = round_up(ceil_div(cols, ceil_div(cols, longest * kernel::warps) * kernel::warps), unit);
  const index_t pieces = ceil_div(cols, warp_share * kernel::warps);
  if (pieces > kernel::threads) {
    return false;
  }
  const index_t lag = pieces == 1 ? 0 : pieces + std::min<index_t>(kernel::slack, (rows - 1) * pieces);

  region written;
  out.touches([&](const region& touched) { written = touched; });
  buffer<std::uint64_t> storage;
  using nodes = node_list<typename Reducer::state>;
  launch(by.running, rows * cols, (rows * pieces) + lag,
         kernel{{},
                in,
                reducer,
                last_steps,
                f,
                out,
                {in.extent(), false, written},
                pieces == 1 ? nodes() : nodes(by.running, storage, rows * pieces),
                divider(pieces),
                lag,
                static_cast<int>(warp_share),
                {in, rows * pieces}});
  return true;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
