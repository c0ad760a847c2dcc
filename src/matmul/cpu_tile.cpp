// The host build's inner loops for the built-in types.
#include <sluice/matmul/cpu_tile.hpp>

#include <array>

namespace SLUICE_NAMESPACE::detail {
namespace {

/// `count` lines as 16-bit integers, `stride` apart. What lies past their ends is zero.
template <class T>
void widen_lines(const operand<T>& from, index_t matrix, cell first, shape count, index_t stride, std::int16_t* to) {
  for (index_t line = 0; line < count.rows; ++line, to += stride) {
    const T* source = from.address(matrix, first.row + line, first.col);
    if (from.along_depth()) {
      std::copy_n(source, count.cols, to);
    } else {
      for (index_t k = 0; k < count.cols; ++k) {
        to[k] = source[k * from.pitch]; // NOLINT(*-signed-char-misuse, cert-str34-c): it is a number
      }
    }
    std::fill(to + count.cols, to + stride, 0);
  }
}

/// Bytes are summed as inner products of 16-bit integers, for which CPUs multiply and add pairs in one instruction.
template <class T> void sum_inner_products(const product<T>& p, const cpu_tile_job<std::int32_t>& job) {
  constexpr index_t height = 3;
  constexpr index_t width = 4;
  const index_t stride = std::min<index_t>(1024, round_up(p.depth(), 16));
  std::vector<std::int16_t> a(static_cast<std::size_t>(round_up(job.extent.rows, height) * stride));
  std::vector<std::int16_t> b(static_cast<std::size_t>(width * stride));

  for (index_t first = 0; first < p.depth(); first += stride) {
    const index_t depth = std::min(stride, p.depth() - first);
    const index_t padded = round_up(depth, 16);
    widen_lines(p.a, job.matrix, {job.corner.row, first}, {job.extent.rows, depth}, stride, a.data());
    for (index_t col = 0; col < job.extent.cols; col += width) {
      const shape lines{std::min(width, job.extent.cols - col), depth};
      widen_lines(p.b, job.matrix, {job.corner.col + col, first}, lines, stride, b.data());
      for (index_t row = 0; row < job.extent.rows; row += height) {
        std::array<std::array<std::int32_t, width>, height> block{};
        for (index_t k = 0; k < padded; ++k) {
          for (index_t i = 0; i < height; ++i) {
            for (index_t j = 0; j < width; ++j) {
              block[i][j] += a[((row + i) * stride) + k] * b[(j * stride) + k];
            }
          }
        }
        for (index_t i = 0; i < height; ++i) {
          for (index_t j = 0; j < width; ++j) {
            std::int32_t& sum = job.sums[((row + i) * job.stride) + col + j];
            sum = static_cast<std::int32_t>(std::int64_t{sum} + block[i][j]); // It wraps, as on the GPU.
          }
        }
      }
    }
  }
}

template <class T> void sum_any(const product<T>& p, const cpu_tile_job<product_t<T, T>>& job) {
  if constexpr (byte_integer<T>) {
    sum_inner_products(p, job);
  } else {
    sum_outer_products(p, ordinary_algebra<T>{}, job);
  }
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx2,fma"), gnu::flatten]] void sum_with_avx2(const product<T>& p,
                                                             const cpu_tile_job<product_t<T, T>>& job) {
  sum_any(p, job);
}
#endif

} // namespace

template <class T> void sum_precompiled_tile(const product<T>& p, const cpu_tile_job<product_t<T, T>>& job) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sum_with_avx2(p, job);
    return;
  }
#endif
  sum_any(p, job);
}

template void sum_precompiled_tile(const product<float>&, const cpu_tile_job<float>&);
template void sum_precompiled_tile(const product<double>&, const cpu_tile_job<double>&);
template void sum_precompiled_tile(const product<std::int8_t>&, const cpu_tile_job<std::int32_t>&);
template void sum_precompiled_tile(const product<std::uint8_t>&, const cpu_tile_job<std::int32_t>&);

} // namespace SLUICE_NAMESPACE::detail
