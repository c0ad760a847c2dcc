// Where tiles are too few to occupy the GPU, or to fill its last round, their depth is split among the workers.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/matmul/kernels/fragment.hpp>
#include <sluice/matmul/kernels/tuning.hpp>

namespace SLUICE_NAMESPACE::detail {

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
  divider rows; ///< Of one matrix.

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
    output.put(rows.split(at.row).row, at, total);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
