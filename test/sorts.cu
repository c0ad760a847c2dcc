// The merge sort: stable, for any comparison, in groups, and beside other work.
#include <sluice/compat.hpp>

#include "support/policies.hpp"
#include "support/types.hpp"

#include <cmath>
#include <thread>

namespace {
namespace sorts {

using test::triple;

/// Many are equal, and `y` tells them apart.
std::vector<triple> numbered(std::size_t count) {
  std::vector<triple> all;
  for (const int key : test::random_values<int>(count, 0, static_cast<int>(count / 3))) {
    all.push_back({key, static_cast<int>(all.size()), -key});
  }
  return all;
}

struct by_x {
  SLUICE_FN bool operator()(const triple& a, const triple& b) const { return a.x < b.x; }
};

/// No order at all.
struct erratic {
  SLUICE_FN bool operator()(const triple& a, const triple& b) const { return (a.y ^ (b.y >> 1)) % 3 == 0; }
};

#if SLUICE_COMPILES_FOR_GPU
__global__ void flood(unsigned* memory, unsigned mask, unsigned state) {
  state += (blockIdx.x * blockDim.x) + threadIdx.x;
  for (int store = 0; store < 8; ++store) {
    state = (state * 747'796'405U) + 2'891'336'453U;
    memory[(((state >> 16U) ^ state) * 277'803'737U) & mask] = state;
  }
}

struct own_less {
  SLUICE_FN bool operator()(float a, float b) const { return a < b; }
};

/// One thread's sorts, by turns on the kernels and on the fallback. Returns how many were wrong.
int sort_again_and_again(unsigned seed, int count, const sl::device_vector<float>& values) {
  const sl::stream stream;
  std::minstd_rand random(seed);
  sl::device_vector<float> x(sl::on(stream), values.size(), sl::uninitialized);
  int wrong = 0;
  for (int round = 0; round < count; ++round) {
    const std::size_t most = values.size() >> (round % 8 == 0 ? random() % 4 : 4 + (random() % 4));
    const auto some = x.subspan(0, (most / 2) + (random() % (most / 2)));
    sl::copy(sl::async(stream), values.subspan(0, some.size()), some);
    if (round % 16 == 1) {
      sl::sort(sl::async(stream).fallback(), some, own_less{});
    } else {
      sl::sort(sl::async(stream), some);
    }
    const auto exact_sum = sl::reduce(sl::on(stream), 0.0); // They are multiples of 2^-24.
    wrong += static_cast<int>(!sl::is_sorted(sl::on(stream), some.begin(), some.end()) ||
                              exact_sum(sl::span<const float>(some)) != exact_sum(values.subspan(0, some.size())));
  }
  return wrong;
}
#endif

} // namespace sorts
} // namespace

BOOST_AUTO_TEST_SUITE(sorts_suite)

using sorts::by_x;
using test::triple;

