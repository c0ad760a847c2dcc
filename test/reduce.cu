// reduce, sum, count_if, argmin and argmax.
#include "support/common.hpp"
#include "support/range_v3.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <cmath>
#include <limits>

using test::back_ends;
namespace views = sl::views;

BOOST_AUTO_TEST_SUITE(reduce_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(reductions_are_right_at_every_edge, B, back_ends) {
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE("n = " << n);
    const auto bytes = test::random_values<std::uint8_t>(n + 1, 0, 255);
    const sl::device_vector<std::uint8_t> b(bytes);
    BOOST_TEST(sl::sum(B::policy, b.subspan(1)) == std::accumulate(bytes.begin() + 1, bytes.end(), std::uint64_t{0}));
    BOOST_TEST(
        std::cmp_equal(sl::count_if(B::policy, b, test::is_odd{}), std::ranges::count_if(bytes, test::is_odd{})));

    const auto values = test::random_values<float>(n + 1, -1000, 1000);
    const sl::device_vector<float> x(values);
    const auto greatest = std::ranges::max_element(values);
    BOOST_TEST((sl::argmax(B::policy, x) == sl::indexed<float>{greatest - values.begin(), *greatest}));
    BOOST_TEST(sl::argmin(B::policy, x).index == std::ranges::min_element(values) - values.begin());
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(operands_keep_their_order_through_filters_too, B, back_ends) {
  constexpr test::affine init{5, 11};
  const auto compose = sl::transform(test::to_affine{}) | sl::reduce(init, test::then{});
  const auto expected = [&](auto&& range) {
    test::affine total = init;
    for (const int v : range) {
      total = test::then{}(total, test::to_affine{}(v));
    }
    return total;
  };
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE("n = " << n);
    const auto values = test::random_values<int>(n);
    const sl::device_vector<int> x(values);
    BOOST_TEST((compose(B::policy, x) == expected(values)));
    BOOST_TEST(
        ((sl::compact(test::below{3}) | compose)(B::policy, x) == expected(values | rv::filter(test::below{3}))));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(init_comes_first_and_once, B, back_ends) {
  const auto numbers = views::iota(1, 100'001);
  BOOST_TEST(sl::reduce(B::policy, numbers, 7, [] SLUICE_FN(int, int right) { return right; }) == 100'000);
  BOOST_TEST(sl::reduce(B::policy, numbers, 7, [] SLUICE_FN(int left, int) { return left; }) == 7);
  BOOST_TEST(sl::reduce(B::policy, views::iota(-5, -2), cuda::maximum<>{}) == -3);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(accumulators_are_wide_enough, B, back_ends) {
  const auto halves = sl::reduce(B::policy, sl::device_vector<float>(4, 0.5F), 0);
  static_assert(std::same_as<decltype(halves), const float>);
  BOOST_TEST(halves == 2.0F);
  BOOST_TEST(sl::sum(B::policy, sl::device_vector<int>(1024, 1 << 30)) == 1'099'511'627'776);
  static_assert(std::same_as<decltype(sl::sum(views::repeat(true, 1))), std::int64_t>);
  static_assert(std::same_as<decltype(sl::reduce(sl::span<std::uint8_t>())), std::uint64_t>);
  if (!test::keep_small()) {
    BOOST_TEST(sl::sum(B::policy, views::iota(std::size_t{1} << 31U)) == 2'305'843'008'139'952'128);
    BOOST_TEST(sl::sum(B::policy, views::repeat(1.F, 1 << 26)) == 67'108'864.F);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(float_sums_repeat_whatever_the_alignment_or_pitch, B, back_ends) {
  constexpr std::size_t rows = test::scaled(2000, 40);
  constexpr std::size_t cols = 501;
  auto values = test::random_values<float>(rows * cols);
  std::ranges::for_each(values, [](float& v) { v /= 7; });
  const float first = sl::sum(B::policy, sl::device_vector<float>(values).view());
  BOOST_TEST(double{first} == std::accumulate(values.begin(), values.end(), 0.0), boost::test_tools::tolerance(1e-5));

  sl::device_vector<float> shifted(values.size() + 3);
  for (const std::size_t offset : {0, 1, 2, 3}) {
    sl::copy(values, shifted.subspan(offset));
    BOOST_TEST(sl::sum(B::policy, shifted.subspan(offset, values.size())) == first);
  }
  BOOST_TEST(sl::sum(B::policy, sl::device_matrix<float>(rows, cols, values)) == first);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_operator_sees_only_real_elements, B, back_ends) {
  sl::device_vector<unsigned> strangers(1);
  unsigned* counter = strangers.data();
  const auto watchful = [counter] SLUICE_FN(int a, int b) {
    if (a != 7 || b != 7) {
      test::count_call(counter);
    }
    return a;
  };
  for (const std::size_t n : {std::size_t{1}, std::size_t{33}, test::scaled(100'001, 5001)}) {
    BOOST_TEST(sl::reduce(B::policy, sl::device_vector<int>(n, 7), 7, watchful) == 7);
  }
  BOOST_TEST(test::same(strangers, {0}));

  sl::device_vector<std::uint16_t> memory(std::size_t{3} * 768, 0xFFFF);
  const sl::pitched_view<std::uint16_t> ones(memory.data(), 3, 640, sl::pitch{1536});
  sl::fill(ones, 1);
  BOOST_TEST(sl::sum(B::policy, ones) == 1920U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(extremes_of_awkward_floats, B, back_ends) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  using floats = sl::device_vector<float>;
  BOOST_TEST(sl::argmin(B::policy, floats{inf}).index == 0);
  BOOST_TEST(sl::argmax(B::policy, floats{-inf, -inf}).index == 0);
  BOOST_TEST(sl::argmin(B::policy, floats{2, 1, NAN}).index == 2);
  BOOST_TEST(sl::argmin(B::policy, floats{0.F, -0.F}).index == 0);
  floats many(3000, 1.F);
  many[2900] = NAN;
  many[1234] = NAN;
  many[5] = inf;
  BOOST_TEST(sl::argmax(B::policy, many).index == 1234);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(after_a_filter_an_index_counts_survivors, B, back_ends) {
  const auto values = test::random_values<int>(5000, 0, 9999);
  std::vector<int> odd;
  std::ranges::copy_if(values, std::back_inserter(odd), test::is_odd{});
  const auto greatest = std::ranges::max_element(odd);
  const auto found = sl::device_vector<int>(values) | sl::compact(test::is_odd{}) | sl::argmax(B::policy);
  BOOST_TEST((found == sl::indexed<int>{greatest - odd.begin(), *greatest}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nothing_reduces_to_init, B, back_ends) {
  const sl::device_vector<float> none;
  BOOST_TEST(sl::reduce(B::policy, none, 4) == 4.F);
  BOOST_TEST(sl::argmin(B::policy, none).index == -1);
  BOOST_TEST(sl::sum(B::policy, sl::device_matrix<std::uint16_t>(5, 0).view()) == 0U);
  BOOST_TEST(sl::reduce(B::policy, views::iota(0, 99) | sl::compact(test::below{0}), 4) == 4);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(awkward_accumulators, B, back_ends) {
  const auto wrap = [] SLUICE_FN(int v) { return test::no_default(v); };
  const auto add = [] SLUICE_FN(test::no_default a, test::no_default b) { return test::no_default(a.value + b.value); };
  BOOST_TEST(sl::reduce(B::policy, views::iota(0, 1000) | sl::transform(wrap), test::no_default(1), add).value ==
             499'501);

  test::huge one{};
  one.at[127] = 1;
  const auto add_last = [] SLUICE_FN(test::huge a, const test::huge& b) {
    a.at[127] += b.at[127];
    return a;
  };
  BOOST_TEST(sl::reduce(B::policy, sl::device_vector<test::huge>(1000, one), one, add_last).at[127] == 1001);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(columns_of_mixed_widths_may_each_be_misaligned, B, back_ends) {
  constexpr std::size_t n = 1'501;
  const auto flags = test::random_values<std::uint8_t>(n + 1);
  const auto days = test::random_values<std::int16_t>(n + 2, -100, 100);
  const auto prices = test::random_values<int>(n + 3);
  const sl::device_vector<std::uint8_t> f(flags);
  const sl::device_vector<std::int16_t> d(days);
  const sl::device_vector<int> p(prices);
  const auto keep = [] SLUICE_FN(std::uint8_t flag, std::int16_t, int) { return flag > 30; };
  const auto term = [] SLUICE_FN(std::uint8_t, std::int16_t day, int price) { return day * price; };
  for (unsigned shifts = 0; shifts < 8; ++shifts) {
    const std::size_t i = shifts % 2;
    const std::size_t j = shifts / 2 % 2;
    const std::size_t k = shifts / 4;
    int expected = 0;
    for (std::size_t row = 0; row < n; ++row) {
      expected += flags[i + row] > 30 ? days[j + row] * prices[k + row] : 0;
    }
    const auto rows = views::zip(f.subspan(i, n), d.subspan(j, n), p.subspan(k, n));
    BOOST_TEST(sl::sum(B::policy, rows | sl::compact(keep) | sl::transform(term)) == expected);
  }
}

BOOST_AUTO_TEST_CASE(every_form_gives_the_same) {
  const sl::device_vector<float> x{3, -1, 4, -1, 5};
  const auto positive = [] SLUICE_FN(float v) { return v > 0; };
  const auto square = [] SLUICE_FN(float v) { return v * v; };
  const auto energy = sl::compact(positive) | sl::transform(square) | sl::sum;
  BOOST_TEST(energy(x) == 50.F);
  BOOST_TEST((x | energy) == 50.F);
  BOOST_TEST((x | sl::sum()) == 10.F);
  BOOST_TEST((x | sl::reduce(x[0], std::plus<>{})) == 13.F);
  BOOST_TEST(sl::reduce(x.begin(), x.end()) == 10.F);
  BOOST_TEST(sl::count_if(x.begin(), x.end(), positive) == 3);
  BOOST_TEST((views::zip(x, x) | sl::transform(std::multiplies<>{}) | sl::sum) == 52.F);

  sl::device_vector<double> out(2);
  energy(x, out);
  BOOST_TEST(test::same(out, {50, 0}));

  const float host[] = {0.5F, 0.5F, 2.F, 0.5F};
  BOOST_TEST(sl::reduce(host, host + 4, 0) == 3.5F);
  BOOST_TEST(sl::argmax(host, host + 4).index == 2);
}

BOOST_AUTO_TEST_SUITE_END()
