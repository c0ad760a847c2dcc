// Float accuracy from half-precision tensor cores, after Ootomo and Yokota.
//
// Each line of an operand is scaled by a power of two into half's range, and each float is then written as
// high + low / 2^11. The product is high * high + (high * low + low * high) / 2^11.
#pragma once

#include <sluice/matmul/kernels/hopper/tensor_arithmetic.hpp>
#include <sluice/matmul/kernels/split_findings.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

inline constexpr float low_half_scale = 2048.0F;

/// For each matrix its high halves and then its low ones, and for each line the power of two that undoes its scaling.
struct split_operand {
  held_operand<__half> halves;
  buffer<int> exponents;
};

/// src/matmul/split.cu defines it. It adds to `findings`.
split_operand split_into_halves(const call& running, operand<float> from, index_t batches, unsigned* findings);

/// `value * 2^exponent`, for exponents beyond float's own too.
SLUICE_DEVICE float times_power_of_two(float value, int exponent) {
  const auto power = [](int e) { return __int_as_float((max(-126, min(e, 127)) + 127) << 23); };
  return value * power(exponent / 2) * power(exponent - (exponent / 2));
}

struct split_arithmetic : tensor_geometry<__half, 128, 2, 2> {
  const int* a_exponents;
  const int* b_exponents;
  shape extent;

  /// The tensor cores round toward zero as they add. So the main sum starts afresh twice in every step, and the
  /// pieces are added on the ordinary cores. The correction is too small for its rounding to matter.
  template <class Stages> SLUICE_DEVICE void multiply(sums_type& sums, Stages& stages, const tile_job& job) const {
    sums = sums_type(0);
    sums_type main(0);
    sums_type correction(0);
    settle(main.held);
    settle(correction.held);
    for (int done = 0; done < job.depth; done += depth) {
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

  SLUICE_DEVICE void unscale(sums_type& sums, index_t matrix, cell first) const {
    const room left(extent, first);
    const int* of_rows = a_exponents + (matrix * extent.rows) + first.row;
    const int* of_cols = b_exponents + (matrix * extent.cols) + first.col;
    SLUICE_UNROLL
    for (int r = 0; r < sums_type::rows; ++r) {
      const int of_row = r * sums_type::row_step < left.rows ? of_rows[r * sums_type::row_step] : 0;
      SLUICE_UNROLL
      for (int c = 0; c < sums_type::cols; ++c) {
        const int of_col = sums_type::col_offset(c) < left.cols ? of_cols[sums_type::col_offset(c)] : 0;
        sums(r, c) = times_power_of_two(sums(r, c), of_row + of_col);
      }
    }
  }

private:
  SLUICE_DEVICE static void add_scaled(sums_type& sums, const sums_type& part, float factor) {
    SLUICE_UNROLL
    for (int i = 0; i < sums_type::rows * sums_type::cols; ++i) {
      sums.held[i].value += factor * part.held[i].value;
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper
