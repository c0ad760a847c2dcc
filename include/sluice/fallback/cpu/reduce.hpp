// Reduces a view, or each of its rows, on the CPU.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/fallback/cpu/carry.hpp>
#include <sluice/fallback/cpu/fold_row.hpp>
#include <sluice/fallback/cpu/rectangles.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// How much of a row one task folds.
inline constexpr index_t fold_piece = 16 * fold_block;

/// An integer is the same in any grouping, and a vectorised loop is slow to start and to end.
template <class State> inline constexpr index_t block_for = std::integral<State> ? fold_piece : fold_block;

/// Where the fold of a piece goes: to `out` if it is all of its row, and otherwise to a shorter row of states.
template <class Reducer, class Out> struct fold_places {
  using state = typename Reducer::state;

  Reducer reducer;
  Out out;
  state* states;
  index_t per_row;

  void put(cell piece, const state& total) const {
    if (per_row == 1) {
      assign(out.element(piece.row), reducer.finish(total, 0));
    } else {
      ::new (static_cast<void*>(states + (piece.row * per_row) + (piece.col / fold_piece))) state(total);
    }
  }
};

template <class In, class Reducer, class Out> struct fold_along_task {
  using state = typename Reducer::state;
  static constexpr index_t block = block_for<state>;

  row_folder<In, Reducer> fold;
  fold_places<Reducer, Out> results;
  rectangles tiles;

  void operator()(index_t task) const {
    const auto [first, last] = tiles[task];
    if (searches<Reducer> || last.col - first.col <= block) {
      for (cell at = first; at.row < last.row; ++at.row) {
        results.put(at, fold(at, last.col));
      }
      return;
    }
    for (cell at = first; at.row < last.row; ++at.row) {
      state_array<state, 1> total;
      for (index_t col = first.col; col < last.col; col += block) {
        const state& part = fold({at.row, col}, std::min(col + block, last.col));
        total.set(0, col == first.col ? part : results.reducer(total[0], part));
      }
      results.put(at, total[0]);
    }
  }
};

/// The same folds, for a strip of rows at a time.
template <class In, class Reducer, class Out> struct fold_across_task {
  using state = typename Reducer::state;
  using states = state_array<state, widest_strip<state>>;
  static constexpr index_t block = block_for<state>;

  In in;
  fold_places<Reducer, Out> results;
  rectangles tiles;

  void operator()(index_t task) const {
    const auto [first, last] = tiles[task];
    const index_t width = last.row - first.row;
    states parts;
    states totals;
    for (index_t col = first.col; col < last.col; col += block) {
      fold({first.row, col}, width, std::min(col + block, last.col), parts);
      for (index_t k = 0; k < width; ++k) {
        totals.set(k, col == first.col ? parts[k] : results.reducer(totals[k], parts[k]));
      }
    }
    for (index_t k = 0; k < width; ++k) {
      results.put({first.row + k, first.col}, totals[k]);
    }
  }

  void fold(cell first, index_t width, index_t last, states& parts) const {
    const Reducer& reducer = results.reducer;
    for (index_t k = 0; k < width; ++k) {
      parts.set(k, reducer.lift(read(in, cell{first.row + k, first.col}), first.col));
    }
    constexpr int at_once = 4; // Each visit to a state is a load and a store.
    index_t col = first.col + 1;
    for (; col + at_once <= last; col += at_once) {
      add<at_once>({first.row, col}, width, parts);
    }
    for (; col < last; ++col) {
      add<1>({first.row, col}, width, parts);
    }
  }

  template <int Cols> void add(cell first, index_t width, states& parts) const {
    const Reducer& reducer = results.reducer;
    for (index_t k = 0; k < width; ++k) {
      state part = parts[k];
      for (index_t col = first.col; col < first.col + Cols; ++col) {
        replace<state>(part, reducer(part, reducer.lift(read(in, cell{first.row + k, col}), col)));
      }
      parts.set(k, part);
    }
  }
};

/// Returns the states that are left to fold, if the rows are longer than a piece.
template <class In, class Reducer, class Out>
buffer<typename Reducer::state> fold_once(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  using state = typename Reducer::state;
  const shape extent = in.extent();
  // A search that has a whole row to itself can skip most of it.
  const bool whole_rows =
      searches<Reducer> && !In::traits.column_major && extent.rows >= 4 * by.running.multiprocessors();
  const index_t piece = whole_rows ? std::max(extent.cols, fold_piece) : fold_piece;
  const index_t per_row = ceil_div(extent.cols, piece);
  auto states = buffer<state>::scratch(by.running, per_row == 1 ? 0 : extent.rows * per_row);
  const fold_places<Reducer, Out> results{reducer, out, states.data(), per_row};
  if constexpr (In::traits.column_major) {
    const index_t width = strip_width<state>(extent.rows, ceil_div(by.running.multiprocessors(), per_row));
    const rectangles tiles(extent, {width, fold_piece});
    parallel_for(by, tiles.count(), fold_across_task<remembering_t<In>, Reducer, Out>{remembering(in), results, tiles});
  } else {
    const rectangles tiles = rectangles::along_rows(extent, piece);
    parallel_for(by, tiles.count(), fold_along_task<In, Reducer, Out>{{in, reducer}, results, tiles});
  }
  return states;
}

/// Folds pieces of each row into shorter rows of states, until one piece is left.
template <class In, class Reducer, class Out>
void run_reduce_rows(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  trace(by.running, count_of(in.extent()), by.reason);
  const index_t rows = in.extent().rows;
  for (auto states = fold_once(by, in, reducer, out); states.size() > 0;) {
    const memory_view left(states.view());
    states = fold_once(by, reshape(left, {rows, left.extent() / rows}), resumed<Reducer>{reducer}, out);
  }
}

template <class In, class Reducer, class Out>
void run_reduce(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  run_reduce_rows(by, in_one_row(in), reducer, out);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
