// The consumer that folds each row of a product while its tiles are still in registers.
// store.hpp says what a consumer provides.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/matmul/kernels/fragment.hpp>
#include <sluice/matmul/kernels/plan.hpp>
#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A reducer whose state holds a position. Within a tile that can be a small constant, and be moved afterwards.
template <class Reducer>
concept tracks_position = any_order<Reducer> && requires(typename Reducer::state state) { state.index; };

template <class Fold> struct fold_sink {
  using state = typename Fold::state;
  using Reducer = decltype(Fold::reducer);
  static constexpr bool stores = false;
  static constexpr bool into_memory = false;

  /// If order matters, the first lane of a row holds its fold so far. If not, each lane holds that of its own columns.
  template <class Fragment> struct carry {
    partial<state> rows[Fragment::rows];
  };

  Fold fold;
  state* states;
  shape extent;

  template <class Fragment>
  SLUICE_DEVICE void take(carry<Fragment>& so_far, const Fragment& sums, const work_item& /*item*/, cell first) const {
    const room left(extent, first);
    if (simt::ballot(left.rows > 0) == 0) {
      return;
    }
    if constexpr (any_order<Reducer>) {
      Fragment::all_real(left) ? fold_own_columns(so_far, sums, first) : fold_edge(so_far, sums, first, left);
    } else {
      const bool whole = simt::ballot(!Fragment::all_real(left)) == 0;
      whole ? fold_in_order(so_far, sums, first) : fold_edge(so_far, sums, first, left);
    }
  }

  template <class Fragment>
  SLUICE_DEVICE void end(const carry<Fragment>& so_far, const work_item& item, index_t row) const {
    SLUICE_UNROLL
    for (int r = 0; r < Fragment::rows; ++r, row += Fragment::row_step) {
      partial<state> total = so_far.rows[r];
      if constexpr (any_order<Reducer>) {
        total = fold_lanes<Fragment>(total, simt::ballot(total.any));
      }
      if (Fragment::turn() == 0 && row < extent.rows) {
        ::new (states + (item.run * extent.rows) + row) state(*total);
      }
    }
  }

private:
  template <class Fragment>
  SLUICE_DEVICE void fold_own_columns(carry<Fragment>& so_far, const Fragment& sums, cell first) const {
    carry<Fragment> mine;
    SLUICE_UNROLL
    for (int c = 0; c < Fragment::cols; ++c) {
      SLUICE_UNROLL
      for (int r = 0; r < Fragment::rows; ++r) {
        const cell at = Fragment::cell_of(first, r, c);
        const index_t position = tracks_position<Reducer> ? Fragment::col_offset(c) : fold.position(at);
        mine.rows[r].append(fold.reducer.lift(fold.element(at.row, at.col, sums(r, c)), position), fold.reducer);
      }
    }
    SLUICE_UNROLL
    for (int r = 0; r < Fragment::rows; ++r) {
      state total = *mine.rows[r];
      if constexpr (tracks_position<Reducer>) {
        total.index = fold.position(Fragment::cell_of(first, r, 0)) + static_cast<int>(total.index);
      }
      so_far.rows[r].append(total, fold.reducer);
    }
  }

  template <class Fragment>
  SLUICE_DEVICE void fold_in_order(carry<Fragment>& so_far, const Fragment& sums, cell first) const {
    SLUICE_UNROLL
    for (int start = 0; start < Fragment::cols; start += Fragment::run) {
      SLUICE_UNROLL
      for (int r = 0; r < Fragment::rows; ++r) {
        partial<state> mine;
        SLUICE_UNROLL
        for (int c = start; c < start + Fragment::run; ++c) {
          mine.append(fold.lift(Fragment::cell_of(first, r, c), sums(r, c)), fold.reducer);
        }
        mine = fold_lanes<Fragment>(mine, ~0U);
        if (Fragment::turn() == 0) {
          so_far.rows[r].append(mine, fold.reducer);
        }
      }
    }
  }

  template <class Fragment>
  SLUICE_DEVICE void fold_edge(carry<Fragment>& so_far, const Fragment& sums, cell first, room left) const {
    // As far as the row's first lane reaches, so that all lanes go round the loop together.
    const int reach = share_of(extent.cols - first.col + (Fragment::turn() * Fragment::run), Fragment::tile_cols);
    carry<Fragment> by_row = so_far; // The loop indexes it, which would keep the original out of registers.
    sums.visit_edge(reach, [&](int r, int c, const auto* run) {
      partial<state> mine;
      SLUICE_UNROLL
      for (int k = 0; k < Fragment::run; ++k) {
        if (Fragment::is_real(left, r, c + k)) {
          mine.append(fold.lift(Fragment::cell_of(first, r, c) + k, run[k].value), fold.reducer);
        }
      }
      if constexpr (!any_order<Reducer>) {
        mine = fold_lanes<Fragment>(mine, simt::ballot(mine.any));
      }
      if (any_order<Reducer> || Fragment::turn() == 0) {
        by_row.rows[r].append(mine, fold.reducer);
      }
    });
    so_far = by_row;
  }

  /// The fold of the lanes that share a row, in the first of them. `holders` are the lanes that have a state.
  template <class Fragment> SLUICE_DEVICE partial<state> fold_lanes(partial<state> mine, unsigned holders) const {
    SLUICE_UNROLL
    for (int distance = 1; distance < Fragment::lanes; distance *= 2) {
      const int other = lane_index() + (distance * Fragment::lane_step);
      const slot<state> later = shuffle(mine.held, other);
      if ((Fragment::turn() & ((2 * distance) - 1)) == 0 && (~holders >> other & 1U) == 0) {
        mine.append(later.value, merging<Reducer>{fold.reducer});
      }
    }
    return mine;
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Fold> struct folding {
  using sink = fold_sink<Fold>;

  Fold fold;
  folded_runs<typename Fold::state>* result;

  template <class Product> static product_plan plan(const Product& p, kernel_costs kernel) {
    return planner(p, sizeof(typename Fold::state), kernel).in_runs(runs_for(p.extent(), kernel.tile));
  }

  template <class Product, class Launch>
  void run(const call& running, const Product& p, cuts cut, Launch launch_tiles) const {
    *result = {buffer<typename Fold::state>::scratch(running, cut.head.runs * p.extent().rows), cut.head.runs};
    launch_tiles(sink{fold, result->states.data(), p.extent()});
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
