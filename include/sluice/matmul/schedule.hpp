// Cuts a product into pieces of work, and numbers them.
#pragma once

#include <sluice/detail/divider.hpp>

#include <algorithm>

namespace SLUICE_NAMESPACE::detail {

/// How a back end works through a product.
struct tiling {
  index_t rows;
  index_t cols;
  index_t depth;   ///< Of one step.
  index_t workers; ///< How many tiles are worked on at once.
};

/// How some adjacent columns are cut. A piece of work is one row of tiles, by one run of columns, by all of the
/// depth or one split of it.
struct column_cuts {
  index_t runs = 0;  ///< With 0, each column of tiles is a run.
  index_t width = 0; ///< Of a tile. With 0, the kernel's widest.
  index_t splits = 1;
};

/// The columns from `tail_col` on may be cut finer than the head, to even out the last round of work.
struct cuts {
  column_cuts head{};
  column_cuts tail{};
  index_t tail_col = INT64_MAX;
};

struct work_item {
  index_t matrix;
  index_t row;
  index_t run;
  index_t first_col;
  index_t last_col;
  index_t split; ///< Negative for all of the depth.
  index_t first_k;
  index_t last_k;
};

/// Shares a length among parts as evenly as whole steps allow.
class even_parts {
public:
  even_parts(index_t length, index_t step, index_t parts)
      : length_(length), step_(step), each_(ceil_div(length, step) / parts), longer_(ceil_div(length, step) % parts) {}

  [[nodiscard]] SLUICE_FN index_t start(index_t part) const {
    const index_t at = ((part * each_) + (part < longer_ ? part : longer_)) * step_;
    return at < length_ ? at : length_;
  }

private:
  index_t length_;
  index_t step_;
  index_t each_;
  index_t longer_;
};

/// The items of some adjacent columns. They go down a band of rows before they move right. So those in flight
/// together make a square, and share their operands in the cache.
class item_grid {
  static constexpr index_t band_rows = 2048;

public:
  template <class Product>
  item_grid(const Product& p, tiling tile, index_t first_col, index_t cols, column_cuts cut)
      : tile_rows_(tile.rows), row_tiles_(ceil_div(p.extent().rows, tile.rows)), first_col_(first_col),
        width_(cut.width > 0 ? cut.width : tile.cols),
        runs_(cut.runs > 0 ? cut.runs : std::max<index_t>(1, ceil_div(cols, width_))), band_(band_rows / tile.rows),
        last_band_(row_tiles_ % band_.divisor()), per_band_(band_.divisor() * runs_), per_split_(row_tiles_ * runs_),
        splits_(cut.splits), cols_(cols, width_, runs_), depth_(p.depth(), tile.depth, cut.splits),
        count_(cols == 0 ? 0 : p.batches * cut.splits * row_tiles_ * runs_) {}

  [[nodiscard]] SLUICE_FN index_t count() const { return count_; }

  SLUICE_FN work_item operator[](index_t number) const {
    const auto [layer, in_layer] = per_split_.split(number);
    const auto [matrix, split] = splits_.split(layer);
    const auto [band, in_band] = per_band_.split(in_layer);
    const index_t top = band * band_.divisor();
    const auto [run, down] = top + band_.divisor() <= row_tiles_ ? band_.split(in_band) : last_band_.split(in_band);
    return {.matrix = matrix,
            .row = (top + down) * tile_rows_,
            .run = run,
            .first_col = first_col_ + cols_.start(run),
            .last_col = first_col_ + cols_.start(run + 1),
            .split = splits_.divisor() > 1 ? split : -1,
            .first_k = depth_.start(split),
            .last_k = depth_.start(split + 1)};
  }

private:
  index_t tile_rows_;
  index_t row_tiles_;
  index_t first_col_;
  index_t width_;
  index_t runs_;
  divider band_;
  divider last_band_;
  divider per_band_;
  divider per_split_;
  divider splits_;
  even_parts cols_;
  even_parts depth_;
  index_t count_;
};

/// The head's items come first, and then the tail's shorter ones.
class tile_schedule {
public:
  template <class Product>
  tile_schedule(const Product& p, tiling tile, cuts cut)
      : head_(p, tile, 0, std::min(cut.tail_col, p.extent().cols), cut.head),
        tail_(p, tile, cut.tail_col, std::max<index_t>(0, p.extent().cols - cut.tail_col), cut.tail) {}

  [[nodiscard]] SLUICE_FN index_t count() const { return head_.count() + tail_.count(); }

  SLUICE_FN work_item operator[](index_t number) const {
    return number < head_.count() ? head_[number] : tail_[number - head_.count()];
  }

private:
  item_grid head_;
  item_grid tail_;
};

/// For a row fold, which keeps a state for each row and run: the fewest runs that keep the workers evenly busy.
inline index_t runs_for(shape extent, tiling tile) {
  const index_t row_tiles = ceil_div(extent.rows, tile.rows);
  const index_t col_tiles = ceil_div(extent.cols, tile.cols);
  const auto rounds = [&](index_t runs) {
    return ceil_div(row_tiles * runs, tile.workers) * ceil_div(col_tiles, runs);
  };
  index_t best = 1;
  for (index_t runs = 2; runs <= std::min(col_tiles, tile.workers); ++runs) {
    if (rounds(runs) * 100 < rounds(best) * 98) {
      best = runs;
    }
  }
  return best;
}

} // namespace SLUICE_NAMESPACE::detail
