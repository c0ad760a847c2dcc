// What the suites share: back ends, sizes, data and comparisons.
#pragma once

#include <sluice/memory.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace sl = sluice;

namespace test {

struct kernels {
  static constexpr auto policy = sl::on(nullptr);
};
struct fallback {
  static constexpr auto policy = sl::fallback;
};

/// For BOOST_AUTO_TEST_CASE_TEMPLATE. On the CPU the fallback is the host build, so it is not run twice.
#if SLUICE_COMPILES_FOR_GPU
using back_ends = std::tuple<kernels, fallback>;
#elif SLUICE_HAS_KERNELS
using back_ends = std::tuple<kernels>;
#else
using back_ends = std::tuple<fallback>;
#endif

inline constexpr bool on_gpu = SLUICE_COMPILES_FOR_GPU;
inline constexpr bool simulated = SLUICE_HAS_KERNELS && !on_gpu;

/// `full`, except in the simulation, which is slow but has small tiles.
constexpr std::size_t scaled(std::size_t full, std::size_t in_simulation) { return simulated ? in_simulation : full; }

/// Whether to leave out the largest inputs and the long repeats: in the simulation, and under compute-sanitizer.
inline bool keep_small() {
  return simulated || std::getenv("SLUICE_TEST_SMALL") != nullptr; // NOLINT(concurrency-mt-unsafe)
}

/// For a test's `precondition`.
inline bool at_full_size(boost::unit_test::test_unit_id /*test*/) { return !keep_small(); }

/// Sizes at and around every pack, warp and tile edge. Those are powers of two, and 15 times them.
inline std::vector<std::size_t> edge_sizes() {
  std::vector<std::size_t> sizes{0};
  for (std::size_t edge = 2; edge <= scaled(keep_small() ? 1U << 14U : 1U << 17U, 1U << 11U); edge *= 2) {
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
    if (edge >= 32 && !keep_small()) {
      sizes.insert(sizes.end(), {(edge / 8 * 15) - 1, edge / 8 * 15, (edge / 8 * 15) + 1});
    }
  }
  sizes.push_back(scaled(keep_small() ? 200'003 : 5'000'003, 20'003));
  return sizes;
}

/// Whole numbers from `low` to `high`, so that float sums of them are exact.
template <class T> std::vector<T> random_values(std::size_t count, int low = 0, int high = 100) {
  std::minstd_rand engine(static_cast<unsigned>(count) + 1);
  std::vector<T> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    values.push_back(static_cast<T>(low + static_cast<int>((engine() >> 4U) % static_cast<unsigned>(high - low + 1))));
  }
  return values;
}

/// Says where two sequences first differ. `actual` may be on the device, and `expected` any host range.
template <class Actual, class Expected = std::initializer_list<typename Actual::value_type>>
boost::test_tools::predicate_result same(const Actual& actual, Expected&& expected) {
  std::vector<typename Actual::value_type> got;
  if constexpr (sl::device_range<Actual>) {
    got = sl::to_host(actual);
  } else {
    got = actual;
  }
  boost::test_tools::predicate_result result(false);
  std::size_t i = 0;
  for (const auto& wanted : expected) {
    if (i < got.size() && !(got[i] == wanted)) {
      result.message() << "element " << i << " of " << got.size() << " differs";
      if constexpr (std::is_arithmetic_v<typename Actual::value_type>) {
        result.message() << ": " << +got[i] << " instead of " << +wanted;
      }
      return result;
    }
    ++i;
  }
  result = i == got.size();
  result.message() << got.size() << " elements where " << i << " are expected";
  return result;
}

/// For BOOST_CHECK_EXCEPTION: whether the message holds each of these.
inline auto mentions(const std::vector<std::string>& parts) {
  return [parts](const std::exception& failure) {
    const std::string message = failure.what();
    return std::ranges::all_of(parts, [&](const std::string& part) { return message.find(part) != std::string::npos; });
  };
}

} // namespace test
