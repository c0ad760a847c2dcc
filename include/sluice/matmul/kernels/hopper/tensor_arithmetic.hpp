// Half, bfloat16, tf32 and 8-bit integers, by wgmma.
#pragma once

#include <sluice/matmul/kernels/fragment.hpp>
#include <sluice/matmul/kernels/hopper/wgmma.hpp>
#include <sluice/matmul/kernels/tuning.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

/// Where the rows of a warp's group of four start in a stage.
SLUICE_DEVICE int a_offset(int warp) { return (warp / 4) * wgmma_rows * row_bytes; }

template <class T, int Cols, int Cluster> struct tensor_arithmetic : tensor_geometry<T, Cols, Cluster> {
  using typename tensor_geometry<T, Cols, Cluster>::sums_type;
  static constexpr int depth = tensor_arithmetic::tile_geometry::depth;
  static constexpr layout a_layout = sizeof(T) == 2 ? layout::either : layout::along_depth;
  static constexpr layout b_layout = a_layout;
  static constexpr bool rounds_to_tf32 = std::same_as<T, float>;

  /// A narrow tile waits for shared memory, not for the tensor cores.
  static constexpr index_t step_clocks = std::max(4 * Cols, 400);
  static constexpr int narrowest = Cols > 256 ? 256 : std::min(Cols, 128);

  /// How many steps a warp leaves running while it starts the next. The rings of the tiles of 192 and 320
  /// columns hold too little work to spare a stage, so there the two groups of warps cover each other's waits.
  static constexpr int steps_ahead = Cols == 192 || Cols == 320 ? 0 : 1;

  /// The layouts and the width are spelt in the instruction, so each choice of them has a loop of its own.
  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
#if __CUDACC_VER_MAJOR__ < 13 // Its ptxas would wait after each instruction, for lack of knowing where the sums start.
    sums = sums_type(0);
    settle(sums.held);
#endif
    with_layouts<a_layout>(job, [&]<bool A, bool B>(std::bool_constant<A>, std::bool_constant<B>) {
      choose_width<A, B>(sums, stages, job);
    });
    if constexpr (steps_ahead > 0) {
      await_groups<0>();
      stages.release();
    }
    settle(sums.held);
  }

private:
  template <bool AAlongDepth, bool BAlongDepth, int Width = Cols, class Stages>
  SLUICE_DEVICE static void choose_width(sums_type& sums, Stages& stages, const tile_job& job) {
    if constexpr (constexpr int less = Width - plan_tuning::width_unit; less >= narrowest) {
      if (job.cols <= less) {
        choose_width<AAlongDepth, BAlongDepth, less>(sums, stages, job);
        return;
      }
    }
    start_steps<AAlongDepth, BAlongDepth, Width>(sums, stages, job);
  }

  template <bool AAlongDepth, bool BAlongDepth, int Width, class Stages>
  SLUICE_DEVICE static void start_steps(sums_type& sums, Stages& stages, const tile_job& job) {
    const auto step = [&](int slices, bool first) {
      const std::byte* stage = stages.acquire();
      begin_group();
      SLUICE_UNROLL
      for (int slice = 0; slice < slices; ++slice) {
        wgmma<T, Width, AAlongDepth, BAlongDepth>(sums.held, stage + a_offset(job.warp),
                                                  stage + tensor_arithmetic::b_offset, slice, !first || slice > 0);
      }
      end_group();
      await_groups<steps_ahead>();
      if (steps_ahead == 0 || !first) {
        stages.release();
      }
    };
    // A step of bytes is so deep that a last one which is mostly empty is worth cutting short.
    const bool ends_short = sizeof(T) == 1 && job.last_depth <= slice_bytes;
    int done = 0;
    SLUICE_DO_NOT_UNROLL
    for (; done < job.steps - int{ends_short}; ++done) {
      step(slices_per_step, done == 0);
    }
    if (ends_short) {
      step(1, done == 0);
    }
  }
};

/// For a product with an epilogue. This is the widest tile that leaves registers and shared memory for handover.hpp.
template <class T> struct handing_arithmetic : tensor_arithmetic<T, 192, 2> {
  static constexpr bool hands_over = true;
};

} // namespace SLUICE_NAMESPACE::detail::hopper
