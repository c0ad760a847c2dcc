// Reduces each column of a matrix, reading along its rows.
#pragma once

#include <sluice/kernels/block/piece_results.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// A block takes a strip of `across` packs of columns, and one piece of its rows. Each thread folds one pack of
// columns over some of those rows, and the `down` threads that share a pack then fold their results together.
template <int N, class In, class Reducer, class Out, class Tuning> struct reduce_cols_kernel : Tuning {
  using near_type = nearby<Reducer>;
  using state = typename near_type::state;
  static constexpr int pack_size = N;
  static constexpr int threads = Tuning::threads / (sizeof(state) * N > 32 ? 2 : 1);
  static constexpr int held_bytes = std::max(4, pack_bytes<In, N>) + (In::traits.tees ? 4 : 0);
  static constexpr int batch = std::clamp(Tuning::packs * 16 / held_bytes, 1, Tuning::packs * 4);
  /// The tuning is for a word with a state of up to 16 bytes.
  static constexpr int resident_blocks =
      sizeof(state) * N <= 16 && !In::traits.hides_loads && !In::traits.tees && pack_bytes<In, N> <= 8
          ? Tuning::resident_blocks
          : blocks_that_fit(4, threads, (batch * held_bytes) + (3 * N * sizeof(state)));

  struct shared {
    partial<state> totals[pack_size][threads];
  };

  In in;
  Reducer reducer;
  piece_results<typename Reducer::state, Out> results;
  divider by_strips;
  int across;
  int down;
  int rows_per_thread;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto [piece, strip] = by_strips.split(simt::block_index());
    const int y = simt::thread_index() / across;
    const index_t col = ((strip * across) + (simt::thread_index() % across)) * pack_size;
    const bool is_mine = y < down && col < in.extent().cols;
    const index_t top = piece * down * rows_per_thread;
    const near_type near(reducer, top);

    partial<state> totals[pack_size];
    if (is_mine) {
      fold_my_rows(near, {top, col}, y, totals);
    }
    fold_down(memory, near, y, totals);

    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (y == 0 && is_mine) {
        results.write(reducer, col + k, (piece * in.extent().cols) + col + k, near.placed(*totals[k]));
      }
    }
  }

  /// Where order does not matter the threads take rows by turns, so that a narrow matrix is read side by side.
  SLUICE_DEVICE void fold_my_rows(const near_type& near, cell top, int y, partial<state>* totals) const {
    const int step = any_order<Reducer> ? down : 1;
    const int first = any_order<Reducer> ? y : y * rows_per_thread;
    const int end = share_of(in.extent().rows - top.row, first + (step * rows_per_thread));
    int row = first;
    const auto fold_batches = [&](auto rows) {
      for (; row + ((rows - 1) * step) < end; row += rows * step) {
        fold_batch<decltype(rows)::value>(near, top, row, step, totals);
      }
    };
    in_batches<batch>(fold_batches);
  }

  template <int Rows>
  SLUICE_DEVICE void fold_batch(const near_type& near, cell top, int row, int step, partial<state>* totals) const {
    fetched_from<In, pack_size> fetched[Rows];
    SLUICE_UNROLL
    for (int p = 0; p < Rows; ++p) {
      fetched[p] = in.template fetch<pack_size>(cell{top.row + row + (p * index_t{step}), top.col}, pack_size);
    }
    SLUICE_UNROLL
    for (int p = 0; p < Rows; ++p) {
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        totals[k].append(near.lift(in.evaluate(fetched[p][k]), row + (p * step)), near);
      }
    }
  }

  /// A tree, whose root is the thread with a `y` of 0.
  SLUICE_DEVICE void fold_down(shared& memory, const near_type& near, int y, partial<state>* totals) const {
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
          totals[k].append(memory.totals[k][simt::thread_index() + (distance * across)], merging<near_type>{near});
        }
      }
    }
  }
};

template <int N, class In, class Reducer, class Out>
void reduce_cols_by(const call& running, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = reduce_cols_kernel<N, In, Reducer, Out, columns_tuning>;
  const auto [rows, cols] = in.extent();
  const index_t packs = ceil_div(cols, kernel::pack_size);
  const index_t even_share = rows * packs / (kernel::threads * kernel::least_blocks);
  // A tee would write a part of a sector at each side of a narrow strip, so its strips are as wide as a block.
  constexpr int groups = In::traits.tees ? 1 : kernel::groups;
  constexpr int most_rows = kernel::most_rows * (In::traits.tees ? 4 : 1);
  const auto per_thread =
      static_cast<int>(std::clamp<index_t>(round_up(even_share, kernel::least_rows), kernel::least_rows, most_rows));
  const index_t most_across = kernel::threads / std::min<index_t>(ceil_div(rows, per_thread), groups);
  const index_t strips = ceil_div(packs, most_across);
  const auto across = static_cast<int>(ceil_div(packs, strips));
  const int down = kernel::threads / across;
  const index_t pieces = ceil_div(rows, index_t{down} * per_thread);
  const auto states = buffer<typename Reducer::state>::scratch(running, pieces > 1 ? pieces * cols : 0);
  launch(running, rows * cols, pieces * strips,
         kernel{{}, in, reducer, {out, pieces, states.data()}, divider(strips), across, down, per_thread});
  if (pieces > 1) {
    reduce_cols_by<1>(running, reshape(memory_view(states.view()), {pieces, cols}), resume(reducer), out);
  }
}

/// Writes the result of column j of a view that is not empty to `out[j]`. A thread takes a word of small elements if
/// rows are whole words, so that a warp's loads lie side by side whatever the length of a row.
template <class In, class Reducer, class Out>
void reduce_cols(const call& running, const In& in, const Reducer& reducer, const Out& out) {
  constexpr int in_word = std::min({std::max(In::traits.pack_size / 4, 1), values_in<typename Reducer::state>(64)});
  if (in.extent().cols % in_word == 0) {
    reduce_cols_by<in_word>(running, in, reducer, out);
  } else {
    reduce_cols_by<1>(running, in, reducer, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
