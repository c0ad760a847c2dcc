// No value is narrowed on its way: inputs at their type's extremes, into destinations of another type.
#include <sluice/compat.hpp>

#include "support/dice.hpp"

#if __has_include(<cuda_bf16.h>)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace {
namespace numbers {

using test::same;
template <class T> using on_device = sl::device_vector<T>;

/// Everything is worked out in a type that holds it, and converted once.
template <class In, class Out, class B> void try_types(test::dice& random) {
  using Exact = std::conditional_t<std::floating_point<In>, double, std::int64_t>;
  const auto stored = [](const auto& exact) {
    return exact | std::views::transform([](auto v) { return static_cast<Out>(v); });
  };
  const std::size_t rows = 1 + random.size(20);
  const std::size_t cols = 1 + random.size(test::scaled(5'000, 200));
  const auto values = random.extremes<In>(rows * cols);
  const std::vector<Exact> exact(values.begin(), values.end());
  const on_device<In> x(values);
  on_device<Out> out(values.size());

  auto expected = exact;
  std::ranges::sort(expected);
  sl::sort(B::policy, x, out);
  BOOST_TEST(same(out, stored(expected)));

  std::partial_sum(exact.begin(), exact.end(), expected.begin());
  sl::inclusive_scan(B::policy, x, out);
  BOOST_TEST(same(out, stored(expected)));

  sl::sum(B::policy, x, out);
  BOOST_TEST(out[0].get() == static_cast<Out>(expected.back()));

  std::vector<Exact> totals(rows);
  std::vector<int> keys;
  for (std::size_t i = 0; i < values.size(); ++i) {
    totals[keys.emplace_back(i / cols)] += exact[i];
  }
  on_device<Out> bins(rows);
  sl::reduce_by_index(B::policy, on_device<int>(keys), x, bins);
  BOOST_TEST(same(bins, stored(totals)));
}

template <class T> std::vector<std::size_t> binned(const std::vector<T>& values, auto low, auto high) {
  return sl::to_host(sl::histogram(on_device<T>(values), 4, low, high));
}

bool is_odd_permutation(std::vector<int> order) {
  bool odd = false;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (; order[i] != static_cast<int>(i); odd = !odd) {
      std::swap(order[i], order[order[i]]);
    }
  }
  return odd;
}

} // namespace numbers
} // namespace

BOOST_AUTO_TEST_SUITE(numbers_suite)

using numbers::on_device;

BOOST_AUTO_TEST_CASE_TEMPLATE(extremes_are_converted_only_when_they_are_stored, B, test::back_ends) {
  test::for_each_seed(test::scaled(12, 4), 0, numbers::try_types<int, std::uint8_t, B>);
  test::for_each_seed(test::scaled(12, 4), 1, numbers::try_types<unsigned, std::int64_t, B>);
  test::for_each_seed(test::scaled(12, 4), 2, numbers::try_types<float, double, B>);
}

