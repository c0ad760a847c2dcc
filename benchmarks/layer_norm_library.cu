// Layer norm of bfloat16 rows and its backward pass, as C functions, which against_pytorch.py loads.
#include "succeeds.hpp"

#include <sluice/pipeline.hpp>

#include <cuda_bf16.h>

namespace {

namespace sl = sluice;
using bfloat16 = __nv_bfloat16;

struct two_sums {
  float first;
  float second;
  SLUICE_FN friend two_sums operator+(two_sums a, two_sums b) { return {a.first + b.first, a.second + b.second}; }
};

struct statistics {
  float mean;
  float inverse_deviation;

  [[nodiscard]] SLUICE_FN float normalise(float x) const { return (x - mean) * inverse_deviation; }
};

void normalise_rows(sl::pitched_view<const bfloat16> x, sl::span<const bfloat16> scale, sl::span<const bfloat16> shift,
                    sl::pitched_view<bfloat16> y, sl::span<statistics> saved) {
  const float per_col = 1.F / static_cast<float>(x.cols());
  const auto powers = [] SLUICE_FN(float v, bfloat16, bfloat16) { return two_sums{v, v * v}; };
  const auto summarise = [=] SLUICE_FN(two_sums sums) {
    const float mean = sums.first * per_col;
    return statistics{mean, rsqrtf(fmaxf((sums.second * per_col) - (mean * mean), 0) + 1e-5F)};
  };
  const auto apply = []
      SLUICE_FN(float v, float times, float plus, statistics of_row) { return (of_row.normalise(v) * times) + plus; };
  const auto reduction = sl::transform(powers) | sl::sum | sl::transform(summarise) | sl::views::tee(saved);
  sl::per_row(sl::reduce_then(reduction, apply))(
      sl::views::zip(x, sl::views::broadcast_row(scale, x.rows()), sl::views::broadcast_row(shift, x.rows())), y);
}

void find_gradients(sl::pitched_view<const bfloat16> dy, sl::pitched_view<const bfloat16> x,
                    sl::span<const bfloat16> scale, sl::span<const statistics> saved, sl::pitched_view<bfloat16> dx,
                    sl::span<two_sums> of_scale_and_shift) {
  const float per_col = 1.F / static_cast<float>(x.cols());
  const auto of_rows = sl::views::broadcast_col(saved, x.cols());
  const auto scaled_terms = [] SLUICE_FN(float d, float v, float times, statistics of_row) {
    return two_sums{d * times * of_row.normalise(v), d * times};
  };
  const auto gradient = [=] SLUICE_FN(float d, float v, float times, statistics of_row, two_sums sums) {
    return ((d * times) - (((of_row.normalise(v) * sums.first) + sums.second) * per_col)) * of_row.inverse_deviation;
  };
  sl::per_row(sl::async(nullptr), sl::reduce_then(sl::transform(scaled_terms) | sl::sum, gradient))(
      sl::views::zip(dy, x, sl::views::broadcast_row(scale, x.rows()), of_rows), dx);

  const auto terms = [] SLUICE_FN(float d, float v, statistics of_row) { return two_sums{d * of_row.normalise(v), d}; };
  sl::per_col(sl::transform(terms) | sl::sum)(sl::views::zip(dy, x, of_rows), of_scale_and_shift);
}

} // namespace

// The pointers are to device memory. `saved` is two floats for each row, and `of_scale_and_shift` for each column.
// They return whether they worked.
extern "C" bool layer_norm(std::size_t rows, std::size_t cols, const bfloat16* x, const bfloat16* scale,
                           const bfloat16* shift, bfloat16* y, void* saved) {
  return succeeds([&] {
    normalise_rows({x, rows, cols}, {scale, cols}, {shift, cols}, {y, rows, cols},
                   {static_cast<statistics*>(saved), rows});
  });
}

extern "C" bool layer_norm_backward(std::size_t rows, std::size_t cols, const bfloat16* dy, const bfloat16* x,
                                    const bfloat16* scale, const void* saved, bfloat16* dx, void* of_scale_and_shift) {
  return succeeds([&] {
    find_gradients({dy, rows, cols}, {x, rows, cols}, {scale, cols}, {static_cast<const statistics*>(saved), rows},
                   {dx, rows, cols}, {static_cast<two_sums*>(of_scale_and_shift), cols});
  });
}
