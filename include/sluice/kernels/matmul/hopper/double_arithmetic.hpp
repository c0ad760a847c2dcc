// Doubles, by the warp-wide tensor-core instruction: wgmma has no form for them.
#pragma once

#include <sluice/kernels/matmul/hopper/tensor_arithmetic.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

template <int Cols> struct double_arithmetic : tensor_geometry<double, Cols, 1> {
  using typename tensor_geometry<double, Cols, 1>::sums_type;
  static constexpr int depth = double_arithmetic::tile_geometry::depth;
  static constexpr layout a_layout = layout::either;
  static constexpr layout b_layout = layout::either;
  static constexpr index_t step_clocks = (16 * Cols) + 100;

  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    for (int done = 0; done < job.depth; done += depth) {
      const std::byte* stage = stages.acquire();
      if (16 * job.warp < job.rows) {
        add_step(sums, stage, job);
      }
      stages.release();
    }
  }

private:
  /// Where this lane's element lies among 16 lines, for one of a step's four instructions. The lanes share out
  /// the depth in an order that meets no bank twice in either layout.
  SLUICE_DEVICE static int place(bool along_depth, int line, int slice) {
    const int turn = sums_type::turn();
    const int k = (turn & 1) | ((turn ^ slice) << 1) | ((turn & 2) << 2);
    return along_depth ? swizzled(line, 8 * k) : swizzled(k, 8 * line);
  }

  SLUICE_DEVICE static void add_step(sums_type& sums, const std::byte* stage, const tile_job& job) {
    constexpr int box_bytes = double_arithmetic::box_bytes;
    const auto load = [](const std::byte* box, int at) { return *reinterpret_cast<const double*>(box + at); };
    const int line = sums_type::group();
    SLUICE_UNROLL
    for (int slice = 0; slice < 4; ++slice) {
      const double upper = load(stage + (job.warp * box_bytes), place(job.a_along_depth, line, slice));
      const double lower = load(stage + (job.warp * box_bytes), place(job.a_along_depth, line + 8, slice));
      SLUICE_UNROLL
      for (int j = 0; j < Cols / 8; ++j) {
        const double col = load(stage + double_arithmetic::b_offset + ((j / 2) * box_bytes),
                                place(job.b_along_depth, line + (8 * (j % 2)), slice));
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+d"(sums(0, 2 * j)), "+d"(sums(0, (2 * j) + 1)), "+d"(sums(1, 2 * j)), "+d"(sums(1, (2 * j) + 1))
            : "d"(upper), "d"(lower), "d"(col));
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper
