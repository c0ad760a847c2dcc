// Runs scale, ReLU, PReLU, softmax and layer norm forward and backward. layers.hpp holds them.
#include "example.hpp"
#include "layers.hpp"

#include <array>
#include <numbers>

namespace layers {
namespace {

using example::check_close;

constexpr nchw shape{6, 19, 27 * 31};

/// An input and an output's gradient, on both sides, and room for the results.
struct batch {
  std::vector<float> host_x = example::random_floats(1, shape.size(), -4, 4);
  std::vector<float> host_dy = example::random_floats(2, shape.size());
  sl::device_vector<float> x{host_x};
  sl::device_vector<float> dy{host_dy};
  sl::device_vector<float> y{shape.size(), sl::uninitialized};
  sl::device_vector<float> dx{shape.size(), sl::uninitialized};
};

void try_scale(batch& b) {
  scale(0.3F, b.x, b.y);
  scale_backward(0.3F, b.dy, b.dx);

  check_close(b.y, [&](std::size_t i) { return 0.3 * b.host_x[i]; }, "scale");
  check_close(b.dx, [&](std::size_t i) { return 0.3 * b.host_dy[i]; }, "scale, backward");
}

void try_relu(batch& b) {
  sl::bit_mask active(shape.size());
  relu(b.x, b.y, active);
  relu_backward(active, b.dy, b.dx);

  check_close(b.y, [&](std::size_t i) { return std::max(b.host_x[i], 0.F); }, "ReLU", 0);
  check_close(b.dx, [&](std::size_t i) { return b.host_x[i] > 0 ? b.host_dy[i] : 0; }, "ReLU, backward", 0);
  std::printf("  it kept a mask of %zu bytes, in place of an input of %zu\n",
              active.view().words().size() * sizeof(std::uint32_t), b.x.size() * sizeof(float));
}

void try_prelu(batch& b) {
  const std::vector<float> host_slopes = example::random_floats(3, shape.channels, 0, 0.5F);
  const sl::device_vector<float> slopes(host_slopes);
  sl::device_vector<float> dslopes(shape.channels);
  prelu(shape, slopes, b.x, b.y);
  prelu_backward(shape, slopes, b.x, b.dy, b.dx);
  prelu_slopes_backward(shape, b.x, b.dy, dslopes);

  std::vector<double> factors(shape.size(), 1);
  std::vector<double> sums(shape.channels);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (b.host_x[i] <= 0) {
      const std::size_t channel = i / shape.pixels % shape.channels;
      factors[i] = host_slopes[channel];
      sums[channel] += double{b.host_x[i]} * b.host_dy[i];
    }
  }
  check_close(b.y, [&](std::size_t i) { return factors[i] * b.host_x[i]; }, "PReLU");
  check_close(b.dx, [&](std::size_t i) { return factors[i] * b.host_dy[i]; }, "PReLU, backward");
  check_close(dslopes, [&](std::size_t channel) { return sums[channel]; }, "PReLU, backward to the slopes");
}

void try_softmax(batch& b) {
  constexpr std::size_t cols = shape.channels * 31;
  const auto as_rows = [](sl::device_vector<float>& v) { return output_rows(v.data(), v.size() / cols, cols); };
  constexpr float sharpness = 32; // Then a plain exp(x) would overflow a float.
  scale(sharpness, b.x, b.y);
  softmax(as_rows(b.y), as_rows(b.y));
  softmax_backward(as_rows(b.y), as_rows(b.dy), as_rows(b.dx));

  std::vector<double> totals(shape.size() / cols);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    totals[i / cols] += std::exp(double{sharpness} * b.host_x[i]);
  }
  std::vector<double> shares(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i) {
    shares[i] = std::exp(double{sharpness} * b.host_x[i]) / totals[i / cols];
  }
  const auto jacobian_times_dy = [&](std::size_t i) {
    double sum = 0;
    for (std::size_t j = i / cols * cols, end = j + cols; j < end; ++j) {
      sum += shares[j] * ((i == j ? 1 : 0) - shares[i]) * b.host_dy[j];
    }
    return sum;
  };
  check_close(b.y, [&](std::size_t i) { return shares[i]; }, "softmax");
  check_close(b.dx, jacobian_times_dy, "softmax, backward");

  sl::device_vector<float> masked{-INFINITY, -INFINITY, 0, 1};
  softmax(output_rows(masked.data(), 1, 4), output_rows(masked.data(), 1, 4));
  const std::array<double, 4> unmasked{0, 0, 1 / (1 + std::numbers::e), std::numbers::e / (1 + std::numbers::e)};
  check_close(masked, [&](std::size_t i) { return unmasked.at(i); }, "softmax, masked");
}

void try_layer_norm(batch& b) {
  constexpr std::size_t cols = shape.channels * 27;
  constexpr std::size_t rows = shape.size() / cols;
  const auto as_rows = [](sl::device_vector<float>& v) { return output_rows(v.data(), rows, cols); };
  const std::vector<float> host_gains = example::random_floats(4, cols, 0.5F, 2);
  const std::vector<float> host_biases = example::random_floats(5, cols);
  const sl::device_vector<float> gains(host_gains);
  sl::device_vector<standardiser> saved(rows);
  sl::device_vector<float> dgains(cols);
  sl::device_vector<float> dbiases(cols);
  layer_norm(gains, sl::device_vector(host_biases), as_rows(b.x), as_rows(b.y), saved);
  layer_norm_backward(gains, as_rows(b.x), saved, as_rows(b.dy), as_rows(b.dx), dgains, dbiases);

  std::vector<double> means(rows);
  std::vector<double> variances(rows, epsilon);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    means[i / cols] += b.host_x[i] / double{cols};
  }
  for (std::size_t i = 0; i < shape.size(); ++i) {
    variances[i / cols] += std::pow(b.host_x[i] - means[i / cols], 2) / cols;
  }
  std::vector<double> z(shape.size());
  std::vector<double> of_gains(cols);
  std::vector<double> of_biases(cols);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    z[i] = (b.host_x[i] - means[i / cols]) / std::sqrt(variances[i / cols]);
    of_gains[i % cols] += z[i] * b.host_dy[i];
    of_biases[i % cols] += b.host_dy[i];
  }
  const auto jacobian_times_dy = [&](std::size_t i) {
    double sum = 0;
    for (std::size_t j = i / cols * cols, end = j + cols; j < end; ++j) {
      sum += ((i == j ? 1 : 0) - ((1 + (z[i] * z[j])) / cols)) * host_gains[j % cols] * b.host_dy[j];
    }
    return sum / std::sqrt(variances[i / cols]);
  };
  check_close(b.y, [&](std::size_t i) { return (z[i] * host_gains[i % cols]) + host_biases[i % cols]; }, "layer norm");
  check_close(b.dx, jacobian_times_dy, "layer norm, backward");
  check_close(dgains, [&](std::size_t col) { return of_gains[col]; }, "layer norm, to the gains");
  check_close(dbiases, [&](std::size_t col) { return of_biases[col]; }, "layer norm, to the biases");
}

} // namespace
} // namespace layers

int main() {
  return example::run([] {
    layers::batch data;
    layers::try_scale(data);
    layers::try_relu(data);
    layers::try_prelu(data);
    layers::try_softmax(data);
    layers::try_layer_norm(data);
  });
}
