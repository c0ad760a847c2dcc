// The layers. `x` is a layer's input and `y` its output; `dx` and `dy` are the loss's gradients with respect to them.
#pragma once

#include <sluice/pipeline.hpp>

#include <cfloat>
#include <cmath>

namespace layers {

namespace sl = sluice;

using input = sl::span<const float>;
using output = sl::span<float>;
using input_rows = sl::pitched_view<const float>;
using output_rows = sl::pitched_view<float>;

inline void scale(float factor, input x, output y) {
  sl::transform(x, y, [=] SLUICE_FN(float v) { return factor * v; });
}

inline void scale_backward(float factor, input dy, output dx) { scale(factor, dy, dx); }

/// One pass writes both results. A warp gathers its bits of `active` by ballot, and stores whole words.
inline void relu(input x, output y, sl::bit_span active) {
  const auto value_and_flag = [] SLUICE_FN(float v) { return cuda::std::tuple(v > 0 ? v : 0, v > 0); };
  x | sl::transform(value_and_flag) | sl::into(sl::views::zip(y, active));
}

/// It reads a bit for each element, where `x` would cost 32.
inline void relu_backward(sl::const_bit_span active, input dy, output dx) {
  sl::transform(dy, active, dx, [] SLUICE_FN(float gradient, bool passed) { return passed ? gradient : 0; });
}

/// An NCHW tensor, as a matrix, has a row for each channel of each image.
struct nchw {
  std::size_t images;
  std::size_t channels;
  std::size_t pixels; ///< Height times width.

  [[nodiscard]] std::size_t size() const { return images * channels * pixels; }

  /// A lazy matrix of that shape, in which each element is its channel's value.
  [[nodiscard]] auto spread(input of_channel) const {
    return of_channel | sl::views::broadcast_row(images) | sl::views::broadcast_col(pixels);
  }
};

inline void prelu(nchw shape, input slopes, input x, output y) {
  sl::transform(x, shape.spread(slopes), y, [] SLUICE_FN(float v, float slope) { return v > 0 ? v : slope * v; });
}

inline void prelu_backward(nchw shape, input slopes, input x, input dy, output dx) {
  const auto chain = [] SLUICE_FN(float v, float slope, float gradient) { return v > 0 ? gradient : slope * gradient; };
  sl::views::zip(x, shape.spread(slopes), dy) | sl::transform(chain) | sl::into(dx);
}

/// The gradient of the slopes: a sum over the pixels, and then one over the images.
inline void prelu_slopes_backward(nchw shape, input x, input dy, output dslopes) {
  const auto term = [] SLUICE_FN(float v, float gradient) { return v > 0 ? 0 : v * gradient; };
  const auto of_plane = sl::views::zip(x, dy) | sl::transform(term) |
                        sl::views::as_matrix(shape.images * shape.channels, shape.pixels) | sl::per_row(sl::sum);
  sl::per_col(sl::sum)(of_plane | sl::views::as_matrix(shape.images, shape.channels), dslopes);
}

/// The sum of exp(v - peak) over some values, whose greatest is `peak`. Two of these join without overflow.
struct exponentials {
  float peak;
  float sum;

  friend SLUICE_FN exponentials operator+(exponentials a, exponentials b) {
    const exponentials higher = a.peak < b.peak ? b : a;
    const exponentials lower = a.peak < b.peak ? a : b;
    return {higher.peak, higher.sum + (lower.sum * std::exp(lower.peak - higher.peak))};
  }
};

/// Of each row. Values may be minus infinity, as masked ones are, though not all of a row's.
/// The row stays on the chip between its reduction and its division.
inline void softmax(input_rows x, output_rows y) {
  // Two peaks of minus infinity would have no difference. At the lowest float, a masked value adds nothing either.
  const auto alone = [] SLUICE_FN(float v) { return exponentials{v < -FLT_MAX ? -FLT_MAX : v, 1}; };
  const auto share = [] SLUICE_FN(float v, exponentials row) { return std::exp(v - row.peak) / row.sum; };
  sl::per_row(sl::reduce_then(sl::transform(alone) | sl::reduce(std::plus<>{}), share))(x, y);
}

/// dx = y (dy - y . dy), row by row.
inline void softmax_backward(input_rows y, input_rows dy, output_rows dx) {
  const auto dot = sl::transform(std::multiplies<>{}) | sl::sum;
  const auto chain = [] SLUICE_FN(cuda::std::tuple<float, float> element, float row_dot) {
    const auto [share, gradient] = element;
    return share * (gradient - row_dot);
  };
  sl::per_row(sl::reduce_then(dot, chain))(sl::views::zip(y, dy), dx);
}

} // namespace layers
