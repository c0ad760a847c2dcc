// Floats in full precision, on the ordinary cores.
#pragma once

#include <sluice/matmul/kernels/stage.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Four floats from shared memory in one load.
struct alignas(16) four_floats {
  float at[4];

  SLUICE_DEVICE static four_floats from(const std::byte* tile) { return *reinterpret_cast<const four_floats*>(tile); }
};

/// A multiply-add stalls if two of the registers that it reads lie in one bank. Where `a` runs across its lines, each
/// row's element always arrives in the same bank, and the compiler can place the sums so that few stall. Along the
/// depth a third of them do, which is still better than turning `a` if each element is used only a few times.
template <int Rows, int Cols, layout ALayout> struct float_arithmetic : tile_geometry<float, Rows, Cols, 1> {
  static constexpr int depth = float_arithmetic::tile_geometry::depth;
  static constexpr layout a_layout = ALayout;
  static constexpr layout b_layout = layout::across_lines;
  static constexpr bool a_across = ALayout == layout::across_lines;

  /// The consumers are `down` by `across` threads. A thread's rows are adjacent if `a` runs across them. If not they
  /// lie a multiple of 8 apart, so that all have the same swizzle.
  static constexpr int across = std::min(16, Cols / 4);
  static constexpr int down = consumer_warps * warp_size / across;
  static constexpr int own_rows = Rows / down;
  static constexpr int own_cols = Cols / across;
  using sums_type =
      fragment<float, fragment_shape{own_rows, a_across ? 1 : down, own_cols, 4, across, warp_size / across}>;

  /// A clock for each four products and their stalls, and some for each line that is loaded.
  static constexpr index_t step_clocks = (Rows * Cols / 4 * (a_across ? 11 : 13) / 10) + (3 * (Rows + Cols));

  SLUICE_DEVICE static int first_row(int warp) {
    return ((sums_type::lane_step * warp) + sums_type::group()) * (a_across ? own_rows : 1);
  }

  /// A tile that leaves registers for a second set of sums adds up short runs of the depth first, for less rounding.
  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    sums = sums_type(0);
    if constexpr (own_rows * own_cols > 64) {
      add_run(sums, stages, job.warp, job.steps);
    } else {
      for (int done = 0; done < job.steps; done += 2) {
        add_run(sums, stages, job.warp, min(2, job.steps - done));
      }
    }
  }

private:
  template <class Stages> SLUICE_DEVICE static void add_run(sums_type& sums, Stages& stages, int warp, int steps) {
    float total[own_rows][own_cols]{}; // Apart from `sums`, whose wide stores would tie each to one bank.
    SLUICE_DO_NOT_UNROLL
    for (int step = 0; step < steps; ++step) {
      const std::byte* stage = stages.acquire();
      SLUICE_DO_NOT_UNROLL
      for (int first = 0; first < depth; first += 8) {
        add_eight(total, stage, first_row(warp), first);
      }
      stages.release_after_loads();
    }
    SLUICE_UNROLL
    for (int i = 0; i < own_rows * own_cols; ++i) {
      sums(i / own_cols, i % own_cols) += total[i / own_cols][i % own_cols];
    }
  }

  /// Four adjacent lines of an operand that runs across them, at depth `first + k`. `first` is a multiple of 8.
  SLUICE_DEVICE static four_floats four_lines(const std::byte* tile, unsigned line, int first, int k) {
    return four_floats::from(tile + (line / depth * float_arithmetic::box_bytes) + (first * row_bytes) +
                             swizzled(k, static_cast<int>(4 * (line % depth))));
  }

  /// Adds the outer products at eight depths.
  SLUICE_DEVICE static void add_eight(float (&total)[own_rows][own_cols], const std::byte* stage, int row, int first) {
    four_floats left[own_rows];
    four_floats right[own_cols / 4];
    SLUICE_UNROLL
    for (int k = 0; k < 8; ++k) {
      SLUICE_UNROLL
      for (int r = 0; r < own_rows; ++r) {
        if (a_across && r % 4 == 0) {
          left[r] = four_lines(stage, row + r, first, k);
        } else if (!a_across && k % 4 == 0) {
          left[r] = four_floats::from(stage + (r * down * row_bytes) + swizzled(row, 4 * (first + k)));
        }
      }
      SLUICE_UNROLL
      for (int c = 0; c < own_cols; c += 4) {
        const std::byte* boxes = stage + float_arithmetic::b_offset + (sums_type::col_offset(c) * row_bytes);
        right[c / 4] = four_lines(boxes, 4 * sums_type::turn(), first, k);
      }
      SLUICE_UNROLL
      for (int i = 0; i < own_rows * own_cols; ++i) {
        const auto [r, c] = in_turn(i);
        const float a = a_across ? left[r / 4 * 4].at[r % 4] : left[r].at[k % 4];
        total[r][c] = fmaf(a, right[c / 4].at[c % 4], total[r][c]);
      }
    }
  }

  /// The sums to and fro, so that each multiply-add shares an operand with the one before and need not read it again.
  SLUICE_DEVICE static cell in_turn(int i) {
    constexpr int length = a_across ? own_rows : own_cols;
    const int pass = i / length;
    const int along = pass % 2 == 0 ? i % length : length - 1 - (i % length);
    return a_across ? cell{along, pass} : cell{pass, along};
  }
};

} // namespace SLUICE_NAMESPACE::detail
