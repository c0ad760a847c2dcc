// per_window, on sequences, rows and columns.
#include <sluice/sluice.hpp>

#include "support/policies.hpp"
#include "support/types.hpp"

#include <cmath>
#include <span>

namespace {
namespace rolling {

using test::mentions;
using test::same;
namespace views = sl::views;

/// `f` of each window.
template <class T, class F> auto each_window(const std::vector<T>& values, std::size_t width, F f) {
  std::vector<decltype(f(std::span(values)))> results;
  for (std::size_t first = 0; first + width <= values.size(); ++first) {
    results.push_back(f(std::span(values).subspan(first, width)));
  }
  return results;
}

/// The composed maps of each window, in linear time. Each has an inverse, since its factor is odd.
std::vector<test::affine> composed(const std::vector<int>& values, std::size_t width) {
  const auto undone = [](test::affine f) {
    std::uint32_t inverse = f.a;
    for (int round = 0; round < 4; ++round) {
      inverse *= 2 - (f.a * inverse);
    }
    return test::affine{inverse, (0 - f.b) * inverse};
  };
  std::vector<test::affine> before{{1, 0}};
  std::transform_inclusive_scan(values.begin(), values.end(), std::back_inserter(before), test::then{},
                                test::to_affine{});
  std::vector<test::affine> results;
  for (std::size_t first = 0; first + width < before.size(); ++first) {
    results.push_back(test::then{}(undone(before[first]), before[first + width]));
  }
  return results;
}

const auto composing = sl::transform(test::to_affine{}) | sl::reduce(test::then{});

/// At and around each run, tile and chunk of either size of tiles.
std::vector<std::size_t> widths() {
  std::vector<std::size_t> all{1, 2, 3, 4, 5, 7, 8, 9, 14, 15, 16, 17, 30, 31, 32, 33, 41, 100, 256, 257, 1000};
  const std::size_t run = test::scaled(15, 7);
  const std::size_t chunk = test::scaled(480, 224);
  for (const std::size_t tile : {64 * run, 128 * run}) {
    all.insert(all.end(), {tile, tile + 1, tile + run + chunk, tile + run + chunk + 1, tile + run + (5 * chunk) + 9});
  }
  all.push_back(test::scaled(100'000, 9'000));
  return all;
}

std::int64_t sum_of(std::span<const int> window) {
  return std::accumulate(window.begin(), window.end(), std::int64_t{0});
}

struct add_values {
  SLUICE_FN test::with_copy operator()(const test::with_copy& a, const test::with_copy& b) const {
    return test::with_copy(a.value + b.value);
  }
};

BOOST_AUTO_TEST_SUITE(rolling_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(any_width_keeps_the_order, B, test::back_ends) {
  for (const std::size_t width : widths()) {
    for (const std::size_t windows : {std::size_t{0}, std::size_t{1}, test::scaled(12'345, 1'001)}) {
      BOOST_TEST_CONTEXT(windows << " windows of " << width) {
        const auto values = test::random_values<int>(windows + width - 1);
        const sl::device_vector<int> x(values);
        BOOST_TEST(same(x | sl::per_window(B::policy, width, composing), composed(values, width)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_huge_element_or_a_nan_spoils_only_its_own_windows, B, test::back_ends) {
  for (const std::size_t width : widths()) {
    std::vector<float> values((3 * width) + 2'000, 1.0F);
    values[width] = 1e30F;
    values[(2 * width) + 500] = std::nanf("");
    const sl::device_vector<float> x(values);
    const auto sums = sl::to_host(x | sl::per_window(B::policy, width, sl::sum));
    BOOST_TEST(static_cast<std::size_t>(std::ranges::count(sums, 1e30F)) == width);
    BOOST_TEST(static_cast<std::size_t>(std::ranges::count_if(sums, [](float sum) { return std::isnan(sum); })) ==
               width);
    BOOST_TEST(static_cast<std::size_t>(std::ranges::count(sums, static_cast<float>(width))) ==
               sums.size() - (2 * width));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_fanout_with_indices_from_each_windows_start, B, test::back_ends) {
  const auto several = sl::fanout(sl::mean, sl::argmax, sl::compact(test::is_odd{}) | sl::count);
  for (const std::size_t width : {1U, 3U, 12U, 70U, 3'000U}) {
    const auto values = test::random_values<int>(width + 700, 0, 5'000);
    const auto wanted = each_window(values, width, [](std::span<const int> window) {
      const auto greatest = std::ranges::max_element(window);
      return cuda::std::tuple(static_cast<double>(sum_of(window)) / static_cast<double>(window.size()),
                              sl::indexed<int>{greatest - window.begin(), *greatest},
                              static_cast<std::size_t>(std::ranges::count_if(window, test::is_odd{})));
    });
    BOOST_TEST(same(sl::device_vector<int>(values) | sl::per_window(B::policy, width, several), wanted));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_and_columns, B, test::back_ends) {
  for (const auto& [rows, cols] : std::vector<std::pair<std::size_t, std::size_t>>{{0, 9}, {300, 7}, {3, 2'100}}) {
    const auto values = test::random_values<int>(rows * cols);
    sl::device_matrix<int> m(rows, cols);
    sl::copy(values, m);
    const auto turned = m | views::transpose | sl::to<sl::device_matrix>();
    for (const std::size_t width : {1U, 5U, 7U, 8U, 40U, 1'500U}) {
      std::vector<test::affine> wanted;
      for (std::size_t row = 0; row < rows; ++row) {
        const auto first = values.begin() + static_cast<std::ptrdiff_t>(row * cols);
        std::ranges::copy(composed({first, first + static_cast<std::ptrdiff_t>(cols)}, width),
                          std::back_inserter(wanted));
      }
      const auto across = m | sl::per_row(B::policy, sl::per_window(width, composing));
      BOOST_TEST(across.rows() == rows);
      BOOST_TEST(same(across, wanted));
      BOOST_TEST(same(turned | sl::per_col(B::policy, sl::per_window(width, composing)) | views::transpose, wanted));
    }
  }
}

BOOST_AUTO_TEST_CASE(steps_before_within_and_after) {
  const sl::device_vector<int> x{1, 2, 3, 4, 5, 7};
  BOOST_TEST(same(x | sl::compact(test::is_odd{}) | sl::per_window(2, sl::sum), {4, 8, 12}));
  BOOST_TEST(same(x | sl::per_window(2, sl::compact(test::is_odd{}) | sl::sum), {1, 3, 3, 5, 12}));

  sl::device_vector<int> kept(4);
  const auto twice_the_greatest = sl::per_window(2, sl::maximum | views::tee(kept) | sl::transform(test::twice{}));
  BOOST_TEST(same(x | views::as_matrix(2, 3) | sl::per_row(twice_the_greatest | sl::sum), {10, 24}));
  BOOST_TEST(same(kept, {2, 3, 5, 7}));
  BOOST_CHECK_THROW((void)(x | twice_the_greatest), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(destinations_odd_addresses_and_graphs, B, test::back_ends) {
  const auto values = test::random_values<std::uint8_t>(test::scaled(50'001, 3'001), 0, 255);
  const std::vector<std::uint8_t> rest(values.begin() + 1, values.end());
  for (const std::size_t width : {6U, 2'500U}) {
    sl::device_vector<std::uint8_t> x(values);
    const auto from_second = x | views::drop(1);
    const sl::stream stream;
    const auto least = sl::per_window(test::by<B>(sl::async(stream)), width, sl::minimum);
    sl::capture(stream, [&] { least(from_second, from_second); }).launch(stream);
    stream.wait();
    auto wanted = values;
    std::ranges::copy(each_window(rest, width, [](auto window) { return std::ranges::min(window); }),
                      wanted.begin() + 1);
    BOOST_TEST(same(x, wanted));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_longer_destination_keeps_its_end, B, test::back_ends) {
  const sl::device_vector<std::uint8_t> x{4, 2, 3, 5};
  sl::device_vector<std::uint8_t> out(6, 9);
  sl::per_window(B::policy, x, out, 2, sl::minimum);
  BOOST_TEST(same(out, {2, 2, 3, 9, 9, 9}));
}

BOOST_AUTO_TEST_CASE(elements_that_the_kernels_cannot_move) {
  const sl::device_vector<test::with_copy> ones(300, test::with_copy(1));
  const auto sums = sl::to_host(ones | sl::per_window(50, sl::reduce(add_values{})));
  BOOST_TEST(std::ranges::count(sums, 50, &test::with_copy::value) == 251);
}

BOOST_AUTO_TEST_CASE(a_bad_width_or_destination_throws) {
  const sl::device_vector<int> x{1, 2, 3};
  BOOST_CHECK_EXCEPTION(x | sl::per_window(0, sl::sum), sl::shape_error, mentions({"per_window", "at least 1"}));
  BOOST_CHECK_THROW(x | sl::per_window(-1, sl::sum), sl::shape_error);
  BOOST_TEST((x | sl::per_window(SIZE_MAX, sl::sum)).empty());
  sl::device_vector<std::int64_t> one(1, 9);
  BOOST_CHECK_THROW(sl::per_window(x, one, 2, sl::sum), sl::shape_error);
  BOOST_TEST(same(one, {9}));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rolling
} // namespace
