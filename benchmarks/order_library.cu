// Selections and sorts of rows, as a library for against_pytorch_order.py.
#include "succeeds.hpp"

#include <sluice/pipeline.hpp>

#include <cuda_fp16.h>

namespace sl = sluice;

using found = sl::indexed<float>;

// The pointers are to device memory. They return whether they worked.
extern "C" bool top_k(std::size_t rows, std::size_t cols, std::size_t k, const float* x, found* best) {
  return succeeds([&] {
    sl::per_row(sl::async(nullptr), sl::top_k(k))(sl::pitched_view(x, rows, cols), sl::pitched_view(best, rows, k));
  });
}

extern "C" bool argsort(std::size_t rows, std::size_t cols, const float* x, sl::index_t* order) {
  return succeeds([&] {
    sl::per_row(sl::async(nullptr), sl::argsort)(sl::pitched_view(x, rows, cols), sl::pitched_view(order, rows, cols));
  });
}

extern "C" bool nearest(std::size_t queries, std::size_t known, std::size_t depth, std::size_t k, const __half* q,
                        const __half* x, const float* norms, found* best) {
  const auto distance = [=] SLUICE_FN(sl::index_t, sl::index_t j, float dot) { return norms[j] - (2 * dot); };
  return succeeds([&] {
    const auto dots =
        sl::views::matmul(sl::pitched_view(q, queries, depth), sl::views::transpose(sl::pitched_view(x, known, depth)));
    sl::per_row(sl::async(nullptr), sl::bottom_k(k))(dots | sl::views::transform_indexed(distance),
                                                     sl::pitched_view(best, queries, k));
  });
}