BOOST_AUTO_TEST_CASE_TEMPLATE(equal_elements_keep_their_order_at_every_size, B, test::back_ends) {
  auto sizes = test::edge_sizes();
  sizes.back() = test::on_gpu && !test::keep_small() ? 6'000'011 : test::scaled(200'003, 5'003);
  for (const std::size_t tile : {test::scaled(256 * 11, 64 * 3), test::scaled(256 * 11, 64 * 3) * 4}) {
    sizes.insert(sizes.end(), {tile - 1, tile, tile + 1});
  }
  for (const std::size_t n : sizes) {
    BOOST_TEST_INFO_SCOPE(n << " elements");
    auto expected = sorts::numbered(n);
    sl::device_vector<triple> x(expected);
    sl::sort(B::policy, x, by_x{});
    std::ranges::stable_sort(expected, by_x{});
    BOOST_TEST(test::same(x, expected));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_element_leaves_its_group, B, test::back_ends) {
  const int total = test::on_gpu && !test::keep_small() ? 6'000'011 : static_cast<int>(test::scaled(100'003, 4'003));
  const auto values = sorts::numbered(total);
  const int tile = static_cast<int>(test::scaled(256 * 11, 64 * 3));
  for (const int longest : {3, 60, tile, tile + 1, total / 20, total}) {
    BOOST_TEST_INFO_SCOPE("up to " << longest);
    std::minstd_rand random(longest);
    std::vector<int> offsets{2};
    auto expected = values;
    for (int end = 2; (end += static_cast<int>(random() % longest)) < total; offsets.push_back(end)) {
      std::stable_sort(expected.begin() + offsets.back(), expected.begin() + end, by_x{});
    }
    sl::device_vector<triple> x(values);
    x | sl::per_segment(B::policy, sl::device_vector<int>(offsets), sl::sort(by_x{}));
    BOOST_TEST(test::same(x, expected));

    expected = values;
    for (int first = 0; first + longest <= total; first += longest) {
      std::stable_sort(expected.begin() + first, expected.begin() + first + longest, by_x{});
    }
    x = values;
    sl::pitched_view<triple>(x.data(), total / longest, longest) | sl::per_row(B::policy, sl::sort(by_x{}));
    BOOST_TEST(test::same(x, expected));
  }
}

BOOST_AUTO_TEST_CASE(nans_come_last_in_each_member_and_first_in_descending_order) {
  auto values = test::random_values<float>(3'000);
  std::vector<int> numbers(values.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  for (std::size_t i = 0; i < values.size(); i += 7) {
    values[i] = i % 2 == 0 ? NAN : -NAN;
  }
  const auto order_by = [&](auto less) {
    auto order = numbers;
    std::ranges::stable_sort(order, less, [&](int i) { return std::isnan(values[i]) ? INFINITY : values[i]; });
    return order;
  };

  sl::device_vector<float> keys(values);
  sl::device_vector<int> places(numbers);
  sl::sort(sl::views::zip(keys, places));
  BOOST_TEST(test::same(places, order_by(std::less<>{})));

  keys = values;
  places = numbers;
  sl::sort_by_key(keys, places, std::greater<>{});
  BOOST_TEST(test::same(places, order_by(std::greater<>{})));
  BOOST_TEST(sl::is_sorted(keys.begin(), keys.end(), std::greater<>{}));
  BOOST_TEST(test::same(sl::upper_bound(keys, sl::device_vector<float>{NAN}, std::greater<>{}), {429}));

  sl::sort(values.begin(), values.end(), std::greater<>{});
  BOOST_TEST((std::isnan(values[428]) && std::is_sorted(values.rbegin(), values.rend() - 429)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_comparison_that_is_no_order_touches_nothing_else, B, test::back_ends) {
  const auto values = sorts::numbered(test::scaled(100'003, 3'003));
  sl::device_vector<triple> x(values);
  sl::sort(B::policy, x.subspan(1, values.size() - 2), sorts::erratic{});
  const auto after = sl::to_host(x);
  BOOST_TEST((after.front() == values.front() && after.back() == values.back()));
  BOOST_TEST(std::ranges::all_of(after, [&](const triple& each) { return each == values.at(each.y); }));
}

#if !SLUICE_HAS_KERNELS
BOOST_AUTO_TEST_CASE(a_comparison_that_throws_reaches_the_caller_and_loses_no_element) {
  auto values = test::random_values<int>(50'000);
  std::atomic<int> calls_left = 0;
  const auto failing = [&](int a, int b) { return --calls_left < 0 ? throw std::domain_error("no") : a < b; };
  for (const int calls : {10, 40'000, 80'000, 120'000}) {
    sl::device_vector<int> x(values);
    calls_left = calls;
    BOOST_CHECK_THROW(sl::sort(x, failing), std::domain_error);
    BOOST_TEST(sl::to_host(sl::histogram(x, 101)) == sl::to_host(sl::histogram(sl::device_vector<int>(values), 101)));
  }
  sl::device_vector<int> x(values);
  sl::device_vector<int> out(values);
  const auto picky = [&](int v) { return failing(v, v); };
  BOOST_CHECK_THROW(sl::partition_copy(x.begin(), x.end(), out.begin(), out.begin(), picky), std::domain_error);
}
#endif

#if SLUICE_COMPILES_FOR_GPU
BOOST_AUTO_TEST_CASE(eight_threads_sort_beside_kernels_that_flood_memory) {
  constexpr unsigned threads = 8;
  const int count = test::keep_small() ? 32 : 20'000;
  const auto values =
      sl::views::random<float>(1, test::keep_small() ? 1U << 16U : 1U << 22U) | sl::to<sl::device_vector>();
  sl::device_vector<unsigned> flooded(test::keep_small() ? 1U << 16U : 1U << 28U, sl::uninitialized);
  std::atomic<int> wrong = 0;
  const std::jthread flooder([&](const std::stop_token& stop) {
    const sl::stream stream;
    for (unsigned round = 0; !stop.stop_requested() && (round < 100 || !test::keep_small()); ++round) {
      sorts::flood<<<1024, 256, 0, stream.get()>>>(flooded.data(), flooded.size() - 1, round << 20U);
      wrong += static_cast<int>(cudaStreamSynchronize(stream.get()) != cudaSuccess);
    }
  });
  std::vector<std::jthread> callers;
  callers.reserve(threads);
  for (unsigned seed = 1; seed <= threads; ++seed) {
    callers.emplace_back([&, seed] { wrong += sorts::sort_again_and_again(seed, count / int{threads}, values); });
  }
  callers.clear();
  BOOST_TEST(wrong == 0);
}
#endif

BOOST_AUTO_TEST_SUITE_END()
