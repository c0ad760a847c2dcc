// Reduces each row of a matrix. Short rows go through shared memory, and long ones to warps.
#pragma once

#include <sluice/detail/views/steps.hpp>
#include <sluice/kernels/block/row_tile.hpp>
#include <sluice/kernels/reduce_cols.hpp>
#include <sluice/kernels/warp/fold.hpp>
#include <sluice/views/transpose.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Reducer, class Out, class Tuning> struct short_rows_kernel : Tuning {
  using state = typename nearby<Reducer>::state;
  using tile_type = row_tile<Tuning, In>;
  static constexpr int resident_blocks = staged_blocks<Tuning, element_t<In>, state>;
  struct alignas(64) shared {};

  /// A longer row gives a warp a full batch of loads of its own.
  static constexpr int short_row = warp_fold<In, Reducer, long_rows_tuning::packs>::batch;

  In in;
  Reducer reducer;
  Out out;
  tile_type tile;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto elements = tile.load(in, &memory + 1);
    tile.for_each_run([&](const typename tile_type::run& mine) {
      const nearby<Reducer> near(reducer, 0);
      partial<state> total =
          fold_run<state>(mine.count, near, [&](int k) { return near.lift(elements[mine.index + k], mine.col + k); });
      if (tile.width() > 1) {
        total = warp_reduce(total, near, tile.width());
      }
      if (mine.col == 0 && mine.count > 0) {
        store_one(out, tile.first_row() + mine.row, reducer.finish(near.placed(*total), 0));
      }
    });
  }
};

/// Returns false, having done nothing, if the rows are too long.
template <class Out, class In, class Reducer>
bool try_short_rows(const call& running, const Out& out, const In& in, const Reducer& reducer) {
  using kernel = short_rows_kernel<In, Reducer, Out, staged_tuning>;
  if (in.extent().cols > std::min<index_t>(kernel::tile_type::longest_run * warp_size, kernel::short_row)) {
    return false;
  }
  const typename kernel::tile_type tile(in.extent(), in.rows_adjoin());
  launch(running, count_of(in.extent()), tile.tiles(), kernel{{}, in, reducer, out, tile}, tile.stash_bytes());
  return true;
}

/// Each warp folds one piece of a row.
template <class In, class Reducer, class Out, class Tuning> struct long_rows_kernel : Tuning {
  using fold = warp_fold<In, Reducer, Tuning::packs>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int resident_blocks = blocks_that_fit(Tuning::resident_blocks, Tuning::threads, fold::held_bytes);
  struct shared {};

  In in;
  Reducer reducer;
  piece_results<typename Reducer::state, Out> results;
  divider by_pieces;
  index_t piece_length;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const index_t number = (simt::block_index() * warps) + warp_index();
    const cell piece = by_pieces.split(number);
    if (piece.row >= in.extent().rows) {
      return;
    }
    const index_t col = piece.col * piece_length;
    const index_t left = in.extent().cols - col;
    const auto total = fold::run(in, reducer, cell{piece.row, col}, col, left < piece_length ? left : piece_length);
    if (lane_index() == 0) {
      results.write(reducer, piece.row, number, *total);
    }
  }
};

template <class In, class Reducer, class Out>
void reduce_long_rows(const call& running, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = long_rows_kernel<In, Reducer, Out, long_rows_tuning>;
  const auto [rows, cols] = in.extent();
  constexpr index_t batch = kernel::fold::batch;
  const index_t length = round_up(ceil_div(cols, ceil_div(cols, batch * kernel::batches)), batch);
  const index_t pieces = ceil_div(cols, length);
  const auto states = buffer<typename Reducer::state>::scratch(running, pieces > 1 ? rows * pieces : 0);
  launch(running, rows * cols, ceil_div(rows * pieces, kernel::warps),
         kernel{{}, in, reducer, {out, pieces, states.data()}, divider(pieces), length});
  if (pieces > 1) {
    reduce_long_rows(running, reshape(memory_view(states.view()), {rows, pieces}), resume(reducer), out);
  }
}

/// Writes the result of row i of a view that is not empty to `out[i]`.
template <class In, class Reducer, class Out>
void run_reduce_rows(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  if constexpr (In::traits.column_major) {
    reduce_cols(by.running, transposed(in), reducer, out);
  } else {
    if (with_small_elements(in, reducer,
                            [&](const auto&... plan) { return try_short_rows(by.running, out, plan...); })) {
      return;
    }
    reduce_long_rows(by.running, in, reducer, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
