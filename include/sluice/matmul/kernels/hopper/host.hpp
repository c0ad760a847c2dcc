// What Hopper's kernels ask of the driver. src/matmul/host.cpp defines it, so that no header needs cuda.h.
#pragma once

#include <sluice/detail/shape.hpp>
#include <sluice/matmul/kernels/host.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

/// The copy engine's description of a matrix in global memory: a `CUtensorMap`.
struct alignas(64) tensor_map {
  std::uint64_t opaque[16];
};

/// Matrices of one shape. `data` and both pitches are multiples of 16.
struct stacked_matrices {
  const void* data;
  index_t pitch;
  index_t matrix_pitch;
  shape each;
  index_t count;
  int element_bytes;
  bool round_to_tf32 = false;
};

/// A map whose copies move `box_rows` rows of `row_bytes`. Loads beyond an edge give zeros.
tensor_map map_of(const call& running, const stacked_matrices& matrices, int box_rows);

struct cluster_launch {
  const void* kernel;
  index_t clusters;
  int blocks_per_cluster;
  int threads;
  std::size_t shared_bytes;
};

SLUICE_OWN_RUNTIME void launch_clusters(const call& running, const cluster_launch& how, void** arguments);

} // namespace SLUICE_NAMESPACE::detail::hopper
