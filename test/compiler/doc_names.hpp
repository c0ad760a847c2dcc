// What the docs' snippets may use without declaring it.
#pragma once

#include <sluice/compat.hpp>
#include <sluice/dlpack.hpp>

#ifdef WITH_MPI
#include <sluice/mpi.hpp>
#endif

#include <sluice/range_v3.hpp>

#include <cuda/std/mdspan>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/stride.hpp>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <iostream>

namespace sl = sluice;

inline constexpr struct positive_fn {
  SLUICE_FN bool operator()(float v) const { return v > 0; }
} positive;
inline constexpr struct square_fn {
  SLUICE_FN float operator()(float v) const { return v * v; }
} square, f;
inline constexpr struct relu_and_flag_fn {
  SLUICE_FN cuda::std::tuple<float, bool> operator()(float v) const { return {v > 0 ? v : 0, v > 0}; }
} relu_and_flag;

extern std::size_t n, rows, cols, bytes, host_bytes;
extern float *pointer, *host_pointer;
extern std::vector<float> host_range, row_major_host_range;
extern sl::device_vector<float> x, y, kept, values, shard;
extern sl::device_vector<int> offsets, squared_lengths;
extern sl::device_matrix<float> a, b, c, m, out;
extern sl::device_matrix<std::uint8_t> queries, known;
extern sl::bit_mask other;
extern sl::stream s;
extern CUstream_st* stream;
extern DLManagedTensor* tensor;

#ifdef __CUDA_NO_HALF_OPERATORS__
#include <cuda_fp16.h>

/// What docs/ecosystem.md says needs none of half's operators and conversions.
inline float uses_halves(sl::device_matrix<__half>& halves) {
  sl::fill(halves, __float2half(1));
  std::cout << halves << sl::matmul(halves, halves) << sl::per_row(sl::sum)(halves) << sl::argmax(halves).index;
  std::cout << (sl::views::matmul(halves, halves) | sl::per_row(sl::argmin));
  return sl::sum(halves);
}
#endif
