// Whole rows of a matrix, held by one block in shared memory.
#pragma once

#include <sluice/kernels/block/tile_layout.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A tile moves to and from memory as packs, side by side whatever the length of a row. In between, each row
/// belongs to a group of `width()` threads, and each of those to a run of adjacent elements.
/// Results for `Out` overwrite the elements if they are of the same size, and otherwise follow them.
template <class Tuning, class In, class Out = In> class row_tile {
  using T = typename In::value_type;
  using U = typename Out::value_type;
  static constexpr int threads = Tuning::threads;
  static constexpr int warp_bits = std::countr_zero(unsigned{warp_size});
  static constexpr int pack_size = std::min(stashed_pack_size<T, In, Out>, stashed_pack_size<U, In, Out>);
  static constexpr index_t element_bytes = sizeof(T) + (sizeof(U) == sizeof(T) ? 0 : sizeof(U));
  /// Elements that are made of far more would leave too few tiles.
  static constexpr index_t capacity = Tuning::tile_bytes / std::max<index_t>(element_bytes, In::traits.bytes / 4);
  using layout_type = tile_layout<pack_size, Tuning, cell>;

public:
  /// The most elements that a thread takes before a row gets more threads.
  static constexpr index_t longest_run = std::max<index_t>(capacity / threads, 1);

  /// Whether a row of `cols` elements fits, beside `other_bytes` of shared memory.
  static bool holds(index_t cols, std::size_t other_bytes) {
    return cols <= Tuning::most_bytes / element_bytes &&
           bytes_for(cols + pack_size) + other_bytes <= simt::shared_memory_limit();
  }

  // Runs are of odd length, and padded rows an odd number of packs apart, to spread the threads over the banks.
  row_tile(shape extent, bool rows_adjoin)
      : all_rows_(extent.rows), cols_(static_cast<int>(extent.cols)), adjoin_(rows_adjoin),
        one_line_(rows_adjoin && cols_ % pack_size != 0) {
    const auto packs = static_cast<int>(ceil_div(cols_, pack_size));
    stride_ = one_line_ ? cols_ : (packs | 1) * pack_size;
    width_bits_ = std::countr_zero(
        std::bit_ceil(static_cast<unsigned>(std::min<index_t>(ceil_div(cols_, longest_run), threads))));
    run_ = static_cast<int>(ceil_div(cols_, 1 << width_bits_)) | 1;

    spacing_bits_ = std::clamp(width_bits_ - std::countr_zero(static_cast<unsigned>(stride_)), 0,
                               width_bits_ < warp_bits ? std::countr_zero(unsigned{threads}) - warp_bits : 0);

    const int per_turn = threads >> width_bits_;
    const auto fitting = static_cast<int>(std::max<index_t>(1, std::min(capacity / cols_, capacity * 9 / 8 / stride_)));
    tile_rows_ = fitting < per_turn ? fitting : fitting / per_turn * per_turn;
    if (!one_line_ && tile_rows_ > 1) {
      gap_ = stride_ - (cols_ / pack_size * pack_size);
      by_packs_ = small_divider(cols_ / pack_size);
      by_loose_ = small_divider(cols_ % pack_size);
    }
  }

  [[nodiscard]] index_t tiles() const { return ceil_div(all_rows_, tile_rows_); }
  [[nodiscard]] std::size_t stash_bytes() const { return bytes_for(tile_rows_ * stride_); }

  [[nodiscard]] SLUICE_DEVICE int width() const { return 1 << width_bits_; }
  [[nodiscard]] SLUICE_DEVICE index_t first_row() const { return simt::block_index() * tile_rows_; }

  /// Stashes this block's tile at `memory`, which is aligned to 64 bytes.
  SLUICE_DEVICE stash<T> load(const In& in, void* memory) const {
    const stash<T> elements(memory);
    layout().load(in, elements, [](const T& element, cell /*at*/) { return element; }, [] {});
    simt::barrier();
    return elements;
  }

  SLUICE_DEVICE stash<U> results(void* memory) const {
    return stash<U>(static_cast<slot<T>*>(memory) + (sizeof(U) == sizeof(T) ? 0 : room_for(tile_rows_ * stride_)));
  }

  struct run {
    int row; ///< Within the tile.
    int col;
    int index; ///< In both stashes.
    int count;
  };

  /// Every thread gets the same number of calls, some with a run of no elements.
  template <class Visit> SLUICE_DEVICE void for_each_run(Visit visit) const {
    const int col = (simt::thread_index() & (width() - 1)) * run_;
    const int count = share_of(cols_ - col, run_);
    const int start = layout().origin() + col;
    for (int first = 0; first < rows(); first += threads >> width_bits_) {
      if (first > 0 && width() > warp_size) {
        simt::barrier(); // The warps of a group talk through shared memory, which this turn reuses.
      }
      const int row = first + row_in_turn();
      visit(run{row, col, start + (row * stride_), row < rows() ? count : 0});
    }
  }

  SLUICE_DEVICE void store(const Out& out, stash<U> results) const {
    simt::barrier();
    layout().store(out, results);
  }

private:
  /// A tile may start and end within a pack. Rounding keeps a second stash aligned.
  SLUICE_FN static index_t room_for(index_t count) { return round_up(count + (2 * (pack_size - 1)), 64); }
  static std::size_t bytes_for(index_t count) { return static_cast<std::size_t>(room_for(count) * element_bytes); }

  [[nodiscard]] SLUICE_DEVICE int rows() const { return share_of(all_rows_ - first_row(), tile_rows_); }

  /// The groups of a warp take rows some way apart, so that those start in banks that the runs leave free.
  [[nodiscard]] SLUICE_DEVICE int row_in_turn() const {
    if (spacing_bits_ == 0) {
      return simt::thread_index() >> width_bits_;
    }
    const int first = (warp_index() >> spacing_bits_) << (warp_bits - width_bits_);
    return ((first + (lane_index() >> width_bits_)) << spacing_bits_) + (warp_index() & ((1 << spacing_bits_) - 1));
  }

  [[nodiscard]] SLUICE_DEVICE layout_type layout() const {
    const cell corner{first_row(), 0};
    const layout_type line = layout_type::one_line(corner, rows() * cols_, first_row() * cols_);
    return {corner,
            one_line_ ? line.length : cols_,
            one_line_ ? line.head : 0,
            one_line_ ? 1 : rows(),
            gap_,
            adjoin_,
            by_packs_,
            by_loose_};
  }

  index_t all_rows_;
  int cols_;
  bool adjoin_;
  bool one_line_; ///< Whether packs run across the ends of rows.
  int stride_;    ///< Between rows in the stash.
  int gap_ = 0;
  int tile_rows_;
  int width_bits_;
  int spacing_bits_;
  int run_;
  small_divider by_packs_;
  small_divider by_loose_;
};

} // namespace SLUICE_NAMESPACE::detail
