// Reduces each column of a matrix, reading along its rows.
#pragma once

#include <sluice/kernels/block/piece_results.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// A block takes a strip of `across` packs of columns, and one piece of its rows. Each thread folds one pack of
// columns over some of those rows, and the `down` threads that share a pack then fold their results together.
template <class In, class Reducer, class Out, class Tuning> struct reduce_cols_kernel : Tuning {
  using state = typename Reducer::state;
  static constexpr int pack_size = std::min(In::traits.pack_size, values_in<state>(64));

  struct shared {
    partial<state> totals[pack_size][Tuning::threads];
  };

  In in;
  Reducer reducer;
  piece_results<state, Out> results;
  divider by_strips;
  int across;
  int down;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto [piece, strip] = by_strips.split(simt::block_index());
    const int y = simt::thread_index() / across;
    const index_t col = ((strip * across) + (simt::thread_index() % across)) * pack_size;
    const int count = y < down ? share_of(in.extent().cols - col, pack_size) : 0;

    partial<state> totals[pack_size];
    if (count > 0) {
      fold_my_rows(piece * down * Tuning::rows_per_thread, y, col, count, totals);
    }
    fold_down(memory, y, totals);

    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (y == 0 && k < count) {
        results.write(reducer, col + k, (piece * in.extent().cols) + col + k, *totals[k]);
      }
    }
  }

  /// Where order does not matter the threads take rows by turns, so that a narrow matrix is read side by side.
  SLUICE_DEVICE void fold_my_rows(index_t top, int y, index_t col, int count, partial<state>* totals) const {
    const int step = any_order<Reducer> ? down : 1;
    const int first = any_order<Reducer> ? y : y * Tuning::rows_per_thread;
    const int end = share_of(in.extent().rows - top, first + (step * Tuning::rows_per_thread));
    for (int row = first; row < end; row += step * Tuning::packs) {
      decltype(in.template fetch<pack_size>(cell{}, 1)) fetched[Tuning::packs];
      SLUICE_UNROLL
      for (int p = 0; p < Tuning::packs; ++p) {
        if (row + (p * step) < end) {
          fetched[p] = in.template fetch<pack_size>(cell{top + row + (p * step), col}, count);
        }
      }
      SLUICE_UNROLL
      for (int p = 0; p < Tuning::packs; ++p) {
        SLUICE_UNROLL
        for (int k = 0; k < pack_size; ++k) {
          if (row + (p * step) < end && k < count) {
            totals[k].append(reducer.lift(in.evaluate(fetched[p][k]), top + row + (p * step)), reducer);
          }
        }
      }
    }
  }

  /// A tree, whose root is the thread with a `y` of 0.
  SLUICE_DEVICE void fold_down(shared& memory, int y, partial<state>* totals) const {
    for (int distance = 1; distance < down; distance *= 2) {
      const int in_pair = y & ((2 * distance) - 1);
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (in_pair == distance) {
          memory.totals[k][simt::thread_index()] = totals[k];
        }
      }
      simt::barrier();
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (in_pair == 0 && y + distance < down) {
          totals[k].append(memory.totals[k][simt::thread_index() + (distance * across)], merging<Reducer>{reducer});
        }
      }
    }
  }
};

/// Writes the result of column j of a view that is not empty to `out[j]`.
template <class In, class Reducer, class Out>
void reduce_cols(const call& running, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = reduce_cols_kernel<In, Reducer, Out, columns_tuning>;
  const auto [rows, cols] = in.extent();
  const index_t packs = ceil_div(cols, kernel::pack_size);
  const index_t most_across =
      kernel::threads / std::min<index_t>(ceil_div(rows, kernel::rows_per_thread), kernel::groups);
  const index_t strips = ceil_div(packs, most_across);
  const auto across = static_cast<int>(ceil_div(packs, strips));
  const int down = kernel::threads / across;
  const index_t pieces = ceil_div(rows, down * kernel::rows_per_thread);
  const auto states = buffer<typename Reducer::state>::scratch(running, pieces > 1 ? pieces * cols : 0);
  launch(running, rows * cols, pieces * strips,
         kernel{{}, in, reducer, {out, pieces, states.data()}, divider(strips), across, down});
  if (pieces > 1) {
    reduce_cols(running, reshape(memory_view(states.view()), {pieces, cols}), resume(reducer), out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
