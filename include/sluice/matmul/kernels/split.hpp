// Float accuracy from half-precision tensor cores, after Ootomo and Yokota.
//
// Each line of an operand is scaled by a power of two into half's range, and each float is then written as
// high + low / 2^11. The product is high * high + (high * low + low * high) / 2^11. The tensor cores round
// toward zero as they add. So the main sum starts afresh after every 32 of the depth, and the pieces are added on the
// ordinary cores. The correction is too small for its rounding to matter.
#pragma once

#include <sluice/matmul/kernels/fragment.hpp>
#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What splitting found in the operands, as bits of one word. It stays on the device, so that the host need not wait.
struct split_findings {
  static constexpr unsigned not_finite = 1;

  /// An element is so far below the largest of its line that two halves cannot hold all its bits,
  static constexpr unsigned lost_bits = 2;

  /// and that matters only if some line is mostly small. Otherwise large terms meet in every sum and drown the loss.
  static constexpr unsigned thin_line = 4;

  SLUICE_DEVICE static bool allow_split(unsigned found) {
    return (found & not_finite) == 0 && found != (lost_bits | thin_line);
  }
};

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

/// The base of an arithmetic that multiplies the halves.
struct split_scaling {
  const int* a_exponents;
  const int* b_exponents;
  shape extent;

  template <class Fragment> SLUICE_DEVICE void unscale(Fragment& sums, index_t matrix, cell first) const {
    const room left(extent, first);
    const int* of_rows = a_exponents + (matrix * extent.rows) + first.row;
    const int* of_cols = b_exponents + (matrix * extent.cols) + first.col;
    SLUICE_UNROLL
    for (int r = 0; r < Fragment::rows; ++r) {
      const int of_row = r * Fragment::row_step < left.rows ? of_rows[r * Fragment::row_step] : 0;
      SLUICE_UNROLL
      for (int c = 0; c < Fragment::cols; ++c) {
        const int of_col = Fragment::col_offset(c) < left.cols ? of_cols[Fragment::col_offset(c)] : 0;
        sums(r, c) = times_power_of_two(sums(r, c), of_row + of_col);
      }
    }
  }

  template <class Fragment> SLUICE_DEVICE static void add_scaled(Fragment& sums, const Fragment& part, float factor) {
    SLUICE_UNROLL
    for (int i = 0; i < Fragment::rows * Fragment::cols; ++i) {
      sums.held[i].value += factor * part.held[i].value;
    }
  }
};

template <class Arithmetic>
concept splits = std::derived_from<Arithmetic, split_scaling>;

/// With `findings` two kernels are launched, and they say which of them does the work.
template <class Arithmetic> SLUICE_DEVICE bool is_chosen(const unsigned* findings) {
  return findings == nullptr || split_findings::allow_split(*findings) == splits<Arithmetic>;
}

} // namespace SLUICE_NAMESPACE::detail
