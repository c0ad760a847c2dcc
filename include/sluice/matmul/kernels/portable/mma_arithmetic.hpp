// Half, bfloat16, tf32, 8-bit integers and split floats, by `mma.sync`.
#pragma once

#include <sluice/matmul/kernels/portable/mma.hpp>
#include <sluice/matmul/kernels/split.hpp>

namespace SLUICE_NAMESPACE::detail::portable {

/// Whole cache lines of each line make half as many requests, which gains more than a deeper ring would. The warps lie
/// `Across` side by side.
template <class T, int Rows, int Cols, int Across, int Planes = 1>
struct mma_geometry : tile_geometry<T, Rows, Cols, 1, Planes, row_bytes / Planes> {
  static constexpr int warp_rows = Rows * Across / consumer_warps;
  static constexpr int warp_cols = Cols / Across;
  using sums_type = fragment<product_t<T, T>, tensor_shape(warp_rows, warp_cols)>;

  SLUICE_DEVICE static int top_of(int warp) { return warp / Across * warp_rows; }
  SLUICE_DEVICE static int first_row(int warp) { return top_of(warp) + sums_type::group(); }
  SLUICE_DEVICE static int first_col(int warp) { return warp % Across * warp_cols; }

  /// The sums of the 16 rows from `row` and the 8 columns from `col`, within the warp's.
  SLUICE_DEVICE static auto* block_of(sums_type& sums, int row, int col) {
    return &sums.held[((col / 8 * sums_type::rows) + (row / 8)) * 2];
  }
};

template <class T, int Rows, int Cols, int Across = 1> struct mma_arithmetic : mma_geometry<T, Rows, Cols, Across> {
  using geometry = mma_geometry<T, Rows, Cols, Across>;
  using typename geometry::sums_type;
  static constexpr layout a_layout = sizeof(T) == 2 ? layout::either : layout::along_depth;
  static constexpr layout b_layout = a_layout;
  static constexpr bool minds_sectors = true;

  /// The tensor cores, and the barrier.
  static constexpr index_t step_clocks = (Rows * Cols / 18) + 200;

  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    sums = sums_type(0);
    with_layouts<a_layout>(
        job, [&]<bool A, bool B>(std::bool_constant<A>, std::bool_constant<B>) { add_steps<A, B>(sums, stages, job); });
  }

private:
  struct factors {
    words<4> a[geometry::warp_rows / 16];
    words<4> b[geometry::warp_cols / 16];
  };

  /// The last slice of a step is multiplied after the next barrier, so the tensor cores work while the loads start.
  template <bool AAlongDepth, bool BAlongDepth, class Stages>
  SLUICE_DEVICE static void add_steps(sums_type& sums, Stages& stages, const tile_job& job) {
    factors held{};
    const auto add_step = [&](auto before_slice) {
      const std::uint32_t stage = shared_address(stages.await());
      SLUICE_UNROLL
      for (int slice = 0; slice < geometry::line_bytes / slice_bytes; ++slice) {
        before_slice(slice);
        factors next;
        add_slice(sums, held, [&](int i) { load<AAlongDepth, BAlongDepth>(next, i, stage, slice, job.warp); });
        held = next;
      }
    };
    int step = 0;
    SLUICE_DO_NOT_UNROLL
    for (const int whole = stages.claim_whole_steps(); step < whole; ++step) {
      add_step([&](int slice) {
        if (slice < 2) {
          slice == 0 ? stages.refill_whole_a() : stages.refill_whole_b();
        }
      });
    }
    const int turn = job.warp < consumer_warps / 2 ? 0 : 1; // Two warps share a tensor core, and take turns to copy.
    SLUICE_DO_NOT_UNROLL
    for (; step < job.steps; ++step) {
      add_step([&](int slice) {
        if (slice < 2 && slice == turn) {
          stages.refill();
        }
      });
    }
    add_slice(sums, held, [](int /*i*/) {});
  }

