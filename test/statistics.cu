// minimum, maximum, count, mean, moments, logsumexp and fanout, whole and lifted.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <cmath>
#include <span>

namespace {
namespace statistics {

using test::back_ends;
using test::same;
using floats = sl::device_vector<float>;
using ints = sl::device_vector<int>;
using cuda::std::get;
namespace views = sl::views;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

/// By two passes, in long doubles.
template <class Values> std::pair<double, double> mean_and_variance(const Values& values) {
  const auto count = static_cast<long double>(values.size());
  const long double first = values.front();
  long double offset = 0;
  for (const auto value : values) {
    offset += value - first;
  }
  offset /= count;
  long double variance = 0;
  for (const auto value : values) {
    variance += (value - first - offset) * (value - first - offset) / count;
  }
  return {first + offset, variance};
}

bool near(double actual, double expected, double tolerance) {
  return std::abs(actual - expected) <= tolerance * std::abs(expected);
}

struct standardised {
  SLUICE_FN float operator()(float v, const sl::moments_of<float>& all) const {
    return (v - all.mean) / cuda::std::sqrt(all.variance());
  }
};

struct width {
  SLUICE_FN int operator()(int least, int greatest) const { return greatest - least; }
};

struct by_length {
  int length;
  SLUICE_FN friend bool operator<(by_length a, by_length b) { return a.length < b.length; }
};

/// With a filter, an index and an operator that does not commute among its branches.
const auto several = sl::fanout(sl::count, sl::compact(test::is_odd{}) | sl::sum, sl::argmax, sl::minimum,
                                sl::transform(test::to_affine{}) | sl::reduce(test::affine{1, 0}, test::then{}));
using several_results = cuda::std::tuple<std::size_t, std::int64_t, sl::indexed<int>, int, test::affine>;

several_results several_of(std::span<const int> x) {
  several_results all{x.size(), 0, {-1, 0}, INT_MAX, {1, 0}};
  auto& [count, odd, best, least, composed] = all;
  for (sl::index_t i = 0; const int v : x) {
    odd += v % 2 != 0 ? v : 0;
    best = i == 0 || v > best.value ? sl::indexed<int>{i, v} : best;
    least = std::min(least, v);
    composed = test::then{}(composed, test::to_affine{}(v));
    ++i;
  }
  return all;
}

std::vector<int> those_below(std::span<const int> x, int limit) {
  std::vector<int> kept;
  std::ranges::copy_if(x, std::back_inserter(kept), test::below{limit});
  return kept;
}

BOOST_AUTO_TEST_SUITE(statistics_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(each_matches_the_stl_at_every_size_and_an_odd_address, B, back_ends) {
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE(n << " elements");
    auto values = test::random_values<float>(n + 2, -1000, 3000);
    const floats memory(values);
    const auto x = memory.subspan(1);
    values.erase(values.begin());
    const auto [mean, variance] = mean_and_variance(values);
    BOOST_TEST(sl::minimum(B::policy, x) == std::ranges::min(values));
    BOOST_TEST((x | sl::maximum(B::policy)) == std::ranges::max(values));
    BOOST_TEST(sl::count(B::policy, x) == n + 1);
    BOOST_TEST(near(sl::mean(B::policy, x), mean, 1e-6));
    const sl::moments_of<float> all = sl::moments(B::policy, x);
    BOOST_TEST(all.count == n + 1);
    BOOST_TEST(near(all.mean, mean, 1e-6));
    BOOST_TEST(near(all.variance(), variance, 1e-6));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_elements_give_limits_and_nans_through_a_filter_too, B, back_ends) {
  const auto check = [](const auto& none) {
    BOOST_TEST(sl::minimum(B::policy, none) == infinity);
    BOOST_TEST(sl::maximum(B::policy, none) == -infinity);
    BOOST_TEST(sl::count(B::policy, none) == 0U);
    BOOST_TEST(std::isnan(sl::mean(B::policy, none)));
    BOOST_TEST(sl::logsumexp(B::policy, none) == -infinity);
    const auto all = sl::moments(B::policy, none);
    BOOST_TEST((all.count == 0 && std::isnan(all.mean) && std::isnan(all.variance())));
  };
  check(floats{});
  check(floats(3000, 5) | sl::compact(test::below{0}));
  BOOST_TEST(sl::minimum(B::policy, sl::device_vector<std::int8_t>{}) == 127);
  BOOST_TEST(sl::maximum(B::policy, ints{}) == INT_MIN);
  BOOST_TEST(static_cast<float>(sl::maximum(B::policy, sl::device_vector<__half>{})) == -infinity);
  BOOST_TEST(std::isnan(sl::moments(B::policy, floats{4}).sample_variance()));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_nan_anywhere_is_the_result, B, back_ends) {
  for (const std::size_t place : {0, 1500, 2999}) {
    std::vector<float> values = test::random_values<float>(3000);
    values[place] = nan;
    const floats x(values);
    const auto [least, greatest, mean, all, soft] =
        x | sl::fanout(B::policy, sl::minimum, sl::maximum, sl::mean, sl::moments, sl::logsumexp);
    for (const float result : std::array{least, greatest, mean, all.mean, all.variance(), soft}) {
      BOOST_TEST(std::isnan(result));
    }
  }
}

BOOST_AUTO_TEST_CASE(results_have_the_documented_types) {
  const sl::device_vector<std::uint8_t> bytes{250, 255, 251};
  const sl::device_vector<__nv_bfloat16> brains(std::vector<__nv_bfloat16>{1.0F, 2.0F, 6.0F});
  static_assert(std::same_as<decltype(sl::maximum(bytes)), std::uint8_t>);
  static_assert(std::same_as<decltype(sl::mean(bytes)), double>);
  static_assert(std::same_as<decltype(sl::logsumexp(brains)), float>);
  BOOST_TEST(sl::maximum(bytes) == 255);
  BOOST_TEST(sl::mean(bytes) == 252);
  BOOST_TEST(sl::moments(brains).sample_variance() == 7);
  BOOST_TEST(static_cast<float>(sl::minimum(brains)) == 1);
  BOOST_TEST(sl::mean(ints{1, 2, 3, 5} | sl::transform(test::is_odd{})) == 0.75);
  BOOST_TEST(sl::mean(sl::device_vector<std::int64_t>(5, INT64_MAX)) == 0x1p63);
  BOOST_TEST(sl::maximum(sl::device_vector<by_length>{{-4}, {-2}, {-3}}).length == -2);
  BOOST_TEST((sl::minimum(views::zip(ints{2, 1, 1}, floats{0, 9, 8})) == cuda::std::tuple(1, 8.0F)));
  BOOST_TEST(sl::count(sl::device_matrix<int>(3, 5)) == 15U);
  BOOST_TEST(sl::count(sl::bit_mask(70)) == 70U);
}

BOOST_AUTO_TEST_CASE(moments_stay_accurate_when_the_mean_dwarfs_the_spread) {
  const std::size_t n = test::scaled(300'001, 9001);
  const auto check = [&]<class T>(T centre, T first, double tolerance) {
    auto values = test::random_values<T>(n, 0, 8);
    std::ranges::for_each(values, [&](T& v) { v += centre; });
    values.front() = first;
    const auto [mean, variance] = mean_and_variance(values);
    const auto all = sl::moments(sl::device_vector<T>(values));
    BOOST_TEST(near(all.mean, mean, tolerance));
    BOOST_TEST(near(all.variance(), variance, tolerance));
  };
  check(1e7F, 1e7F, 1e-6);
  check(1e15, 1e15, 1e-10);
  check(0.0, 1e9, 1e-10);
  check(std::int64_t{1} << 62U, std::int64_t{1} << 62U, 1e-8);

  const auto with_infinity = sl::moments(floats{infinity, 1, 2});
  BOOST_TEST((with_infinity.mean == infinity && std::isnan(with_infinity.variance())));
  BOOST_TEST(sl::moments(floats(n, 0.1F)).variance() == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(logsumexp_takes_huge_and_infinite_elements, B, back_ends) {
  const auto of = [](std::vector<float> values, float padding) {
    values.resize(2500, padding);
    return sl::logsumexp(B::policy, floats(values));
  };
  BOOST_TEST(near(of({1, 2, 3}, -infinity), std::log(std::exp(1.0) + std::exp(2.0) + std::exp(3.0)), 1e-6));
  BOOST_TEST(near(of({}, 5000), 5000 + std::log(2500.0), 1e-6));
  BOOST_TEST(near(of({}, -5000), -5000 + std::log(2500.0), 1e-6));
  BOOST_TEST(of({3e38F}, -3e38F) == 3e38F);
  BOOST_TEST(of({}, -infinity) == -infinity);
  BOOST_TEST(of({infinity, -infinity, infinity}, 0) == infinity);
  BOOST_TEST(near(sl::logsumexp(B::policy, ints{800, 800}), 800 + std::log(2.0), 1e-14));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fanout_gives_what_each_branch_does, B, back_ends) {
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE(n << " elements");
    const auto values = test::random_values<int>(n);
    const ints x(values);
    BOOST_TEST((several(B::policy, x) == several_of(values)));
    BOOST_TEST((several(B::policy, x | sl::compact(test::below{60})) == several_of(those_below(values, 60))));
  }
}

BOOST_AUTO_TEST_CASE(branches_with_no_identity_pass_over_a_filters_gaps) {
  const sl::device_matrix<int> m{{5, 2, 7}, {2, 4, 6}};
  const auto of_odd = sl::compact(test::is_odd{}) | sl::fanout(sl::count, sl::reduce(3, std::multiplies<>{}));
  using found = cuda::std::tuple<std::size_t, int>;
  BOOST_TEST(same(m | sl::per_row(of_odd), {found{2, 105}, found{0, 3}}));
  BOOST_TEST(same(m | sl::per_bin(2, test::below{6}, of_odd), {found{1, 21}, found{1, 15}}));
}

BOOST_AUTO_TEST_CASE(searches_are_branches_too_and_count_a_filters_survivors) {
  const ints x{5, 2, 7, 2, 9, 4};
  const auto searches = sl::fanout(sl::find(7), sl::all_of(test::is_odd{}), sl::min_element(std::greater<>{}));
  using found = cuda::std::tuple<sl::index_t, bool, sl::indexed<int>>;
  BOOST_TEST((searches(x) == found{2, false, {4, 9}}));
  BOOST_TEST((searches(x | sl::compact(test::is_odd{})) == found{1, true, {2, 9}}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fanout_lifts_over_rows_columns_and_segments, B, back_ends) {
  using shape = std::pair<std::size_t, std::size_t>;
  for (const auto& [rows, cols] : {shape{300, 5}, shape{9, 200}, shape{2, test::scaled(70'001, 3001)}}) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const auto values = test::random_values<int>(rows * cols);
    const ints x(values);
    const sl::pitched_view<const int> m(x.data(), rows, cols);
    std::vector<several_results> of_rows;
    std::vector<several_results> of_segments;
    std::vector<std::size_t> offsets{0};
    for (std::size_t row = 0; row < rows; ++row) {
      of_rows.push_back(several_of(std::span(values).subspan(row * cols, cols)));
      offsets.push_back(row + 1 == rows ? values.size() : (row - (row % 2)) * cols);
      const auto segment = std::span(values).subspan(offsets[row], offsets[row + 1] - offsets[row]);
      of_segments.push_back(several_of(those_below(segment, 60)));
    }
    BOOST_TEST(same(m | sl::per_row(B::policy, several), of_rows));
    BOOST_TEST(same(views::transpose(m) | sl::to<sl::device_matrix>() | sl::per_col(B::policy, several), of_rows));
    BOOST_TEST(same(x | sl::per_segment(B::policy, sl::device_vector(offsets), sl::compact(test::below{60}) | several),
                    of_segments));
  }
}

BOOST_AUTO_TEST_CASE(steps_act_on_a_branchs_result_and_on_the_whole_and_fanouts_nest) {
  const sl::device_matrix<int> m{{4, 9, 2}, {7, 7, 7}};
  ints kept(2);
  const auto spread = sl::fanout(sl::minimum, sl::maximum | views::tee(kept)) | sl::transform(width{});
  const auto nested = sl::fanout(spread, sl::sum | sl::transform(test::twice{}), sl::fanout(sl::mean));
  const auto [range, doubled, inner] = nested(m);
  BOOST_TEST((range == 7 && doubled == 72 && get<0>(inner) == 6));
  BOOST_TEST(same(kept, {9, 0}));
  BOOST_TEST(same(m | sl::per_row(spread), {7, 0}));
  BOOST_TEST(same(kept, {9, 7}));

  sl::device_vector<double> sums(2);
  const sl::device_matrix<float> wide{{0x1p24F, 1, 1}, {1, 2, 3}};
  sl::per_row(sl::fanout(sl::count, sl::sum))(wide, views::zip(kept, sums));
  BOOST_TEST(same(kept, {3, 3}));
  BOOST_TEST(same(sums, {0x1p24 + 2, 6}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_layer_norm_keeps_its_moments, B, back_ends) {
  const sl::device_matrix<float> m{{1, 3, 1, 3}, {100, 100, 106, 106}};
  sl::device_vector<sl::moments_of<float>> saved(2);
  BOOST_TEST(same(m | sl::per_row(B::policy, sl::reduce_then(sl::moments | views::tee(saved), standardised{})),
                  {-1, 1, -1, 1, -1, -1, 1, 1}));
  const auto second = sl::to_host(saved)[1];
  BOOST_TEST((second.count == 4 && second.mean == 103 && second.variance() == 9));
  BOOST_TEST(same(m | sl::per_col(B::policy, sl::maximum), {100, 100, 106, 106}));
  BOOST_TEST(same(m | sl::per_row(B::policy, sl::compact(test::below{103}) | sl::count), {4, 2}));
}

BOOST_AUTO_TEST_CASE(a_fanout_stays_on_the_device_under_async) {
  const ints x{3, -1, 4};
  const sl::stream stream;
  const auto later = x | sl::fanout(sl::async(stream), sl::count, sl::minimum, sl::mean);
  stream.wait();
  BOOST_TEST((sl::to_host(later.view())[0] == cuda::std::tuple(std::size_t{3}, -1, 2.0)));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace statistics
} // namespace
