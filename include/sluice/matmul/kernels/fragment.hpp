// The part of a tile that one thread holds in registers. Every kernel describes its own in these terms, so
// that one store and one row fold serve them all.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

/// How many rows and columns of a result lie at or beyond some cell, as far as one tile can reach.
struct room {
  SLUICE_DEVICE room(shape extent, cell from)
      : rows(share_of(extent.rows - from.row, 1 << 20)), cols(share_of(extent.cols - from.col, 1 << 20)) {}

  int rows;
  int cols;
};

/// A row of the tile is shared by `lanes` lanes of one warp, which take turns to hold `run` adjacent columns.
struct fragment_shape {
  int rows;
  int row_step; ///< From one of the thread's rows to the next.
  int cols;
  int run;
  int lanes;
  int lane_step; ///< From one of those lanes to the next.
};

/// What the tensor cores give a warp for each 16 rows: lane 4g + t holds rows g and g + 8, columns 2t and 2t + 1 of
/// every 8.
constexpr fragment_shape tensor_shape(int warp_rows, int tile_cols) {
  return {warp_rows / 8, 8, tile_cols / 4, 2, 4, 1};
}

template <class T, fragment_shape Shape> struct fragment {
  using value_type = T;
  static constexpr int rows = Shape.rows;
  static constexpr int row_step = Shape.row_step;
  static constexpr int cols = Shape.cols;
  static constexpr int run = Shape.run;
  static constexpr int lanes = Shape.lanes;
  static constexpr int lane_step = Shape.lane_step;
  static constexpr int tile_cols = cols * lanes;

  /// In the order of the tensor cores' registers.
  slot<T> held[rows * cols];

  fragment() = default;
  SLUICE_DEVICE explicit fragment(const T& everywhere) {
    SLUICE_UNROLL
    for (int i = 0; i < rows * cols; ++i) {
      held[i].set(everywhere);
    }
  }

  SLUICE_DEVICE T& operator()(int r, int c) { return held[place(r, c)].value; }
  SLUICE_DEVICE const T& operator()(int r, int c) const { return held[place(r, c)].value; }

  /// This lane's turn among those that share its rows, and which of the warp's groups of such lanes it is in.
  SLUICE_DEVICE static int turn() { return (lane_index() / lane_step) % lanes; }
  SLUICE_DEVICE static int group() { return lane_step == 1 ? lane_index() / lanes : lane_index() % lane_step; }

  /// How far the thread's column `c` lies from its first.
  SLUICE_DEVICE static constexpr int col_offset(int c) { return ((c / run) * run * lanes) + (c % run); }

  SLUICE_DEVICE static cell cell_of(cell first, int r, int c) {
    return {first.row + (r * row_step), first.col + col_offset(c)};
  }

  SLUICE_DEVICE static bool is_real(room left, int r, int c) {
    return r * row_step < left.rows && col_offset(c) < left.cols;
  }
  SLUICE_DEVICE static bool all_real(room left) { return is_real(left, rows - 1, cols - 1); }

  /// For a tile at an edge: calls `visit(r, c, sums)` for each run that starts within `reach` columns. The sums go
  /// through local memory, so that the loop need not be unrolled and users' code is compiled into it only once.
  template <class Visit> SLUICE_DEVICE void visit_edge(int reach, Visit visit) const {
    slot<T> spilled[rows * cols];
    SLUICE_UNROLL
    for (int i = 0; i < rows * cols; ++i) {
      if (col_offset(i / (rows * run) * run) < reach) {
        spilled[i] = held[i];
      }
    }
    SLUICE_DO_NOT_UNROLL
    for (int c = 0; c < cols && col_offset(c) < reach; c += run) {
      SLUICE_DO_NOT_UNROLL
      for (int r = 0; r < rows; ++r) {
        visit(r, c, spilled + place(r, c));
      }
    }
  }

private:
  SLUICE_DEVICE static constexpr int place(int r, int c) { return ((((c / run) * rows) + r) * run) + (c % run); }
};

} // namespace SLUICE_NAMESPACE::detail