  /// Load `i` of a slice, if it has so many.
  template <bool AAlongDepth, bool BAlongDepth>
  SLUICE_DEVICE static void load(factors& to, int i, std::uint32_t stage, int slice, int warp) {
    constexpr int a_loads = geometry::warp_rows / 16;
    static_assert(a_loads <= geometry::warp_cols / 16);
    if (i < a_loads) {
      to.a[i] = load_slice<geometry, factor_side::left, AAlongDepth>(stage, geometry::top_of(warp) + (16 * i), slice);
    } else if (const int j = i - a_loads; j < geometry::warp_cols / 16) {
      to.b[j] = load_slice<geometry, factor_side::right, BAlongDepth>(stage + geometry::b_offset,
                                                                      geometry::first_col(warp) + (16 * j), slice);
    }
  }

  /// Zigzags down 16 columns and up the next 16, so that each block reuses a factor of the one before.
  /// `between(i)`, called once for every 8 columns, spreads the next slice's loads among them.
  template <class Hook> SLUICE_DEVICE static void add_slice(sums_type& sums, const factors& both, Hook between) {
    constexpr int rows = geometry::warp_rows / 16;
    SLUICE_UNROLL
    for (int i = 0; i < rows * geometry::warp_cols / 8; ++i) {
      if (i % rows == 0) {
        between(i / rows);
      }
      const int strip = i / (2 * rows);
      const int along = i / 2 % rows;
      const int row = strip % 2 == 0 ? along : rows - 1 - along;
      const int side = (i + along) % 2;
      add_block<T>(geometry::block_of(sums, 16 * row, (16 * strip) + (8 * side)), both.a[row], both.b[strip], side);
    }
  }
};

/// As split.hpp describes. The main sum starts afresh in every step.
template <int Rows, int Cols, int Across>
struct split_arithmetic : mma_geometry<__half, Rows, Cols, Across, 2>, split_scaling {
  using geometry = mma_geometry<__half, Rows, Cols, Across, 2>;
  using typename geometry::sums_type;
  static constexpr layout a_layout = layout::along_depth;
  static constexpr layout b_layout = layout::along_depth;

  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    sums = sums_type(0);
    sums_type correction(0);
    SLUICE_DO_NOT_UNROLL
    for (int step = 0; step < job.steps; ++step) {
      const std::uint32_t stage = shared_address(stages.acquire());
      halves a[geometry::warp_rows / 16];
      SLUICE_UNROLL
      for (int row = 0; row < geometry::warp_rows; row += 16) {
        a[row / 16] = load<factor_side::left>(stage, geometry::top_of(job.warp) + row);
      }
      SLUICE_UNROLL
      for (int col = 0; col < geometry::warp_cols; col += 16) {
        const halves b = load<factor_side::right>(stage + geometry::b_offset, geometry::first_col(job.warp) + col);
        SLUICE_UNROLL
        for (int i = 0; i < geometry::warp_rows / 8; ++i) {
          add_step(geometry::block_of(sums, i / 2 * 16, col + (i % 2 * 8)),
                   geometry::block_of(correction, i / 2 * 16, col + (i % 2 * 8)), a[i / 2], b, i % 2);
        }
      }
    }
    add_scaled(sums, correction, 1.0F / low_half_scale);
  }

private:
  /// Both slices of 16 lines.
  struct halves {
    words<4> high[2];
    words<4> low[2];
  };

  template <factor_side Side> SLUICE_DEVICE static halves load(std::uint32_t tile, int line) {
    const auto one = [&](int plane, int slice) {
      return load_slice<geometry, Side, true>(tile + (plane * geometry::plane_bytes), line, slice);
    };
    return {{one(0, 0), one(0, 1)}, {one(1, 0), one(1, 1)}};
  }

  SLUICE_DEVICE static void add_step(slot<float>* sums, slot<float>* correction, const halves& a, const halves& b,
                                     int block) {
    fragment<float, tensor_shape(16, 8)> main(0);
    SLUICE_UNROLL
    for (int slice = 0; slice < 2; ++slice) {
      add_block<__half>(main.held, a.high[slice], b.high[slice], block);
      add_block<__half>(correction, a.high[slice], b.low[slice], block);
      add_block<__half>(correction, a.low[slice], b.high[slice], block);
    }
    SLUICE_UNROLL
    for (int i = 0; i < 4; ++i) {
      sums[i].value += main.held[i].value;
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail::portable
