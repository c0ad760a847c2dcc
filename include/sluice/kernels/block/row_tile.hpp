// Whole rows of a matrix, held by one block in shared memory.
#pragma once

#include <sluice/kernels/block/stash.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A tile moves to and from memory as packs, side by side whatever the length of a row. In between, each row
/// belongs to a group of `width()` threads, and each of those to a run of adjacent elements.
template <class T, class Tuning, class... Views> class row_tile {
  using packs = staged_packs<T, Tuning, Views...>;
  static constexpr int threads = Tuning::threads;
  static constexpr int pack_size = packs::size;

public:
  /// The longest row that one warp takes.
  static constexpr int warp_row = warp_size * packs::per_thread;

  /// Whether a row of `cols` elements fits, beside `other_bytes` of shared memory.
  static bool holds(index_t cols, std::size_t other_bytes) {
    const std::size_t bytes = stash<T>::bytes_for(std::min<index_t>(cols, Tuning::most_bytes));
    return bytes <= Tuning::most_bytes && cols < Tuning::most_bytes &&
           bytes + other_bytes <= simt::shared_memory_limit();
  }

  row_tile(shape extent, bool rows_adjoin, index_t most_rows = INT32_MAX)
      : all_rows_(extent.rows), cols_(static_cast<int>(extent.cols)), adjoin_(rows_adjoin), by_cols_(extent.cols),
        by_packs_(ceil_div(extent.cols, pack_size)) {
    constexpr index_t batch = index_t{threads} * packs::count;
    const index_t fitting =
        adjoin_ && cols_ % pack_size != 0 ? (batch - 1) * pack_size / cols_ : batch / by_packs_.divisor();
    tile_rows_ = static_cast<int>(std::clamp<index_t>(fitting, 1, most_rows));
    const auto wanted = std::bit_ceil(static_cast<unsigned>(ceil_div(cols_, packs::per_thread)));
    width_bits_ = std::countr_zero(std::min<unsigned>(wanted, threads));
    run_ = static_cast<int>(ceil_div(cols_, 1 << width_bits_));
    run_ += run_ % 31 == 0 ? 1 : 0; // With the stash's gaps, such runs would all start in one bank.
  }

  [[nodiscard]] index_t tiles() const { return ceil_div(all_rows_, tile_rows_); }
  [[nodiscard]] std::size_t stash_bytes() const { return stash<T>::bytes_for(index_t{tile_rows_} * cols_); }

  [[nodiscard]] SLUICE_DEVICE int width() const { return 1 << width_bits_; }
  [[nodiscard]] SLUICE_DEVICE index_t first_row() const { return simt::block_index() * tile_rows_; }

  /// Stashes `make(element)` for each element of this block's tile, row by row.
  template <class In, class Make> SLUICE_DEVICE void load(const In& in, stash<T> values, Make make) const {
    for (int first = simt::thread_index(); size() > locate(first).index; first += threads * packs::count) {
      place places[packs::count];
      decltype(in.template fetch<pack_size>(cell{}, 1)) fetched[packs::count];
      SLUICE_UNROLL
      for (int p = 0; p < packs::count; ++p) {
        places[p] = locate(first + (p * threads));
        if (places[p].count > 0) {
          fetched[p] = in.template fetch<pack_size>(places[p].at, places[p].count);
        }
      }
      SLUICE_UNROLL
      for (int p = 0; p < packs::count; ++p) {
        SLUICE_UNROLL
        for (int k = 0; k < pack_size; ++k) {
          if (k < places[p].count) {
            values.set(places[p].index + k, make(in.evaluate(fetched[p][k])));
          }
        }
      }
    }
    simt::barrier();
  }

  struct run {
    int row; ///< Within the tile.
    int col;
    int index; ///< In the stash.
    int count;
  };

  /// Every thread gets the same number of calls, some with a run of no elements.
  template <class Visit> SLUICE_DEVICE void for_each_run(Visit visit) const {
    const int col = (simt::thread_index() & (width() - 1)) * run_;
    for (int first = 0; first < rows(); first += threads >> width_bits_) {
      const int row = first + (simt::thread_index() >> width_bits_);
      visit(run{row, col, (row * cols_) + col, row < rows() ? share_of(cols_ - col, run_) : 0});
      if (width() > warp_size) {
        simt::barrier(); // The warps of a group talk through shared memory, which the next turn reuses.
      }
    }
  }

  /// Writes `value_at(index in the stash, cell within the tile)` for each element.
  template <class Out, class ValueAt> SLUICE_DEVICE void store(const Out& out, ValueAt value_at) const {
    using U = typename Out::value_type;
    simt::barrier();
    for (int p = simt::thread_index();; p += threads) {
      const auto [at, index, count] = locate(p);
      if (count == 0) {
        return;
      }
      const cell start = by_cols_.split(index);
      auto row = static_cast<int>(start.row);
      auto col = static_cast<int>(start.col);
      pack<U, pack_size> results;
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < count) {
          results.set(k, convert<U>(value_at(index + k, cell{row, col})));
          col = col + 1 == cols_ ? 0 : col + 1;
          row += col == 0 ? 1 : 0;
        }
      }
      out.store(at, results, count);
    }
  }

private:
  struct place {
    cell at;
    int index;
    int count;
  };

  [[nodiscard]] SLUICE_DEVICE int rows() const { return share_of(all_rows_ - first_row(), tile_rows_); }
  [[nodiscard]] SLUICE_DEVICE int size() const { return rows() * cols_; }

  /// Where rows adjoin, packs run across their ends, and are cut where they would be in the whole matrix.
  [[nodiscard]] SLUICE_DEVICE place locate(int p) const {
    if (adjoin_) {
      const int start = (p * pack_size) - static_cast<int>((first_row() * cols_) & (pack_size - 1));
      const int index = start < 0 ? 0 : start;
      return {{first_row(), index}, index, share_of(size() - index, start + pack_size - index)};
    }
    const cell split = by_packs_.split(p);
    const auto row = static_cast<int>(split.row);
    const int col = static_cast<int>(split.col) * pack_size;
    return {{first_row() + row, col}, (row * cols_) + col, row < rows() ? share_of(cols_ - col, pack_size) : 0};
  }

  index_t all_rows_;
  int cols_;
  bool adjoin_;
  divider by_cols_;
  divider by_packs_;
  int tile_rows_;
  int width_bits_;
  int run_;
};

/// The fold of `state_at(k)` for each k below `count`.
template <class State, class Op, class StateAt>
SLUICE_DEVICE partial<State> fold_run(int count, const Op& op, StateAt state_at) {
  partial<State> total;
  if (count > 0) {
    total.append(state_at(0), op);
    for (int k = 1; k < count; ++k) {
      total.held.set(op(*total, state_at(k)));
    }
  }
  return total;
}

} // namespace SLUICE_NAMESPACE::detail
