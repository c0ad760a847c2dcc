// The matmul kernels' tile sizes and costs, tuned on an H100. The pipelines' own tiles are in choice.hpp,
// hopper/matmul.hpp and portable/matmul.hpp.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

/// For values of at most `Bytes`.
template <std::size_t Bytes> struct tiled_tuning {
  static constexpr int threads = 256;

  /// While one block waits at a barrier, the other multiplies.
  static constexpr int resident_blocks = 2;

  /// A thread holds a square of sums that fills at most 64 registers.
  static constexpr int thread_side = Bytes <= 4 ? 8 : 4 >> (int{Bytes > 16} + int{Bytes > 32});

  /// Enough work between barriers to hide a load from global memory, within 48 KB of shared memory.
  static constexpr int depth = 16;
};

struct small_batch_tuning {
  static constexpr int threads = 128;
  static constexpr int block_bytes = 40 * 1024;

  // The elements of one result.
  static constexpr int most_for_single_sums = 25;
  static constexpr int most_for_square_sums = 600;
};

struct times_vector_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  static constexpr int packs = 4;
  static constexpr int warps_to_fill = 256; ///< For each multiprocessor, so that the last wave is a small part.
};

struct turing_tuning {
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 2;

  /// A warp's 32 x 128 sums take half of its registers.
  static constexpr int side = 128;
};

/// For the kernels that turn or split an operand. Memory limits them, so their registers need no cap.
struct prepare_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1;
};

struct add_splits_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1;

  /// In flight for each thread. The elements are few, so latency decides the time.
  static constexpr int loads = 8;
};

/// The library's own products are compiled for all of a pipeline's tiles. With a user's epilogue, more than two would
/// take longer to compile than they are likely to save, unless the third is made for epilogues.
enum class tile_choice : std::uint8_t { two, all };

/// What decides how a product is cut.
struct plan_tuning {
  /// Narrower tiles come in multiples of this, so that 16-bit rows still start on a cache line.
  static constexpr index_t width_unit = 64;

  /// The columns that are not split come in multiples of this, which every narrower tile's width divides.
  static constexpr index_t head_unit = 256;

  /// A shorter split would be mostly the filling of the pipeline.
  static constexpr index_t fewest_steps = 4;

  /// To store a tile. An epilogue's cost is not known, and is taken to be between a ReLU's and a GELU's.
  static constexpr index_t clocks_per_tile_col = 16;
  static constexpr index_t clocks_per_epilogue_col = 28;

  /// To hand a tile to other warps, and for those to store it.
  static constexpr index_t clocks_per_handed_col = 4;
  static constexpr index_t clocks_per_finished_col = 48;

  /// For a cluster to load a step of 100 lines from L2, while all do. Rows that start within a sector take longer.
  static constexpr index_t clocks_per_100_lines = 178;
  static constexpr index_t clocks_per_100_odd_lines = 210;

  /// The percentage by which such rows in both operands slow a kernel that minds them.
  static constexpr index_t odd_lines_percent = 20;

  /// For an extra pass, such as adding the splits: to allocate its memory and launch it,
  static constexpr index_t launch_clocks = 7000;

  /// and to write and read that memory.
  static constexpr index_t bytes_per_clock = 1000;
};

} // namespace SLUICE_NAMESPACE::detail
