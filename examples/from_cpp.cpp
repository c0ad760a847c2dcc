// A plain C++ program, built without nvcc or sluice's headers, that calls GPU code through from_c's wrapper.
#include "from_c/series.h"

#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace {

constexpr int skipped = 77; // The exit code with no GPU.

struct series_exception : std::runtime_error {
  series_status status;
  explicit series_exception(series_status failure) : std::runtime_error(series_error()), status(failure) {}
};

/// On this side of the wrapper, a status becomes an exception again.
void require(series_status status) {
  if (status != series_ok) {
    throw series_exception(status);
  }
}

auto make_series(const std::vector<float>& readings) {
  series* made = nullptr;
  require(series_create(readings.data(), readings.size(), &made));
  return std::unique_ptr<series, decltype(&series_destroy)>(made, series_destroy);
}

void count_the_tails() {
  std::mt19937 engine(1);
  std::normal_distribution<float> normal(170, 8);
  std::vector<float> heights(1'000'000);
  for (float& height : heights) {
    height = normal(engine);
  }

  const auto on_device = make_series(heights);
  series_summary summary{};
  require(series_summarise(on_device.get(), &summary));
  std::printf("%zu heights have a mean of %.2f and a deviation of %.2f\n", heights.size(), summary.mean,
              summary.deviation);

  for (int deviations = 1; deviations <= 4; ++deviations) {
    const double low = summary.mean - (deviations * summary.deviation);
    const double high = summary.mean + (deviations * summary.deviation);
    std::vector<std::size_t> found(heights.size());
    std::size_t count = 0;
    require(series_outside(on_device.get(), low, high, found.data(), found.size(), &count));
    found.resize(count);

    std::vector<std::size_t> expected;
    for (std::size_t i = 0; i < heights.size(); ++i) {
      if (heights[i] < low || heights[i] > high) {
        expected.push_back(i);
      }
    }
    if (found != expected) {
      throw std::runtime_error("wrong result: the positions");
    }
    std::printf("  %6zu lie more than %d sigma from the mean\n", count, deviations);
  }
}

} // namespace

int main() {
  try {
    count_the_tails();
    return 0;
  } catch (const series_exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return failure.status == series_no_device ? skipped : 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
