// By the warp-wide tensor-core instruction: doubles, for which wgmma has no form, and on Hopper tf32 in the layout
// that wgmma cannot read.
#pragma once

#include <sluice/matmul/kernels/stage.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T, int Cols> struct warp_arithmetic : tensor_geometry<T, Cols, 1> {
  using typename tensor_geometry<T, Cols, 1>::sums_type;
  static constexpr int depth = warp_arithmetic::tile_geometry::depth;
  static constexpr layout a_layout = layout::either;
  static constexpr layout b_layout = layout::either;
  static constexpr bool rounds_to_tf32 = std::same_as<T, float>;

  /// Doubles wait for the tensor cores, and tf32 for shared memory.
  static constexpr index_t step_clocks = ((rounds_to_tf32 ? 10 : 16) * Cols) + 100;

  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    sums = sums_type(0);
    with_layouts<a_layout>(job, [&]<bool A, bool B>(std::bool_constant<A>, std::bool_constant<B>) {
      SLUICE_DO_NOT_UNROLL
      for (int step = 0; step < job.steps; ++step) {
        const std::byte* stage = stages.acquire();
        if (16 * job.warp < job.rows) {
          add_step<A, B>(sums, stage, job.warp);
        }
        stages.release_after_loads();
      }
    });
  }

private:
  /// What a lane gives to one instruction from one line: a double, or two floats.
  using factors = pack<T, 8 / sizeof(T)>;

  /// The lanes share out the depth in an order that meets no bank twice in either layout.
  SLUICE_DEVICE static int depth_of(int slice, int i) {
    const int turn = sums_type::turn();
    return rounds_to_tf32 ? (8 * slice) + (((2 * turn) | (turn >> 1)) ^ i)
                          : (turn & 1) | ((turn ^ slice) << 1) | ((turn & 2) << 2);
  }

  /// This lane's factors from the 8 lines from `first` on.
  SLUICE_DEVICE static factors load(const std::byte* tile, bool along_depth, int first, int slice) {
    constexpr int size = sizeof(T);
    const std::byte* box = tile + (first / depth * warp_arithmetic::box_bytes);
    const int line = (first % depth) + sums_type::group();
    factors loaded;
    SLUICE_UNROLL
    for (int i = 0; i < 8 / size; ++i) {
      const int k = depth_of(slice, i);
      loaded.set(
          i, *reinterpret_cast<const T*>(box + (along_depth ? swizzled(line, size * k) : swizzled(k, size * line))));
    }
    return loaded;
  }

  template <bool AAlongDepth, bool BAlongDepth>
  SLUICE_DEVICE static void add_step(sums_type& sums, const std::byte* stage, int warp) {
    SLUICE_UNROLL
    for (int slice = 0; slice < row_bytes / slice_bytes; ++slice) {
      const factors upper = load(stage, AAlongDepth, 16 * warp, slice);
      const factors lower = load(stage, AAlongDepth, (16 * warp) + 8, slice);
      SLUICE_UNROLL
      for (int j = 0; j < Cols / 8; ++j) {
        add_block(&sums.held[4 * j], upper, lower, load(stage + warp_arithmetic::b_offset, BAlongDepth, 8 * j, slice));
      }
    }
  }

  /// Adds to 16 x 8 sums.
  SLUICE_DEVICE static void add_block(slot<T>* sums, const factors& upper, const factors& lower, const factors& col) {
    if constexpr (rounds_to_tf32) {
      asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+f"(sums[0].value), "+f"(sums[1].value), "+f"(sums[2].value), "+f"(sums[3].value)
          : "r"(__float_as_uint(upper[0])), "r"(__float_as_uint(lower[0])), "r"(__float_as_uint(upper[1])),
            "r"(__float_as_uint(lower[1])), "r"(__float_as_uint(col[0])), "r"(__float_as_uint(col[1])));
    } else {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
      SLUICE_UNROLL
      for (int half = 0; half < 2; ++half) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[2 * half].value), "+d"(sums[(2 * half) + 1].value)
            : "d"(half == 0 ? upper[0] : lower[0]), "d"(col[0]));
      }
#else
      asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(sums[0].value), "+d"(sums[1].value), "+d"(sums[2].value), "+d"(sums[3].value)
          : "d"(upper[0]), "d"(lower[0]), "d"(col[0]));
#endif
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
