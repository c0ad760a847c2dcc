// Random inputs for the benchmarks, and checks of their results.
#pragma once

#include "harness.hpp"

#include <sluice/sluice.hpp>

#include <thrust/detail/caching_allocator.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>

#include <cmath>
#include <random>

namespace bench {

namespace sl = sluice;

inline constexpr std::size_t gibibyte = std::size_t{1} << 30U;

/// Thrust's policy with a caching allocator, so that its time holds no `cudaMalloc`.
inline auto cached() { return thrust::cuda::par(thrust::detail::single_device_tls_caching_allocator()); }

/// A well-mixed function of the index: floats in [0, 1), and integers over their whole range.
template <class T> struct random_at {
  std::uint64_t seed;

  SLUICE_FN T operator()(sl::index_t i) const {
    std::uint64_t bits = (static_cast<std::uint64_t>(i) + (seed << 40U)) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
    bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(bits >> 40U) / static_cast<T>(1 << 24);
    } else {
      return static_cast<T>(bits >> 32U);
    }
  }
};

template <class T> sl::device_vector<T> random_vector(std::size_t size, std::uint64_t seed = 1) {
  return sl::views::iota(size) | sl::transform(random_at<T>{seed}) | sl::to<sl::device_vector>();
}

struct particle {
  unsigned cell; ///< One of 2^20.
  float state[6];

  SLUICE_FN friend bool operator==(const particle& a, const particle& b) {
    return a.cell == b.cell && a.state[0] == b.state[0];
  }
};

struct make_particle {
  SLUICE_FN particle operator()(sl::index_t i, unsigned bits) const { return {bits >> 12U, {static_cast<float>(i)}}; }
};

/// Segments of some elements, each longer than n with a chance of n to the power of `-exponent`.
inline std::vector<int> power_law_offsets(double exponent, std::size_t elements) {
  std::mt19937 engine(1);
  std::vector<int> ends{0};
  while (ends.back() < static_cast<int>(elements)) {
    const double length = std::pow(1 - std::generate_canonical<double, 53>(engine), -1 / exponent);
    ends.push_back(
        static_cast<int>(std::min<double>(ends.back() + std::min(length, 1e7), static_cast<double>(elements))));
  }
  return ends;
}

/// Segments of some elements, whose lengths are spread evenly from 1 to one under twice the `mean`.
inline std::vector<int> even_offsets(int mean, std::size_t elements) {
  std::mt19937 engine(1);
  std::vector<int> ends{0};
  while (ends.back() < static_cast<int>(elements)) {
    ends.push_back(
        std::min(ends.back() + 1 + static_cast<int>(engine() % ((2 * mean) - 1)), static_cast<int>(elements)));
  }
  return ends;
}

/// Rows of `cols` floats that start `stride` apart.
struct row_layout {
  std::size_t cols;
  std::size_t stride = cols;

  template <class Vector> [[nodiscard]] auto over(Vector& x) const {
    return sl::pitched_view(x.data(), x.size() / stride, cols, sl::pitch{stride * sizeof(float)});
  }
  [[nodiscard]] std::string name() const {
    return (stride == cols ? ", rows of " : ", padded rows of ") + std::to_string(cols);
  }
};

inline bool close(double a, double b) { return std::abs(a - b) <= 1e-4 * std::abs(b); }

/// Floats may differ by rounding.
struct nearly_equal {
  template <class T> SLUICE_FN bool operator()(T a, T b) const {
    if constexpr (std::floating_point<T>) {
      return std::abs(a - b) <= T(1e-3) * std::abs(b);
    } else {
      return a == b;
    }
  }
};

/// Compares through Thrust, so that sluice does not vouch for itself.
template <class T> bool agree(const T* a, const T* b, std::size_t count) {
  return thrust::equal(thrust::device, a, a + count, b, nearly_equal{});
}

/// A CUB call, `run(scratch, bytes)`, with its scratch allocated beforehand.
template <class Run> contender cub_call(Run run, const char* name = "CUB") {
  std::size_t bytes = 0;
  require(run(nullptr, bytes));
  const auto scratch = std::make_shared<sl::device_vector<char>>(bytes + 1, sl::uninitialized);
  return {name, [=]() mutable { require(run(scratch->data(), bytes)); }};
}

} // namespace bench
