// Passes a tile's sums to four warps that run the epilogue and store it, so that the consumers can start the next tile.
#pragma once

#include <sluice/matmul/kernels/hopper/stages.hpp>
#include <sluice/matmul/kernels/store.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

/// Each serves two consumers: one in the upper half of the tile, and the one as far down the lower half.
inline constexpr int finisher_warps = consumer_warps / 2;

/// A consumer's 16 rows go over in parts of 64 columns, through two trays. A finisher empties a tray into its registers
/// at once, so a consumer can be rid of three parts before any is finished.
template <class Acc> struct tray {
  static constexpr int rows = 16;
  static constexpr int cols = 64;

  /// Two columns of a row, and of the row 8 further down, as a lane of the consumer holds them.
  struct alignas(4 * sizeof(Acc)) square {
    slot<Acc> at[4];
  };

  square squares[rows * cols / 4];
  barrier filled;
  barrier emptied;

  /// The one that `lane` holds in a block of 8 columns. Neither side meets a bank twice.
  SLUICE_DEVICE square& of(int block, int lane) { return squares[(block * warp_size) + (lane ^ block)]; }

  SLUICE_DEVICE const Acc& at(int row, int col) {
    return of(col / 8, (row % 8 * 4) + (col % 8 / 2)).at[(row / 8 * 2) + (col % 2)].value;
  }
};

template <class Acc> struct tray_rack {
  tray<Acc> trays[consumer_warps][2];

  SLUICE_DEVICE void set_up() {
    for (int i = 0; i < 2 * consumer_warps; ++i) {
      trays[i / 2][i % 2].filled.set_up(warp_size);
      trays[i / 2][i % 2].emptied.set_up(warp_size);
    }
  }
};

/// One warp's end of it.
template <class Acc> class handover {
  using part = tray<Acc>;

public:
  /// `warp` counts among the consumers, or among the finishers.
  SLUICE_DEVICE handover(tray_rack<Acc>& rack, int warp) : rack_(rack), warp_(warp) {}

  template <class Fragment> SLUICE_DEVICE void give(const Fragment& sums, int cols) {
    SLUICE_UNROLL
    for (int first = 0; first < Fragment::tile_cols; first += part::cols) {
      if (first < cols) {
        part& to = rack_.trays[warp_][next_.stage];
        to.emptied.wait(next_.lap ^ 1);
        SLUICE_UNROLL
        for (int block = 0; block < part::cols / 8; ++block) {
          const slot<Acc>* own = &sums.held[(first / 2) + (4 * block)];
          to.of(block, lane_index()) = {{own[0], own[1], own[2], own[3]}};
        }
        to.filled.arrive();
        next_.advance();
      }
    }
  }

  /// Stores this warp's rows of the tile at `corner`, of which `real` lies within the result.
  template <class Output> SLUICE_DEVICE void finish(const Output& output, index_t matrix, cell corner, room real) {
    corner.row += warp_ * part::rows;
    real.rows -= warp_ * part::rows;
    SLUICE_DO_NOT_UNROLL
    for (; real.cols > 0; real.cols -= part::cols, corner.col += part::cols, next_.advance()) {
      if (real.rows >= half_rows + part::rows && real.cols >= part::cols && output.takes_runs_of(8)) {
        finish_in_packs(output, matrix, corner);
        continue;
      }
      SLUICE_DO_NOT_UNROLL
      for (int half = 0; half < 2; ++half) {
        part& from = await(half);
        finish_by_lanes(output, matrix, {corner.row + (half * half_rows), corner.col}, from,
                        min(part::rows, real.rows - (half * half_rows)), real.cols);
        from.emptied.arrive();
      }
    }
  }

private:
  static constexpr int half_rows = finisher_warps * part::rows;

  /// A lane's share of a part: 8 columns, in every fourth row.
  struct lane_packs {
    pack<Acc, 8> at[4];
  };

  SLUICE_DEVICE part& await(int half) const {
    part& next = rack_.trays[warp_ + (half * finisher_warps)][next_.stage];
    next.filled.wait(next_.lap);
    return next;
  }

  SLUICE_DEVICE static lane_packs empty(part& from) {
    lane_packs taken;
    SLUICE_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int group = (i / 4 * 4) + (lane_index() / 8);
      const auto four =
          from_bytes<typename part::square>(simt::load_shared<4>(&from.of(lane_index() % 8, (4 * group) + (i % 4))));
      SLUICE_UNROLL
      for (int k = 0; k < 4; ++k) {
        taken.at[(i / 4) + (k / 2 * 2)].set((i % 4 * 2) + (k % 2), four.at[k].value);
      }
    }
    from.emptied.arrive();
    return taken;
  }

  template <class Output> SLUICE_DEVICE void finish_in_packs(const Output& output, index_t matrix, cell corner) const {
    lane_packs now = empty(await(0));
    const lane_packs lower = empty(await(1));
    cell first{corner.row + (lane_index() / 8), corner.col + (lane_index() % 8 * 8)};
    SLUICE_DO_NOT_UNROLL
    for (int half = 0; half < 2; ++half, now = lower, first.row += half_rows) { // One copy of the epilogue serves both.
      output.template put_runs<4>([&](int i) { return cell{first.row + (4 * i), first.col}; },
                                  [&](int i) { return now.at[i]; }, matrix);
    }
  }

  /// At an edge, or out of alignment: adjacent lanes take adjacent columns.
  template <class Output>
  SLUICE_DEVICE static void finish_by_lanes(const Output& output, index_t matrix, cell corner, part& from, int rows,
                                            int cols) {
    const auto col_of = [](int i) { return lane_index() + (i % 2 * warp_size); };
    int done = 0;
    SLUICE_DO_NOT_UNROLL
    for (; cols >= part::cols && done + 4 <= rows; done += 4) {
      const auto sum_of = [&](int i) {
        pack<Acc, 1> one;
        one.set(0, from.at(done + (i / 2), col_of(i)));
        return one;
      };
      output.template put_runs<8>([&](int i) { return cell{corner.row + done + (i / 2), corner.col + col_of(i)}; },
                                  sum_of, matrix);
    }
    SLUICE_DO_NOT_UNROLL
    for (int i = 2 * done; i < 2 * rows; ++i) {
      if (col_of(i) < cols) {
        output.put(matrix, {corner.row + (i / 2), corner.col + col_of(i)}, from.at(i / 2, col_of(i)));
      }
    }
  }

  tray_rack<Acc>& rack_;
  int warp_;
  ring_position<2> next_;
};

} // namespace SLUICE_NAMESPACE::detail::hopper
