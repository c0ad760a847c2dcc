// Split floats by wgmma, as ../split.hpp describes.
#pragma once

#include <sluice/matmul/kernels/hopper/tensor_arithmetic.hpp>
#include <sluice/matmul/kernels/split.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

struct split_arithmetic : tensor_geometry<__half, 128, 2, 2>, split_scaling {
  /// The main sum starts afresh twice in every step.
  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    sums = sums_type(0);
    sums_type main(0);
    sums_type correction(0);
    settle(main.held);
    settle(correction.held);
    for (int step = 0; step < job.steps; ++step) {
      const std::byte* stage = stages.acquire();
      const std::byte* a = stage + a_offset(job.warp);
      const std::byte* b = stage + b_offset;
      SLUICE_UNROLL
      for (int first = 0; first < slices_per_step; first += 2) {
        begin_group();
        SLUICE_UNROLL
        for (int slice = first; slice < first + 2; ++slice) {
          wgmma<__half, cols>(main.held, a, b, slice, slice > first);
          wgmma<__half, cols>(correction.held, a, b + plane_bytes, slice);
          wgmma<__half, cols>(correction.held, a + plane_bytes, b, slice);
        }
        end_group();
        await_groups<0>();
        settle(main.held);
        if (first > 0) {
          stages.release();
        }
        add_scaled(sums, main, 1.0F);
        settle(sums.held);
      }
    }
    settle(correction.held);
    add_scaled(sums, correction, 1.0F / low_half_scale);
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper
