// Stores a warp's 16 rows of a tile through shared memory. The copy engine writes them out while the warp goes on.
#pragma once

#include <sluice/matmul/kernels/hopper/async_copy.hpp>
#include <sluice/matmul/kernels/store.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

inline constexpr int staged_rows = 16;

/// One warp's. It fills one box while the other is read.
struct staging_boxes {
  alignas(1024) std::byte at[2][staged_rows * row_bytes];
};

/// Whether a sink stores, and its tiles lie as the tensor cores leave them.
template <class Sink, class Fragment>
concept can_stage = Fragment::lanes == 4 && Sink::stores;

/// Whether the copy engine can move a tile of such elements.
template <class C, class Fragment>
inline constexpr bool fills_boxes =
    std::has_single_bit(sizeof(C)) && sizeof(C) <= 8 && Fragment::tile_cols * sizeof(C) % row_bytes == 0;

template <class Sink, class Fragment> struct staged_store {
  using C = typename Sink::C;
  using Acc = typename Fragment::value_type;
  static constexpr int pack_size = slice_bytes / sizeof(Acc);

  const Sink& sink;
  const Fragment& sums;
  staging_boxes& staging;

  /// Without a `map` the destination is not aligned for the copy engine. The compiler must be able to tell that all
  /// lanes have the same `corner`. If not, it keeps the whole kernel's addresses out of the uniform registers, and
  /// spills.
  SLUICE_DEVICE void run(const tensor_map* map, const work_item& item, cell corner) const {
    const cell first{corner.row + Fragment::group(), corner.col + (2 * Fragment::turn())};
    const index_t above = item.matrix * sink.extent.rows;
    if (item.split >= 0) {
      sink.parts.store(sums, item.split, {above + first.row, first.col}, room(sink.extent, first));
      return;
    }
    const room left({sink.extent.rows, item.last_col}, corner);
    if constexpr (Sink::into_memory) {
      to_memory(map, item.matrix, corner, left);
    } else if (left.rows > 0) {
      to_view({above + corner.row, corner.col}, left);
    }
  }

private:
  SLUICE_DEVICE void to_memory(const tensor_map* map, index_t matrix, cell corner, room left) const {
    const index_t above = matrix * sink.extent.rows;
    int done = 0;
    if constexpr (fills_boxes<C, Fragment>) {
      constexpr int whole_boxes = row_bytes / std::min(sizeof(C), sizeof(Acc));
      // The copy engine leaves out what lies past an edge, but nothing there may be read or given to an epilogue.
      const bool may_overhang = !has_epilogue<Sink> && !sink.output.reads_c();
      if (map != nullptr && left.rows >= (may_overhang ? 1 : staged_rows)) {
        const box_corner to{static_cast<int>(corner.col), static_cast<int>(corner.row), static_cast<int>(matrix)};
        const cell stacked{above + corner.row + Fragment::group(), corner.col + (2 * Fragment::turn())};
        const bool ends_row = corner.col + left.cols == sink.extent.cols && left.cols * sizeof(C) % 16 == 0;
        done = may_overhang && ends_row ? left.cols : left.cols / whole_boxes * whole_boxes;
        sink.output.reads_c() ? by_copy_engine<true>(*map, to, stacked, done)
                              : by_copy_engine<false>(*map, to, stacked, done);
      }
    }
    if (left.rows > 0 && done < left.cols) {
      by_lanes(matrix, {above + corner.row, corner.col}, left, done);
    }
  }

  /// Writes `value(r, c)` for this thread's columns in one box of `T`s. All are computed before any is written, so
  /// that the loads that they need are in flight together.
  template <class T, class Value> SLUICE_DEVICE static void fill(std::byte* buffer, int box, Value value) {
    struct alignas(2 * sizeof(T)) two {
      slot<T> at[2];
    };
    constexpr int own_cols = row_bytes / sizeof(T) / Fragment::lanes;
    two values[own_cols];
    SLUICE_UNROLL
    for (int i = 0; i < 2 * own_cols; ++i) {
      values[i / 2].at[i % 2].set(value(i / 2 % 2, (box * own_cols) + (i / 4 * 2) + (i % 2)));
    }
    SLUICE_UNROLL
    for (int i = 0; i < own_cols; ++i) {
      const int byte = (Fragment::col_offset(i / 2 * 2) + (2 * Fragment::turn())) * static_cast<int>(sizeof(T));
      *reinterpret_cast<two*>(buffer + swizzled(Fragment::group() + (i % 2 * Fragment::row_step), byte)) = values[i];
    }
  }

  template <bool ReadsC>
  SLUICE_DEVICE void by_copy_engine(const tensor_map& map, box_corner to, cell first, int cols) const {
    constexpr int box_cols = row_bytes / sizeof(C);
    constexpr int boxes = Fragment::tile_cols / box_cols;
    SLUICE_UNROLL
    for (int box = 0; box < boxes; ++box) {
      if (box * box_cols < cols) {
        std::byte* buffer = staging.at[box % 2];
        box == 0 && boxes % 2 == 1 ? await_store_groups<0>() : await_store_groups<1>();
        simt::warp_barrier();
        fill<C>(buffer, box, [&](int r, int c) {
          return sink.output.finish(to.matrix, Fragment::cell_of(first, r, c), sums(r, c), ReadsC);
        });
        publish_to_copy_engine();
        simt::warp_barrier();
        if (lane_index() == 0) {
          store_box(map, {to.col + (box * box_cols), to.row, to.matrix}, buffer);
        }
      }
      end_store_group(); // For a skipped box too, so that the groups take the buffers in turn.
    }
  }

  /// The bare sums of `Boxes` boxes, from column `first` on.
  template <int Boxes> SLUICE_DEVICE void stage_sums(int first) const {
    constexpr int box_cols = row_bytes / sizeof(Acc);
    simt::warp_barrier();
    SLUICE_UNROLL
    for (int box = 0; box < Fragment::tile_cols / box_cols; ++box) { // Registers take only constant indices.
      if (box / Boxes * Boxes * box_cols == first) {
        fill<Acc>(staging.at[box % Boxes], box, [&](int r, int c) { return sums(r, c); });
      }
    }
    simt::warp_barrier();
  }

  SLUICE_DEVICE static pack<Acc, pack_size> staged_pack(const std::byte* box, int row, int number) {
    const words<4> both[]{simt::load_shared<4>(box + swizzled(row, number * slice_bytes)),
                          simt::load_shared<4>(box + swizzled(row, (number * slice_bytes) + 16))};
    return from_bytes<pack<Acc, pack_size>>(both);
  }

  /// A lane takes 32 bytes of sums in each of four rows, so that what it loads and stores is wide too.
  SLUICE_DEVICE void to_view(cell corner, room left) const {
    constexpr int own_rows = staged_rows / 4;
    const int turn = lane_index() % 8;
    SLUICE_DO_NOT_UNROLL
    for (int done = 0; done < left.cols && done < Fragment::tile_cols; done += 8 * pack_size) {
      const auto row_of = [](int i) { return (4 * i) + (lane_index() / 8); };
      const auto place = [&](int i) { return cell{corner.row + row_of(i), corner.col + done + (turn * pack_size)}; };
      const auto sums_of = [&](int i) { return staged_pack(staging.at[turn / 4], row_of(i), turn % 4); };
      stage_sums<2>(done);
      if (left.rows >= staged_rows && done + (8 * pack_size) <= left.cols) {
        sink.output.template put_runs<own_rows>(place, sums_of, 0);
      } else {
        SLUICE_DO_NOT_UNROLL
        for (int i = 0; i < own_rows * pack_size; ++i) {
          if (const int row = row_of(i / pack_size);
              row < left.rows && done + (turn * pack_size) + (i % pack_size) < left.cols) {
            const int byte = (turn % 4 * slice_bytes) + (i % pack_size * static_cast<int>(sizeof(Acc)));
            sink.output.put(0, place(i / pack_size) + (i % pack_size),
                            *reinterpret_cast<const Acc*>(staging.at[turn / 4] + swizzled(row, byte)));
          }
        }
      }
    }
  }

  /// At an edge, or out of alignment: the bare sums are staged, and each lane finishes and writes a column.
  SLUICE_DEVICE void by_lanes(index_t matrix, cell corner, room left, int done) const {
    constexpr int box_cols = row_bytes / sizeof(Acc);
    constexpr int own_rows = staged_rows * box_cols / warp_size;
    const int top = lane_index() / box_cols * own_rows;
    const int col = lane_index() % box_cols;
    await_store_groups<0>();
    SLUICE_DO_NOT_UNROLL
    for (; done < left.cols; done += box_cols) {
      stage_sums<1>(done);
      const int rows = done + col < left.cols ? left.rows - top : 0;
      write_column<own_rows>(matrix, {corner.row + top, corner.col + done + col}, rows, top,
                             col * static_cast<int>(sizeof(Acc)));
    }
  }

  template <int Most> SLUICE_DEVICE void write_column(index_t matrix, cell to, int rows, int top, int byte) const {
    slot<C> values[Most];
    SLUICE_UNROLL
    for (int r = 0; r < Most; ++r) {
      const Acc sum = *reinterpret_cast<const Acc*>(staging.at[0] + swizzled(top + r, byte));
      if (r < rows) {
        values[r].set(sink.output.finish(matrix, {to.row + r, to.col}, sum));
      }
    }
    SLUICE_UNROLL
    for (int r = 0; r < Most; ++r) {
      if (r < rows) {
        replace(*sink.output.address(matrix, {to.row + r, to.col}), values[r].value);
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper
