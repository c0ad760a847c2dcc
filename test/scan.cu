#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/views.hpp>

using test::back_ends;
using test::same;
namespace views = sl::views;

namespace {

struct four_counts {
  std::uint32_t at[4];
};

struct add_each {
  SLUICE_FN four_counts operator()(const four_counts& a, const four_counts& b) const {
    return {{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2], a.at[3] + b.at[3]}};
  }
};

} // namespace

BOOST_AUTO_TEST_SUITE(scan_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(scans_are_right_at_every_edge_and_keep_order, B, back_ends) {
  constexpr test::affine init{5, 11};
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE("n = " << n);
    auto bytes = test::random_values<std::uint8_t>(n + 1, 0, 255);
    sl::device_vector<std::uint8_t> b(bytes);
    BOOST_TEST(sl::inclusive_scan(B::policy, b.subspan(1), b.subspan(1)) == n);
    std::partial_sum(bytes.begin() + 1, bytes.end(), bytes.begin() + 1);
    BOOST_TEST(same(b, bytes));

    std::vector<test::affine> maps;
    std::ranges::transform(test::random_values<int>(n), std::back_inserter(maps), test::to_affine{});
    std::vector<test::affine> expected(n);
    std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), init, test::then{});
    BOOST_TEST(same(sl::exclusive_scan(B::policy, sl::device_vector(maps).view(), init, test::then{}), expected));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(accumulators_are_wide_enough, B, back_ends) {
  sl::device_vector<int> sums(300);
  sl::inclusive_scan(B::policy, views::repeat(std::uint8_t{1}, 300), sums);
  BOOST_TEST(sums.back().get() == 300);

  const auto large = views::repeat(-(1 << 30), 8);
  const auto widened = sl::inclusive_scan(B::policy, large);
  static_assert(std::same_as<decltype(widened), const sl::device_vector<std::int64_t>>);
  BOOST_TEST(widened.back() == -(std::int64_t{1} << 33));
  sl::device_vector<std::int64_t> wide(8);
  sl::inclusive_scan(B::policy, large, wide);
  BOOST_TEST(wide == widened);
  static_assert(std::same_as<decltype(sl::inclusive_scan(large, std::plus<>{})), sl::device_vector<int>>);
  static_assert(std::same_as<decltype(sl::exclusive_scan(views::repeat(.5F, 4), 0)), sl::device_vector<float>>);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_operator_sees_only_real_elements, B, back_ends) {
  sl::device_vector<unsigned> strangers(1);
  unsigned* counter = strangers.data();
  const auto watchful = [counter] SLUICE_FN(int a, int b) {
    if (a != 7 || b != 7) {
      test::count_call(counter);
    }
    return a < b ? b : a;
  };
  const sl::device_vector<int> sevens(test::scaled(100'001, 5001), 7);
  BOOST_TEST(sl::inclusive_scan(B::policy, sevens, watchful) == sevens);
  BOOST_TEST(same(strangers, {0}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(float_scans_repeat_bit_for_bit, B, back_ends) {
  const sl::device_vector<float> tenths(test::keep_small() ? 40'000 : 1 << 22, 0.1F);
  const auto first = sl::to_host(sl::inclusive_scan(B::policy, tenths));
  BOOST_TEST(first.back() == 0.1F * static_cast<float>(first.size()), boost::test_tools::tolerance(1e-4F));
  for (int again = 0; again < (test::on_gpu && !test::keep_small() ? 100 : 2); ++again) {
    BOOST_TEST((sl::to_host(sl::inclusive_scan(B::policy, tenths)) == first));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(wide_values_pass_between_tiles_whole, B, back_ends) {
  const bool at_length = test::on_gpu && !test::keep_small();
  const std::size_t n = at_length ? 1 << 24 : 20'000;
  const sl::device_vector<four_counts> ones(n, {{1, 1, 1, 1}});
  sl::device_vector<four_counts> sums(n);
  const auto torn = [] SLUICE_FN(sl::index_t i, four_counts c) {
    return c.at[0] != i + 1 || c.at[1] != i + 1 || c.at[2] != i + 1 || c.at[3] != i + 1 ? 1 : 0;
  };
  for (int again = 0; again < (at_length && !B::policy.wants_fallback ? 1000 : 1); ++again) {
    sl::inclusive_scan(B::policy, ones, sums, add_each{});
    BOOST_REQUIRE((sums | views::enumerate | sl::transform(torn) | sl::sum) == 0);
  }
}

BOOST_AUTO_TEST_CASE(every_form_gives_the_same) {
  const sl::device_vector<float> x{1, 2, 3, 4};
  sl::device_vector<float> out(5, 9.F);
  BOOST_TEST(same(x | sl::inclusive_scan, {1, 3, 6, 10}));
  BOOST_TEST(same(x | sl::compact(test::is_odd{}) | sl::inclusive_scan(), {1, 4}));
  BOOST_TEST(sl::exclusive_scan(10)(x, out) == 4U);
  BOOST_TEST(same(out, {10, 11, 13, 16, 9}));
  BOOST_TEST((sl::exclusive_scan(x.begin(), x.end(), out.begin()) == out.begin() + 4));
  BOOST_TEST(same(out, {0, 1, 3, 6, 9}));
  sl::inclusive_scan(out.subspan(0, 4), out.subspan(1));
  BOOST_TEST(same(out, {0, 0, 1, 4, 10}));
  BOOST_CHECK_EXCEPTION(sl::inclusive_scan(x, out.subspan(2)), sl::shape_error,
                        test::mentions({"inclusive_scan", "3", "4"}));

  std::vector<int> host{1, 2, 3};
  sl::exclusive_scan(host.begin(), host.end(), host.begin(), 5);
  BOOST_TEST(same(host, {5, 6, 8}));
  sl::inclusive_scan(host.begin(), host.end(), host.begin(), std::multiplies<>{}, 2);
  BOOST_TEST(same(host, {10, 60, 480}));
}

BOOST_AUTO_TEST_SUITE_END()
