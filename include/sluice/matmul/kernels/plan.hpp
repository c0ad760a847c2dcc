// Cuts a product so that the workers finish together. Left whole, 67 tiles would take 66 workers two rounds.
#pragma once

#include <sluice/matmul/kernels/tuning.hpp>
#include <sluice/matmul/schedule.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A kernel as the planner sees it.
struct kernel_costs {
  tiling tile;
  index_t step_clocks;           ///< About how long a whole tile's step takes.
  index_t narrowest = tile.cols; ///< Down to this width, a narrower tile takes less time in proportion.
  index_t load_clocks = 0;       ///< How long the step's loads take while every worker loads, if that may be longer.
  bool hands_over = false;       ///< Whether a tile is stored while the next is multiplied. It is then never split.
  index_t col_clocks = plan_tuning::clocks_per_tile_col;
};

/// How to cut a product for one kernel, and about how many clock cycles it then takes.
struct product_plan {
  cuts cut;
  index_t clocks;
};

inline index_t extra_pass_clocks(index_t bytes) {
  return plan_tuning::launch_clocks + (bytes / plan_tuning::bytes_per_clock);
}

class planner {
public:
  template <class Product>
  planner(const Product& p, index_t sum_bytes, kernel_costs kernel)
      : kernel_(kernel), cols_(p.extent().cols), col_bytes_(p.batches * p.extent().rows * sum_bytes),
        per_col_(p.batches * ceil_div(p.extent().rows, kernel.tile.rows)),
        tiles_(per_col_ * ceil_div(cols_, kernel.tile.cols)), steps_(ceil_div(p.depth(), kernel.tile.depth)) {}

  [[nodiscard]] product_plan best() const {
    product_plan unsplit = std::ranges::min(whole_tiles(), narrower_tiles(), {}, &product_plan::clocks);
    if (kernel_.hands_over) { // Nothing hides the last tile's store.
      unsplit.clocks += kernel_.tile.cols * plan_tuning::clocks_per_finished_col;
      return unsplit;
    }
    return std::ranges::min(unsplit, split_depth(), {}, &product_plan::clocks);
  }

  /// For a row fold, whose items are runs of whole tiles.
  [[nodiscard]] product_plan in_runs(index_t runs) const {
    const index_t tiles_each = ceil_div(tiles_ / per_col_, runs);
    return {{.head = {.runs = runs}}, rounds(per_col_ * runs) * tiles_each * item_clocks(kernel_.tile.cols)};
  }

private:
  [[nodiscard]] product_plan whole_tiles() const { return {{}, rounds(tiles_) * item_clocks(kernel_.tile.cols)}; }

  /// As many columns of tiles as fit in the same number of rounds. The head's are one unit wider than the tail's.
  [[nodiscard]] product_plan narrower_tiles() const {
    constexpr index_t unit = plan_tuning::width_unit;
    const index_t units = ceil_div(cols_, unit);
    const index_t columns =
        std::min(rounds(tiles_) * kernel_.tile.workers / per_col_, units * unit / kernel_.narrowest);
    if (kernel_.narrowest == kernel_.tile.cols || columns * per_col_ <= tiles_) {
      return whole_tiles();
    }
    const index_t narrow = units / columns * unit;
    const index_t wide_columns = units % columns;
    const index_t wide_rounds = rounds(wide_columns * per_col_);
    const index_t narrow_rounds = rounds(columns * per_col_) - wide_rounds;
    return {{.head = {.width = narrow + unit}, .tail = {.width = narrow}, .tail_col = wide_columns * (narrow + unit)},
            (wide_rounds * item_clocks(narrow + unit)) + (narrow_rounds * item_clocks(narrow))};
  }

  /// The columns of tiles that fit in full rounds stay whole. The depth of the others is shared among the workers.
  [[nodiscard]] product_plan split_depth() const {
    const tiling& tile = kernel_.tile;
    const index_t unit = std::max(tile.cols, plan_tuning::head_unit);
    const index_t head_cols = tiles_ / tile.workers * tile.workers / per_col_ * tile.cols / unit * unit;
    product_plan best = whole_tiles();
    if (head_cols >= cols_) {
      return best;
    }
    const index_t head = per_col_ * (head_cols / tile.cols);
    const index_t free_turns = ((rounds(head) + 1) * tile.workers) - head;
    const index_t most = std::min(free_turns / (tiles_ - head), steps_ / plan_tuning::fewest_steps);
    for (index_t splits = most; splits > 1; splits /= 2) {
      const index_t clocks = (rounds(head) * item_clocks(tile.cols)) + item_clocks(tile.cols, splits) +
                             extra_pass_clocks(splits * (cols_ - head_cols) * col_bytes_);
      if (clocks < best.clocks) {
        best = {{.tail = {.splits = splits}, .tail_col = head_cols}, clocks};
      }
    }
    return best;
  }

  [[nodiscard]] index_t rounds(index_t items) const { return ceil_div(items, kernel_.tile.workers); }

  [[nodiscard]] index_t item_clocks(index_t width, index_t splits = 1) const {
    const tiling& tile = kernel_.tile;
    const index_t steps = ceil_div(steps_, splits);
    const index_t loading =
        tiles_ > tile.workers ? kernel_.load_clocks * (tile.rows + width) / (tile.rows + tile.cols) : 0;
    const index_t multiplying = std::max(steps * kernel_.step_clocks * width / tile.cols, steps * loading);
    if (kernel_.hands_over) {
      return std::max(multiplying, width * plan_tuning::clocks_per_finished_col) +
             (width * plan_tuning::clocks_per_handed_col);
    }
    return multiplying + (width * kernel_.col_clocks);
  }

  kernel_costs kernel_;
  index_t cols_;
  index_t col_bytes_; ///< The sums of one column.
  index_t per_col_;   ///< Tiles in a column of them.
  index_t tiles_;
  index_t steps_;
};

} // namespace SLUICE_NAMESPACE::detail