BOOST_AUTO_TEST_CASE(products_and_differences_are_as_wide_as_their_result) {
  const on_device<int> large{70'000, 50'000};
  BOOST_TEST(sl::inner_product(large, large) == 7'400'000'000);
  const on_device<float> huge{0x1p70F};
  BOOST_TEST(sl::inner_product(huge, huge, 0.0) == 0x1p140);
  const std::array on_host{70'000, 50'000};
  BOOST_TEST(sl::inner_product(on_host.begin(), on_host.end(), on_host.begin(), 0L) == 7'400'000'000);

  const on_device<int> ends{INT32_MIN, INT32_MAX, INT32_MAX, INT32_MAX};
  on_device<std::int64_t> steps(4);
  sl::adjacent_difference(ends, steps);
  BOOST_TEST(steps[1].get() == UINT32_MAX);
  on_device<float> sums(4);
  sl::inclusive_scan(ends, sums);
  BOOST_TEST(sums[3].get() == 0x1p32F);

  const sl::device_matrix<float> past_float{{0x1p127F, 0x1p127F}};
  on_device<double> total(1);
  sl::per_row(sl::sum)(past_float, total);
  BOOST_TEST(total[0].get() == 0x1p128);
}

BOOST_AUTO_TEST_CASE(bin_edges_are_exact) {
  using counts = std::vector<std::size_t>;
  constexpr std::int64_t late = 1'700'000'000'000'000'001;
  std::vector<std::int64_t> times(1002);
  std::iota(times.begin(), times.end(), late - 1);
  BOOST_TEST(numbers::binned(times, late, late + 1000) == counts(4, 250));
  BOOST_TEST(numbers::binned(times, 1.7e18, 1.7e18 + 1024) == (counts{256, 256, 256, 234}));
  const std::vector<std::int64_t> edges{INT64_MIN, -(1L << 62U) - 1, -(1L << 62U), -1, 0, INT64_MAX};
  BOOST_TEST(numbers::binned(edges, INT64_MIN, std::uint64_t{1} << 63U) == (counts{2, 2, 1, 1}));
  const std::vector<double> vast{1e307, 1e308, NAN, INFINITY};
  BOOST_TEST(numbers::binned(vast, 0., 1.7e308) == (counts{1, 0, 1, 0}));
  BOOST_TEST(numbers::binned(vast, -1.7e308, 1.7e308) == (counts{0, 0, 1, 1}));
  BOOST_CHECK_THROW(numbers::binned(vast, 0., double{INFINITY}), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(many_small_values_all_reach_their_bin, B, test::back_ends) {
  // Two keys by turns, so that no run is folded first. The first bin starts where a float no longer counts.
  constexpr std::size_t count = 30'000;
  std::vector<int> keys(2 * count);
  std::ranges::generate(keys, [key = 0]() mutable { return key ^= 1; });
  const on_device<int> by_turns(keys);
  const on_device<float> ones(keys.size(), 1);
  for (const std::size_t size : {2, 3, 2048, 2049, 100'000}) {
    on_device<float> bins(size);
    bins[0] = 0x1p24F;
    sl::reduce_by_index(B::policy, by_turns, ones, bins);
    BOOST_TEST(bins[0].get() == 0x1p24F + count);
    BOOST_TEST(sl::sum(B::policy, bins.subspan(1, size - 1)) == float{count});
  }

  on_device<std::int64_t> whole{0, 0, INT64_MAX};
  sl::reduce_by_index(B::policy, by_turns, on_device<float>(keys.size(), 0.5F), whole);
  BOOST_TEST(test::same(whole, {count / 2, count / 2, INT64_MAX}));
}

#if __has_include(<cuda_bf16.h>)
BOOST_AUTO_TEST_CASE(short_floats_add_up_in_float_and_random_ones_stay_below_one) {
  const on_device<__nv_bfloat16> ones(1024, __float2bfloat16(1));
  on_device<__nv_bfloat16> out(ones.size(), __float2bfloat16(0));
  sl::reduce_by_index(on_device<int>(ones.size()), ones, out);
  BOOST_TEST(__bfloat162float(out[0]) == 1024);
  sl::inclusive_scan(ones, out);
  BOOST_TEST(__bfloat162float(out[599]) == 600);

  const auto check_uniform = [](const auto& drawn) {
    const std::vector<float> values(drawn.begin(), drawn.end());
    BOOST_TEST((std::ranges::min(values) == 0 && std::ranges::max(values) < 1 && std::ranges::max(values) > 0.99F));
    BOOST_TEST(std::abs((std::accumulate(values.begin(), values.end(), 0.0) / values.size()) - 0.5) < 0.01);
  };
  check_uniform(sl::to_host(sl::views::random<__half>(1, 30'000)));
  check_uniform(sl::to_host(sl::views::random<__nv_bfloat16>(1, 30'000)));
}
#endif

BOOST_AUTO_TEST_CASE(half_of_all_shuffles_are_odd_and_every_bit_of_a_seed_counts) {
  const auto shuffled = [](std::size_t n, std::uint64_t seed) {
    std::vector<int> order(n);
    std::iota(order.begin(), order.end(), 0);
    on_device<int> x(order);
    sl::shuffle(x, seed);
    return sl::to_host(x);
  };
  for (const std::size_t n : {2, 16, 17, 64, 1024}) {
    int odd = 0;
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
      odd += static_cast<int>(numbers::is_odd_permutation(shuffled(n, seed)));
    }
    BOOST_TEST((odd > 160 && odd < 240), odd << " of 400 shuffles of " << n << " are odd");
  }
  for (const std::uint64_t other : {2'147'483'650UL, 5 + (1UL << 32U), 5 + (1UL << 63U)}) {
    BOOST_TEST(shuffled(100, 5) != shuffled(100, other));
  }

  thrust::default_random_engine engine; // NOLINT(*-msc32-c, *-msc51-cpp)
  std::vector<int> order(16);
  std::array<int, 2> parities{};
  for (int round = 0; round < 100; ++round) {
    std::iota(order.begin(), order.end(), 0);
    sl::shuffle(order.begin(), order.end(), engine);
    ++parities.at(numbers::is_odd_permutation(order) ? 1 : 0);
  }
  BOOST_TEST(std::ranges::min(parities) > 30);
}

BOOST_AUTO_TEST_SUITE_END()
