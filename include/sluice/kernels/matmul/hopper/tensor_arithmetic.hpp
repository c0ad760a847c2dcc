// Half, bfloat16, tf32 and 8-bit integers, by wgmma.
#pragma once

#include <sluice/kernels/matmul/fragment.hpp>
#include <sluice/kernels/matmul/hopper/wgmma.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

/// A tile of 128 rows in which each consumer warp holds 16, as the tensor cores lay them out.
template <class T, int Cols, int Cluster, int Planes = 1>
struct tensor_geometry : tile_geometry<T, 16 * consumer_warps, Cols, Cluster, Planes> {
  using sums_type = fragment<product_t<T, T>, tensor_shape(16, Cols)>;

  SLUICE_DEVICE static int first_row(int warp) { return (16 * warp) + sums_type::group(); }

  /// Where the rows of a warp's group of four start in a stage.
  SLUICE_DEVICE static int a_offset(int warp) { return (warp / 4) * wgmma_rows * row_bytes; }
};

template <class T, int Cols, int Cluster> struct tensor_arithmetic : tensor_geometry<T, Cols, Cluster> {
  using typename tensor_geometry<T, Cols, Cluster>::sums_type;
  static constexpr int depth = tensor_arithmetic::tile_geometry::depth;
  static constexpr layout a_layout = sizeof(T) == 2 ? layout::either : layout::along_depth;
  static constexpr layout b_layout = a_layout;
  static constexpr bool rounds_to_tf32 = std::same_as<T, float>;

  /// A narrow tile waits for shared memory, not for the tensor cores.
  static constexpr index_t step_clocks = std::max(4 * Cols, 400);

  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    if constexpr (a_layout == layout::along_depth) {
      multiply_as<true, true>(sums, stages, job);
    } else if (job.a_along_depth) {
      job.b_along_depth ? multiply_as<true, true>(sums, stages, job) : multiply_as<true, false>(sums, stages, job);
    } else {
      job.b_along_depth ? multiply_as<false, true>(sums, stages, job) : multiply_as<false, false>(sums, stages, job);
    }
  }

private:
  /// Each step is started before the one before it is waited for, so the tensor cores always have work queued.
  template <bool AAlongDepth, bool BAlongDepth, class Stages>
  SLUICE_DEVICE static void multiply_as(sums_type& sums, Stages& stages, const tile_job& job) {
    const auto step = [&](int slices, bool first) {
      const std::byte* stage = stages.acquire();
      begin_group();
      SLUICE_UNROLL
      for (int slice = 0; slice < slices; ++slice) {
        wgmma<T, AAlongDepth, BAlongDepth>(sums.held, stage + tensor_arithmetic::a_offset(job.warp),
                                           stage + tensor_arithmetic::b_offset, slice);
      }
      end_group();
      await_groups<1>();
      if (!first) {
        stages.release();
      }
    };
    settle(sums.held);
    int done = 0;
    for (; done + (depth / slices_per_step) < job.depth; done += depth) {
      step(slices_per_step, done == 0);
    }
    if (done < job.depth) { // What is left fits in one slice.
      step(1, done == 0);
    }
    await_groups<0>();
    stages.release();
    settle(sums.held);
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper
