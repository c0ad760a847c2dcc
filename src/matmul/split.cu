// Writes each float of an operand as two halves, for `precision::split`.
#include <sluice/detail/divider.hpp>
#include <sluice/detail/views/memory.hpp>
#include <sluice/matmul/kernels/host.hpp>
#include <sluice/matmul/kernels/repack.hpp>
#include <sluice/matmul/kernels/split.hpp>
#include <sluice/matmul/kernels/tuning.hpp>

#include <cuda_fp16.h>

namespace SLUICE_NAMESPACE::detail {
namespace {

/// A block reads its line twice, the second time from the cache: first for the largest element, then to split them all.
struct split_kernel : prepare_tuning {
  static constexpr int packs = 4;

  /// The largest element is scaled to this power of two, or just above: the highest that cannot round to infinity.
  static constexpr int top_exponent = 14;

  /// Below half's least normal number, an element is off by up to 2^-36, and its term by 2^-21.
  static constexpr float least_exact = 0x1p-14F;

  /// If three quarters of every line are this large, half the terms of each sum are at least 64. A float's own
  /// rounding of such a sum is more than all that can have been lost.
  static constexpr float least_large = 8.0F;

  struct shared {
    unsigned largest;
    unsigned small_count;
  };

  operand<float> from;
  memory_view<span<const float>> floats; ///< From its first element on.
  memory_view<pitched_view<__half>> halves;
  divider lines_per_matrix;
  int* exponents;
  unsigned* findings;

  SLUICE_DEVICE void operator()(shared& memory) const {
    if (simt::thread_index() == 0) {
      memory = {};
    }
    simt::barrier();
    unsigned largest = 0; // As bits, which are ordered as the magnitudes are, with NaN above infinity.
    for_each_pack([&](index_t /*col*/, const pack<float, 4>& values) {
      SLUICE_UNROLL
      for (int k = 0; k < 4; ++k) {
        largest = max(largest, __float_as_uint(values[k]) & 0x7FFFFFFFU);
      }
    });
    atomicMax(&memory.largest, largest);
    simt::barrier();
    const float top = __uint_as_float(memory.largest);
    if (!isfinite(top)) {
      report(split_findings::not_finite);
      return;
    }

    const int exponent = top == 0 ? 0 : ilogbf(top) - top_exponent;
    atomicAdd(&memory.small_count, write_halves(exponent));
    simt::barrier();
    if (simt::thread_index() == 0) {
      exponents[simt::block_index()] = exponent;
      if (top != 0 && memory.small_count > from.depth / 4) {
        report(split_findings::thin_line);
      }
    }
  }

  /// Returns how many of this thread's elements are small.
  SLUICE_DEVICE unsigned write_halves(int exponent) const {
    const cell line = lines_per_matrix.split(simt::block_index());
    const index_t high_row = (2 * line.row * lines_per_matrix.divisor()) + line.col;
    unsigned small_count = 0;
    bool lost_bits = false;
    for_each_pack([&](index_t col, const pack<float, 4>& values) {
      pack<__half, 4> high;
      pack<__half, 4> low;
      SLUICE_UNROLL
      for (int k = 0; k < 4; ++k) {
        const float scaled = times_power_of_two(values[k], -exponent);
        high.set(k, __float2half_rn(scaled));
        low.set(k, __float2half_rn((scaled - __half2float(high[k])) * low_half_scale));
        small_count += fabsf(scaled) < least_large ? 1 : 0;
        lost_bits |= fabsf(scaled) < least_exact && values[k] != 0;
      }
      halves.store(cell{high_row, col}, high, 4);
      halves.store(cell{high_row + lines_per_matrix.divisor(), col}, low, 4);
    });
    if (lost_bits) {
      report(split_findings::lost_bits);
    }
    return small_count;
  }

  /// Visits this thread's packs of the line, with zeros past its end.
  template <class Visit> SLUICE_DEVICE void for_each_pack(Visit visit) const {
    const index_t length = from.depth;
    const cell line = lines_per_matrix.split(simt::block_index());
    const index_t start = from.address(line.row, line.col, 0) - from.data;
    for (index_t first = 4 * simt::thread_index(); first < length; first += 4 * threads * packs) {
      pack<float, 4> fetched[packs];
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        const index_t col = first + (4 * threads * p);
        const int count = share_of(length - col, 4);
        fetched[p] = floats.fetch<4>(start + col, count);
        SLUICE_UNROLL
        for (int k = 0; k < 4; ++k) {
          if (k >= count) {
            fetched[p].set(k, 0);
          }
        }
      }
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        if (const index_t col = first + (4 * threads * p); col < length) {
          visit(col, fetched[p]);
        }
      }
    }
  }

  SLUICE_DEVICE void report(unsigned finding) const {
    if ((__ldcg(findings) & finding) == 0) {
      simt::atomic_or(findings, finding);
    }
  }
};

} // namespace

split_operand split_into_halves(const call& running, operand<float> from, index_t batches, unsigned* findings) {
  const held_operand<float> source = repacked(running, from, batches, {layout::along_depth});
  const index_t lines = batches * from.lines;
  const index_t stride = round_up(from.depth, row_bytes / sizeof(__half));
  auto storage = buffer<__half>::scratch(running, 2 * lines * stride);
  if (zeroes_padding()) {
    running.set_bytes(storage.data(), 0, storage.size() * sizeof(__half));
  }
  auto exponents = buffer<int>::scratch(running, lines);

  const span<const float> floats(source.data, static_cast<std::size_t>(from.depth));
  const pitched_view<__half> halves(storage.data(), 2 * lines, stride);
  launch(running, lines * from.depth, lines,
         split_kernel{
             {}, source, memory_view(floats), memory_view(halves), divider(from.lines), exponents.data(), findings});
  const operand<__half> planes{halves.data(), static_cast<index_t>(halves.pitch()), from.lines, from.depth,
                               layout::along_depth};
  return {{planes, std::move(storage)}, std::move(exponents)};
}

} // namespace SLUICE_NAMESPACE::detail
