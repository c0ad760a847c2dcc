// Built with other people's macros and flags: GNU C++, -ffast-math, and CCCL's assertions.
#include <boost/test/unit_test.hpp> // It cannot bear these macros itself.

#include <complex.h> // NOLINT(modernize-deprecated-headers): it defines I

// Qt's.
#define slots
#define signals public
#define emit

#include <sluice/compat.hpp>
#include <sluice/dlpack.hpp>

#include "../support/common.hpp"

namespace {

constexpr std::uint32_t nan_bits = 0x7FC00000;

/// Whole numbers, and a NaN for each -1. It is made from its bits, since -ffast-math may fold one that it can see.
sl::device_vector<float> floats(const std::vector<int>& numbers) {
  sl::device_vector<float> made(numbers);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] < 0) {
      std::memcpy(made.data() + i, &nan_bits, sizeof nan_bits);
    }
  }
  return made;
}

} // namespace

BOOST_AUTO_TEST_CASE(nans_keep_their_place_under_fast_math) {
  auto x = floats({3, -1, 1, 4, -1, 2});
  BOOST_TEST(sl::argmax(x).index == 1);
  BOOST_TEST(sl::argmin(x).index == 1);
  BOOST_TEST(sl::to_host(sl::top_k(x, 2))[1].index == 4);
  BOOST_TEST(test::same(sl::histogram(x, 2, 0., 6.), {2, 2}));
  sl::sort(x);
  BOOST_TEST(std::memcmp(x.data(), floats({1, 2, 3, 4, -1, -1}).data(), x.size() * sizeof(float)) ==
             0); // NOLINT(*-memory-comparison)
}

BOOST_AUTO_TEST_CASE(a_tensor_whose_rows_interleave_passes_cccls_assertions) {
  auto numbers = sl::views::iota(15) | sl::to<sl::device_vector>();
  std::array<std::int64_t, 2> shape{3, 3};
  std::array<std::int64_t, 2> strides{5, 2};
  const DLTensor tensor{numbers.data(), {kDLCPU, 0}, 2, {kDLInt, 64, 1}, shape.data(), strides.data(), 0};
  BOOST_TEST(test::same(sl::from_dlpack<sl::tensor_view<sl::index_t, 2>>(tensor), {0, 2, 4, 5, 7, 9, 10, 12, 14}));
}
