// Where tiles are too few to occupy the GPU, or to fill its last round, their depth is split among the workers.
#pragma once

#include <sluice/core/matmul_schedule.hpp>
#include <sluice/kernels/matmul/fragment.hpp>
#include <sluice/kernels/matmul/tuning.hpp>

namespace SLUICE_NAMESPACE::detail {

/// How to cut a product for one tiling, and about how many clock cycles it then takes.
struct product_plan {
  cuts cut;
  index_t clocks;
};

inline index_t extra_pass_clocks(index_t bytes) {
  return split_tuning::launch_clocks + (bytes / split_tuning::bytes_per_clock);
}

/// Keeps whole the columns of tiles that fit in full rounds, and splits the others if that should save time.
inline product_plan plan_splits(shape extent, index_t batches, index_t depth, index_t sum_bytes, tiling tile,
                                index_t step_clocks) {
  using costs = split_tuning;
  const index_t per_col = batches * ceil_div(extent.rows, tile.rows);
  const index_t tiles = per_col * ceil_div(extent.cols, tile.cols);
  const index_t steps = ceil_div(depth, tile.depth);
  const auto item_clocks = [&](index_t splits) {
    return (ceil_div(steps, splits) * step_clocks) + (tile.cols * costs::clocks_per_tile_col);
  };
  product_plan best{{}, ceil_div(tiles, tile.workers) * item_clocks(1)};

  const index_t whole_cols = tiles / tile.workers * tile.workers / per_col * tile.cols / widest_tile * widest_tile;
  if (whole_cols >= extent.cols) {
    return best;
  }
  const index_t whole = per_col * (whole_cols / tile.cols);
  const index_t whole_rounds = ceil_div(whole, tile.workers);
  const index_t idle = ((whole_rounds + 1) * tile.workers) - whole;
  const index_t bytes_each = batches * extent.rows * (extent.cols - whole_cols) * sum_bytes;
  for (index_t splits = std::min(idle / (tiles - whole), steps / costs::fewest_steps); splits > 1; splits /= 2) {
    const index_t clocks =
        (whole_rounds * item_clocks(1)) + item_clocks(splits) + extra_pass_clocks(splits * bytes_each);
    if (clocks < best.clocks) {
      best = {{.splits = splits, .first_split_col = whole_cols}, clocks};
    }
  }
  return best;
}

/// The sums of each split, as `[split][row][col - first_col]`. Rows are padded to whole runs.
template <class Acc> struct split_sums {
  Acc* data;
  index_t splits;
  index_t rows;
  index_t first_col;
  index_t stride;

  [[nodiscard]] SLUICE_DEVICE Acc* address(index_t split, cell at) const {
    return data + (((split * rows) + at.row) * stride) + (at.col - first_col);
  }

  template <class Fragment> SLUICE_DEVICE void store(const Fragment& sums, index_t split, cell first, room left) const {
    struct alignas(std::max<int>(alignof(Acc), widest_access(sizeof(Acc) * Fragment::run))) whole_run {
      slot<Acc> at[Fragment::run];
    };
    SLUICE_UNROLL
    for (int r = 0; r < Fragment::rows; ++r) {
      const int cols = r * Fragment::row_step < left.rows ? left.cols : 0;
      Acc* row = address(split, Fragment::cell_of(first, r, 0));
      SLUICE_UNROLL
      for (int c = 0; c < Fragment::cols; c += Fragment::run) {
        whole_run values;
        SLUICE_UNROLL
        for (int k = 0; k < Fragment::run; ++k) {
          values.at[k].set(sums(r, c + k));
        }
        if (Fragment::col_offset(c) < cols) {
          *reinterpret_cast<whole_run*>(row + Fragment::col_offset(c)) = values;
        }
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Adds the splits of each element in order, so that the result repeats.
template <class Algebra, class Output> struct add_splits_kernel : add_splits_tuning {
  using Acc = typename Algebra::value_type;
  struct shared {};

  Algebra algebra;
  Output output;
  split_sums<Acc> parts;
  divider cols;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const cell at = cols.split((simt::block_index() * threads) + simt::thread_index()) + parts.first_col;
    if (at.row >= parts.rows) {
      return;
    }
    Acc total = algebra.zero();
    SLUICE_DO_NOT_UNROLL
    for (index_t first = 0; first < parts.splits; first += loads) {
      const int count = share_of(parts.splits - first, loads);
      slot<Acc> loaded[loads];
      SLUICE_UNROLL
      for (int i = 0; i < loads; ++i) {
        loaded[i].set(*parts.address(i < count ? first + i : first, at));
      }
      SLUICE_UNROLL
      for (int i = 0; i < loads; ++i) {
        if (i < count) {
          replace(total, algebra.add(total, loaded[i].value));
        }
      }
    }
    replace(output.c(at.row, at.col), output.finish(at, total));
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
