// A matrix cut into rectangles, one for each task.
#pragma once

#include <sluice/detail/pack.hpp>
#include <sluice/detail/shape.hpp>

#include <algorithm>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The cells from `first` up to `last`, in both directions.
struct rectangle {
  cell first;
  cell last;
};

/// Tiles are numbered row by row.
class rectangles {
public:
  rectangles(shape extent, shape tile) : extent_(extent), tile_(tile), per_row_(ceil_div(extent.cols, tile.cols)) {}

  /// Pieces of long rows, or enough short rows to be worth a task.
  static rectangles along_rows(shape extent, index_t length) {
    return {extent, {ceil_div(length, std::max<index_t>(extent.cols, 1)), length}};
  }

  [[nodiscard]] index_t per_row() const { return per_row_; }
  [[nodiscard]] index_t count() const { return ceil_div(extent_.rows, tile_.rows) * per_row_; }

  rectangle operator[](index_t number) const {
    const cell first{number / per_row_ * tile_.rows, number % per_row_ * tile_.cols};
    return {first, {std::min(first.row + tile_.rows, extent_.rows), std::min(first.col + tile_.cols, extent_.cols)}};
  }

private:
  shape extent_;
  shape tile_;
  index_t per_row_;
};

// Where memory runs down a view's columns, a thread takes a strip of its rows, with a state for each. It then reads
// adjacent memory, and the loop across the strip vectorises.

/// The most rows in a strip, so that a few arrays of their states stay in the nearest cache.
template <class State> inline constexpr index_t widest_strip = values_in<State>(8192);

/// Narrower strips give more threads some work, but below this each would waste much of what it loads.
template <class State> inline constexpr index_t narrowest_strip = values_in<State>(256);

template <class State> index_t strip_width(index_t rows, index_t strips_wanted) {
  return std::min(round_up(ceil_div(rows, strips_wanted), narrowest_strip<State>), widest_strip<State>);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
