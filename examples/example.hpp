// What the examples share: saying where they run, making inputs, and checking themselves.
#pragma once

#include <sluice/pipeline.hpp>

#include <cmath>
#include <cstdio>
#include <random>

namespace example {

/// Uniform values between `low` and `high`, which are the same on every run.
inline std::vector<float> random_floats(unsigned seed, std::size_t count, float low = -1, float high = 1) {
  std::mt19937 engine(seed);
  std::vector<float> values(count);
  for (float& value : values) {
    value = low + ((high - low) * static_cast<float>(engine() >> 8U) * 0x1p-24F);
  }
  return values;
}

/// Throws unless a result agrees with its plain CPU reference.
inline void check(bool agrees, const std::string& what) {
  if (!agrees) {
    throw std::runtime_error("wrong result: " + what);
  }
}

/// The same for a device container of floats and `expected(i)`. They may differ by `tolerance` times the largest
/// expected value, because a GPU fuses multiplications into additions and adds in another order.
template <class Container, class Reference>
void check_close(const Container& result, Reference expected, const std::string& what, double tolerance = 1e-5) {
  const auto values = sluice::to_host(result);
  double largest = 0;
  double error = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double exact = expected(i);
    check(std::isfinite(values[i]) && std::isfinite(exact), what);
    largest = std::max(largest, std::abs(exact));
    error = std::max(error, std::abs(values[i] - exact));
  }
  std::printf("%-32s %8zu values up to %-9.3g differ from the reference by at most %.1e\n", what.c_str(), values.size(),
              largest, error);
  check(error <= tolerance * largest, what);
}

inline constexpr int skipped = 77; ///< The exit code by which CTest knows that a test could not run.

/// Returns the exit code: 0 if `body` does not throw, and `skipped` if there is no GPU.
template <class Body> int run(Body body) {
  bool has_device = false;
  try {
    std::printf("running on the %s\n", sluice::device_description().c_str());
    has_device = true;
    body();
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return has_device ? 1 : skipped;
  }
}

} // namespace example
