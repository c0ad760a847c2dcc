// The ring of buffers in shared memory between the producer and the consumers.
#pragma once

#include <sluice/matmul/kernels/hopper/async_copy.hpp>
#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

inline constexpr int consumer_warps = 8;

/// A block's tile, and the shared memory that one step of it takes: `row_bytes` of depth for each line.
///
/// An operand that runs along the depth lies as `[line][k]`. One that runs across the lines lies as square boxes
/// of `[k][line]`. The blocks of a cluster lie one below the other, and each loads a part of B for all.
/// An operand may come in several `Planes`, which follow each other here as they do in global memory.
template <class T, int Rows, int Cols, int Cluster, int Planes = 1> struct tile_geometry {
  using element = T;
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int depth = row_bytes / sizeof(T);
  static constexpr int cluster = Cluster;
  static constexpr int planes = Planes;

  static constexpr int box_bytes = depth * row_bytes;
  static constexpr int b_offset = Rows * row_bytes;
  static constexpr int plane_bytes = (Rows + std::max(Cols, 32)) * row_bytes; // A box of floats has 32 lines.
  static constexpr int stage_bytes = Planes * plane_bytes;
  static constexpr int stages = std::min(8, 192 * 1024 / stage_bytes);

  static constexpr int narrowest = Cols;
  static constexpr bool rounds_to_tf32 = false;
};

template <class Geometry> struct stage_ring {
  alignas(1024) std::byte data[Geometry::stages][Geometry::stage_bytes];
  barrier filled[Geometry::stages];
  barrier emptied[Geometry::stages];

  SLUICE_DEVICE void set_up() {
    for (int i = 0; i < Geometry::stages; ++i) {
      filled[i].set_up(1);
      emptied[i].set_up(consumer_warps * Geometry::cluster);
    }
    publish_to_copy_engine();
  }
};

template <int Stages> struct ring_position {
  int stage = 0;
  int lap = 0; ///< Modulo 2.

  SLUICE_DEVICE void advance() {
    if (++stage == Stages) {
      stage = 0;
      lap ^= 1;
    }
  }
};

/// A consumer warp's way round the ring. It may hold several stages, and gives them back oldest first.
template <class Geometry> class stage_reader {
public:
  SLUICE_DEVICE explicit stage_reader(stage_ring<Geometry>& ring) : ring_(ring) {}

  SLUICE_DEVICE const std::byte* acquire() {
    ring_.filled[next_.stage].wait(next_.lap);
    const std::byte* data = ring_.data[next_.stage];
    next_.advance();
    return data;
  }

  /// For a stage that this warp has read with its own loads, which the copy engine must not overtake.
  SLUICE_DEVICE void release_after_loads() {
    publish_to_copy_engine();
    release();
  }

  /// For one that only wgmma has read, which is ordered with the copy engine as it is.
  SLUICE_DEVICE void release() {
    simt::warp_barrier();
    if (lane_index() < Geometry::cluster) {
      ring_.emptied[oldest_.stage].arrive_in(lane_index());
    }
    oldest_.advance();
  }

private:
  stage_ring<Geometry>& ring_;
  ring_position<Geometry::stages> next_;
  ring_position<Geometry::stages> oldest_;
};

/// What an arithmetic is told of the tile that it multiplies.
struct tile_job {
  int depth;
  bool a_along_depth;
  bool b_along_depth;
  int rows; ///< How many of the tile's rows are real,
  int cols; ///< and of its columns. The other sums may be left unset.
  int warp; ///< Among the consumers.
};

} // namespace SLUICE_NAMESPACE::detail::hopper
