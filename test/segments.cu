// per_segment, and sorts.
#include <sluice/sluice.hpp>

#include "support/groups.hpp"

#include <cmath>

using test::back_ends;
using test::each_group;
using test::joined;
using test::same;
namespace views = sl::views;

namespace {

/// Even lengths, a power law, and one huge segment among many empty ones.
std::vector<std::vector<int>> offset_patterns() {
  const auto scale = static_cast<int>(test::scaled(test::keep_small() ? 20'000 : 300'000, 3000));
  std::vector<std::vector<int>> lengths{
      {}, {0}, {1}, {0, 0, 5, 0}, std::vector<int>(scale / 16, 16), std::vector<int>(scale / 3, 1)};
  lengths.emplace_back(scale, 0)[scale / 3] = scale * 3;
  auto& skewed = lengths.emplace_back();
  for (const int v : test::random_values<int>(scale / 10, 1, scale / 10)) {
    skewed.push_back((scale / 10 / v) - 1);
  }
  for (auto& each : lengths) {
    each.insert(each.begin(), 3); // Three elements lie before the first segment.
    std::partial_sum(each.begin(), each.end(), each.begin());
  }
  return lengths;
}

template <class T> std::vector<T> between(std::size_t before, std::vector<T> inside, std::size_t after, T filler = {}) {
  inside.insert(inside.begin(), before, filler);
  inside.insert(inside.end(), after, filler);
  return inside;
}

std::vector<int> sorted(test::group g) {
  std::vector<int> copy(g.begin(), g.end());
  std::ranges::sort(copy);
  return copy;
}

} // namespace

BOOST_AUTO_TEST_SUITE(segments_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(every_spread_of_lengths_is_right, B, back_ends) {
  for (const std::vector<int>& offsets : offset_patterns()) {
    BOOST_TEST_INFO_SCOPE(offsets.size() - 1 << " segments");
    const auto values = test::random_values<int>(offsets.back() + 2, -999, 999);
    const sl::device_vector<int> x(values);
    const sl::device_vector<int> ends(offsets);
    const auto lifted = [&](const auto& step) { return sl::per_segment(B::policy, ends, step); };
    BOOST_TEST(same(x | lifted(sl::argmax), each_group(values, offsets, test::argmax_of)));
    BOOST_TEST(same(x | lifted(test::compose_odd), each_group(values, offsets, test::odd_composed)));
    BOOST_TEST(
        same(x | lifted(test::minus_sum), between(3, joined(each_group(values, offsets, test::each_minus_sum)), 2)));

    constexpr test::affine untouched{9, 9};
    sl::device_vector<test::affine> out(values.size(), untouched);
    lifted(test::compose_before)(x, out);
    BOOST_TEST(same(out, between(3, joined(each_group(values, offsets, test::composed_before)), 2, untouched)));
  }
}

BOOST_AUTO_TEST_CASE(bad_offsets_are_refused_before_anything_is_written) {
  const sl::device_vector<int> x{1, 2, 3, 4};
  sl::device_vector<std::int64_t> out(3, 7);
  const auto refused = [&](const sl::device_vector<int>& offsets, const std::vector<std::string>& words) {
    BOOST_CHECK_EXCEPTION(sl::per_segment(offsets, sl::sum)(x, out), sl::shape_error, test::mentions(words));
    BOOST_TEST(same(out, {7, 7, 7}));
  };
  refused({0, 3, 2, 4}, {"per_segment", "offset 2"});
  refused({0, 1, 2, 5}, {"per_segment", "offset 3", "4 elements"});
  refused({-1, 1}, {"offset 0"});
  refused({}, {"no offsets"});
  refused({0, 1, 2, 3, 4}, {"holds 3"});
  const sl::device_vector<int> offsets{0, 1, 1, 4};
  BOOST_TEST(sl::per_segment(x, offsets, out, sl::sum) == 3U);
  BOOST_TEST(same(out, {1, 0, 9}));
}

BOOST_AUTO_TEST_CASE(segments_rows_and_columns_are_sorted_apart) {
  for (const std::vector<int>& offsets : offset_patterns()) {
    auto values = test::random_values<int>(offsets.back() + 2, -999, 999);
    auto x = sl::device_vector<float>(values);
    x | sl::per_segment(sl::device_vector<int>(offsets), sl::sort);
    std::ranges::copy(joined(each_group(values, offsets, sorted)), values.begin() + 3);
    BOOST_TEST(same(x, std::vector<float>(values.begin(), values.end())));
  }
  sl::device_matrix<float> m{{3, INFINITY, 2}, {1, -INFINITY, 0}};
  BOOST_TEST(same(std::as_const(m) | sl::per_row(sl::sort), {2, 3, INFINITY, -INFINITY, 0, 1}));
  m | sl::per_col(sl::sort);
  BOOST_TEST(same(m, {1, -INFINITY, 0, 3, INFINITY, 2}));

  sl::device_vector<float> x{9, -NAN, 2, 1, 5, 4, 0};
  x | sl::per_segment(sl::device_vector<int>{1, 4, 6}, sl::sort);
  BOOST_TEST(std::isnan(x[3].get()));
  x[3] = 7;
  BOOST_TEST(same(x, {9, 1, 2, 7, 4, 5, 0}));
}

BOOST_AUTO_TEST_CASE(sorts_are_stable_and_put_nans_last) {
  sl::device_vector<float> keys{0.F, -0.F, 0.F};
  sl::device_vector<int> values{0, 1, 2};
  sl::sort_by_key(keys, values);
  BOOST_TEST(same(values, {0, 1, 2}));
  BOOST_TEST((std::signbit(keys[1].get()) && !std::signbit(keys[0].get())));

  keys = {NAN, 2, -NAN, -INFINITY, 2};
  values = {0, 1, 2, 3, 4};
  sl::sort_by_key(keys.begin(), keys.end(), values.begin());
  BOOST_TEST(same(values, {3, 1, 4, 0, 2}));
  BOOST_CHECK_THROW(sl::sort_by_key(keys, values.subspan(1)), sl::shape_error);

  auto many = test::random_values<int>(100'003, -5000, 5000);
  sl::device_vector<int> x(many);
  x | views::reverse | sl::sort(std::greater<>{});
  std::ranges::sort(many);
  BOOST_TEST(same(x, many));
}

BOOST_AUTO_TEST_SUITE_END()
