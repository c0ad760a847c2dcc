// Bit masks, and the views select, tee, random and expand.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/algorithms/bit_operations.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/count.hpp>
#include <sluice/algorithms/expand.hpp>
#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/views.hpp>

#include <cmath>

using test::back_ends;
using test::is_odd;
using test::mentions;
using test::same;
namespace views = sl::views;

namespace {

template <class T> std::vector<std::uint32_t> words_where_odd(const std::vector<T>& values) {
  std::vector<std::uint32_t> words((values.size() + 31) / 32);
  for (std::size_t i = 0; i < values.size(); ++i) {
    words[i / 32] |= is_odd{}(values[i]) ? 1U << (i % 32) : 0;
  }
  return words;
}

template <class T, class B> void check_masks_at_every_edge() {
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE("n = " << n);
    const auto values = test::random_values<T>(n);
    const sl::device_vector<T> x(values);
    sl::device_vector<std::uint32_t> words((n + 31) / 32, ~0U);
    const sl::bit_span mask(words.data(), n);
    sl::transform(B::policy, x, mask, is_odd{});
    BOOST_TEST(same(words, words_where_odd(values)));

    std::vector<T> odd;
    std::ranges::copy_if(values, std::back_inserter(odd), is_odd{});
    BOOST_TEST(sl::count(B::policy, mask, true) == odd.size());
    BOOST_TEST(same(sl::to_host(B::policy, x | views::select(mask)), odd));
  }
}

struct relu_and_flag {
  SLUICE_FN cuda::std::tuple<int, bool> operator()(int v) const { return {v > 0 ? v : 0, is_odd{}(v)}; }
};

struct numbered {
  SLUICE_FN int operator()(int v, sl::index_t k) const { return (v * 1000) + static_cast<int>(k); }
};

} // namespace

BOOST_AUTO_TEST_SUITE(masks_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(masks_are_made_counted_and_applied_at_every_edge, B, back_ends) {
  check_masks_at_every_edge<float, B>();
  check_masks_at_every_edge<std::uint8_t, B>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(one_pass_writes_values_and_their_mask, B, back_ends) {
  const auto values = test::random_values<int>(2051, -9, 9);
  const sl::device_vector<int> x(values);
  sl::device_vector<int> y(x.size() + 1);
  sl::bit_mask mask(x.size(), true);
  x | sl::transform(relu_and_flag{}) | sl::into(B::policy, views::zip(y.subspan(1), mask));
  BOOST_TEST(same(mask.words(), words_where_odd(values)));
  BOOST_TEST(same(y.subspan(1), values | std::views::transform([](int v) { return std::max(v, 0); })));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(writing_part_of_a_mask_leaves_the_rest, B, back_ends) {
  sl::bit_mask mask(100, true);
  views::repeat(false, 40) | sl::into(B::policy, mask);
  sl::fill(B::policy, mask | views::drop(61) | views::take(5), false);
  mask[1] = true;
  BOOST_TEST(same(mask.words(), {2, 0x1FFFFF00, 0xFFFFFFFC, 0xF}));
  BOOST_TEST(same(mask | views::drop(59) | views::take(8), {true, true, false, false, false, false, false, true}));
  BOOST_CHECK_EXCEPTION((void)mask[100], sl::shape_error, mentions({"bit_mask", "100"}));
}

BOOST_AUTO_TEST_CASE(masks_combine_and_keep_their_unused_bits_zero) {
  sl::bit_mask a{true, true, false, false};
  const auto b = sl::device_matrix<int>{{1, 0}, {1, 0}} | sl::to<sl::bit_mask>();
  BOOST_TEST(((a & b) == sl::bit_mask{true, false, false, false}));
  BOOST_TEST(same(a | b.view(), {true, true, true, false}));
  BOOST_TEST(same((~a).words() | sl::to<std::vector>(), {0b1100}));
  a ^= b;
  BOOST_TEST(same(a, {false, true, true, false}));
  BOOST_CHECK_EXCEPTION((void)(a & sl::bit_mask(5)), sl::shape_error, mentions({"operator&", "4", "5"}));
  BOOST_CHECK_EXCEPTION((void)(views::iota(5) | views::select(a)), sl::shape_error, mentions({"select", "4", "5"}));

  sl::device_vector<std::uint32_t> rubbish_after_five(1, ~0U);
  BOOST_TEST(sl::sum(sl::bit_span(rubbish_after_five.data(), 5)) == 5);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(tee_stores_what_passes, B, back_ends) {
  sl::device_vector<int> copy(1000);
  BOOST_TEST((views::iota(0, 1000) | views::tee(copy) | sl::compact(is_odd{}) | sl::sum(B::policy)) == 250'000);
  BOOST_TEST(same(copy, std::views::iota(0, 1000)));
  BOOST_CHECK_THROW((void)(views::iota(0, 1001) | views::tee(copy)), sl::shape_error);
  BOOST_CHECK_THROW((void)(copy | views::tee(copy)), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(random_numbers_are_philox_at_any_offset, B, back_ends) {
  // The published answer for a zero key and counter.
  BOOST_TEST(same(sl::to_host(B::policy, views::random<std::uint32_t>(0, 4)),
                  {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
  const auto floats = sl::to_host(B::policy, views::random<float>(0, 99));
  BOOST_TEST(floats[0] == 0x6627E8 / 16'777'216.F);
  BOOST_TEST(same(sl::to_host(B::policy, views::random<float>(0, 1000) | views::drop(3) | views::take(96)),
                  floats | std::views::drop(3)));
  BOOST_TEST((sl::to_host(B::policy, views::random<float>(1, 99)) != floats));

  const auto normal = sl::to_host(B::policy, views::random_normal<double>(7, 20'000));
  const auto share_below = [&](double limit) {
    return static_cast<double>(std::ranges::count_if(normal, [&](double v) { return v < limit; })) / 20'000;
  };
  for (const double limit : {-2.0, -0.5, 0.0, 1.0}) {
    BOOST_TEST(std::abs(share_below(limit) - (std::erfc(-limit / std::sqrt(2.0)) / 2)) < 0.01);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(expand_takes_any_spread_of_counts, B, back_ends) {
  auto skewed = test::random_values<int>(1500, 1, 1500);
  std::ranges::for_each(skewed, [](int& count) { count = (1500 / count) - 1; });
  for (const std::vector<int>& counts : std::vector<std::vector<int>>{skewed, {}, {0, 0}, {0, 2000, 0, 0, 1, 1, 0}}) {
    std::vector<int> expected;
    for (int i = 0; const int count : counts) {
      std::ranges::copy(std::views::iota(i * 1000, (i * 1000) + count), std::back_inserter(expected));
      ++i;
    }
    const auto all =
        views::iota(0, static_cast<int>(counts.size())) | views::expand(sl::device_vector(counts), numbered{});
    BOOST_TEST(same(sl::to_host(B::policy, all), expected));
  }
  BOOST_CHECK_EXCEPTION((void)(views::iota(0, 3) | views::expand(sl::device_vector{5, -1, 5}, numbered{})),
                        sl::shape_error, mentions({"expand", "negative"}));
}

BOOST_AUTO_TEST_SUITE_END()
