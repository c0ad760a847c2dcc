// A step of both operands in shared memory, and the arithmetics that multiply it. Hopper's pipeline and the portable
// one fill it alike, so an arithmetic that needs none of Hopper's instructions serves both.
//
// An arithmetic derives from `tile_geometry`, and provides:
//
//   sums_type, first_row(warp)     A thread's fragment, and where it lies.
//   multiply(sums, stages, job)    Sets the sums. It acquires and releases one stage for each step of the depth.
//   a_layout, b_layout             What it can read.
//   step_clocks                    About how long a step takes.
#pragma once

#include <sluice/matmul/kernels/fragment.hpp>
#include <sluice/matmul/kernels/host.hpp>
#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

inline constexpr int consumer_warps = 8;

SLUICE_DEVICE std::uint32_t shared_address(const void* in_shared) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(in_shared));
}

/// Where byte `byte` of row `row` lies in a tile. Rows of half the length go in pairs.
template <int RowBytes = row_bytes> SLUICE_DEVICE int swizzled(int row, int byte) {
  return (row * RowBytes) + (byte ^ ((RowBytes == row_bytes ? row & 7 : (row >> 1) & 3) << 4));
}

/// A block's tile, and the shared memory that one step of it takes: `LineBytes` of depth for each line.
///
/// An operand that runs along the depth lies as `[line][k]`. One that runs across the lines lies as boxes of
/// `[k][line]`, with `row_bytes` of lines. The blocks of a cluster lie one below the other, and each loads a part of B
/// for all. An operand may come in several `Planes`, which follow each other here as they do in global memory.
template <class T, int Rows, int Cols, int Cluster, int Planes = 1, int LineBytes = row_bytes> struct tile_geometry {
  using element = T;
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int line_bytes = LineBytes;
  static constexpr int depth = LineBytes / sizeof(T);
  static constexpr int cluster = Cluster;
  static constexpr int planes = Planes;

  static constexpr int box_bytes = depth * row_bytes;
  static constexpr int b_offset = Rows * LineBytes;
  static constexpr int b_lines = std::max(Cols, 32); ///< A box of floats has 32.
  static constexpr int plane_bytes = (Rows + b_lines) * LineBytes;
  static constexpr int stage_bytes = Planes * plane_bytes;

  static constexpr int narrowest = Cols;
  static constexpr bool rounds_to_tf32 = false;
  static constexpr bool hands_over = false;    ///< Whether other warps store its sums.
  static constexpr bool minds_sectors = false; ///< Whether it is much slower on lines that start within a sector.

  /// Unless warps lie side by side, which only a sink that stores can take.
  SLUICE_DEVICE static int first_col(int /*warp*/) { return 0; }
};

/// A tile of 128 rows in which each warp holds 16, as the tensor cores lay them out.
template <class T, int Cols, int Cluster, int Planes = 1>
struct tensor_geometry : tile_geometry<T, 16 * consumer_warps, Cols, Cluster, Planes> {
  using sums_type = fragment<product_t<T, T>, tensor_shape(16, Cols)>;

  SLUICE_DEVICE static int first_row(int warp) { return (16 * warp) + sums_type::group(); }
};

/// Tensor cores take a slice of 32 bytes of the depth at a time.
inline constexpr int slice_bytes = 32;

/// What an arithmetic is told of the tile that it multiplies. What lies past the depth in the last step is zero.
struct tile_job {
  int steps;
  int last_depth; ///< Of the last step.
  bool a_along_depth;
  bool b_along_depth;
  int rows; ///< How many of the tile's rows are real,
  int cols; ///< and of its columns. The other sums may be left unset.
  int warp; ///< Among the consumers.
};

template <class Arithmetic>
SLUICE_DEVICE tile_job job_for(index_t depth, bool a_along_depth, bool b_along_depth, int rows, int cols, int warp) {
  const auto rounded = static_cast<std::uint64_t>(depth + Arithmetic::depth - 1);
  return {static_cast<int>(rounded / Arithmetic::depth),
          static_cast<int>(rounded % Arithmetic::depth) + 1,
          a_along_depth,
          b_along_depth,
          rows,
          cols,
          warp};
}

/// Calls `use(a_along_depth, b_along_depth)` with constants, so that each choice of layouts has a loop of its own.
template <layout Layout, class Use> SLUICE_DEVICE void with_layouts([[maybe_unused]] const tile_job& job, Use use) {
  constexpr std::true_type along;
  if constexpr (Layout == layout::along_depth) {
    use(along, along);
  } else if (constexpr std::false_type across; job.a_along_depth) {
    job.b_along_depth ? use(along, along) : use(along, across);
  } else {
    job.b_along_depth ? use(across, along) : use(across, across);
  }
}

} // namespace SLUICE_NAMESPACE::detail
