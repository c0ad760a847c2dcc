// The layers. `x` is a layer's input and `y` its output; `dx` and `dy` are the loss's gradients with respect to them.
#pragma once

#include <sluice/pipeline.hpp>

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

  [[nodiscard]] constexpr std::size_t size() const { return images * channels * pixels; }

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

/// Of each row. Values may be minus infinity, as masked ones are, though not all of a row's.
/// The row stays on the chip between its reduction and its division.
inline void softmax(input_rows x, output_rows y) {
  const auto share = [] SLUICE_FN(float v, float log_total) { return std::exp(v - log_total); };
  sl::per_row(sl::reduce_then(sl::logsumexp, share))(x, y);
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

/// What a layer norm keeps of each row, for its backward pass.
struct standardiser {
  float mean;
  float factor;

  SLUICE_FN float operator()(float v) const { return (v - mean) * factor; }
};

inline constexpr float epsilon = 1e-5F;

/// `gains` and `biases` have a value for each column.
inline void layer_norm(input gains, input biases, input_rows x, output_rows y, sl::span<standardiser> saved) {
  const auto summarise = []
      SLUICE_FN(sl::moments_of<float> row) { return standardiser{row.mean, 1 / std::sqrt(row.variance() + epsilon)}; };
  const auto apply = []
      SLUICE_FN(float v, float gain, float bias, standardiser standard) { return (standard(v) * gain) + bias; };
  const auto of_row = sl::views::elements<0> | sl::moments | sl::transform(summarise) | sl::views::tee(saved);
  const auto in_each_row = sl::views::broadcast_row(x.rows());
  sl::per_row(sl::reduce_then(of_row, apply))(sl::views::zip(x, gains | in_each_row, biases | in_each_row), y);
}

/// With z the standardised input and g = gain dy, a row's dx is factor (g - mean(g) - z mean(g z)).
inline void layer_norm_backward(input gains, input_rows x, sl::span<const standardiser> saved, input_rows dy,
                                output_rows dx, output dgains, output dbiases) {
  using sl::views::elements;
  const auto standardisers = saved | sl::views::broadcast_col(x.cols());
  const auto terms = []
      SLUICE_FN(float v, standardiser standard, float g) { return cuda::std::tuple(g, g * standard(v)); };
  const auto chain = [] SLUICE_FN(float v, standardiser standard, float g, cuda::std::tuple<float, float> means) {
    const auto [of_g, of_g_z] = means;
    return standard.factor * (g - of_g - (standard(v) * of_g_z));
  };
  const auto both = [](auto reduction) { return sl::fanout(elements<0> | reduction, elements<1> | reduction); };

  const auto g = sl::views::zip(dy, gains | sl::views::broadcast_row(x.rows())) | sl::transform(std::multiplies<>{});
  sl::per_row(sl::reduce_then(sl::transform(terms) | both(sl::mean), chain))(sl::views::zip(x, standardisers, g), dx);
  sl::per_col(sl::transform(terms) | both(sl::sum))(sl::views::zip(x, standardisers, dy),
                                                    sl::views::zip(dbiases, dgains));
}

} // namespace layers
