// Statistics, bins and keys across ranks, against the plain call on the whole.
#include "../support/types.hpp"
#include "shards.hpp"

#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/count.hpp>
#include <sluice/algorithms/fanout.hpp>
#include <sluice/algorithms/logsumexp.hpp>
#include <sluice/algorithms/mean.hpp>
#include <sluice/algorithms/minimum.hpp>
#include <sluice/algorithms/moments.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/mpi.hpp>

using namespace test;

namespace {

using ints = const sl::device_vector<int>;

std::vector<int> spread_ints(std::size_t size) { return random_values<int>(size, 1, 3000); }

struct remainder_by {
  int divisor;
  SLUICE_FN int operator()(int v) const { return v % divisor; }
};

/// A float key, which is a NaN or either zero for some.
struct awkward_key {
  SLUICE_FN float operator()(int v) const {
    return v % 7 == 0 ? NAN : static_cast<float>(v % 2 == 0 ? v / 4 : -(v / 4)) * (v % 5 == 0 ? 0.0F : 1.0F);
  }
};

struct bitwise_xor {
  SLUICE_FN int operator()(int a, int b) const { return a ^ b; }
};

/// The last has no identity, and a step on its result.
const auto totals = sl::fanout(sl::count, sl::minimum, sl::reduce(5, bitwise_xor{}) | sl::transform(twice{}));

} // namespace

BOOST_AUTO_TEST_SUITE(groupings)

BOOST_AUTO_TEST_CASE(statistics_are_those_of_the_whole) {
  const auto all = sl::fanout(sl::count, sl::maximum, sl::argmin, sl::mean, sl::moments, sl::logsumexp);
  const auto agree = [](double a, double b) { return a == b || std::abs(a - b) < 1e-12 * b || (a != a && b != b); };
  for_each_layout(spread_ints, [&](const std::vector<int>& whole, part mine) {
    const auto [count, greatest, least, mean, moments, soft] = ints(mine.of(whole)) | sl::across(world(), all);
    const auto expected = ints(whole) | all;
    BOOST_TEST(count == whole.size());
    BOOST_TEST(greatest == cuda::std::get<1>(expected));
    BOOST_TEST(least.index == cuda::std::get<2>(expected).index);
    BOOST_TEST(agree(mean, cuda::std::get<3>(expected)));
    BOOST_TEST(agree(moments.variance(), cuda::std::get<4>(expected).variance()));
    BOOST_TEST(agree(soft, cuda::std::get<5>(expected)));
  });
}

BOOST_AUTO_TEST_CASE(every_rank_gets_the_bins_of_the_whole) {
  const auto in_bins = sl::per_bin(50, remainder_by{45}, totals);
  for_each_layout(spread_ints, [&](const std::vector<int>& whole, part mine) {
    ints shard(mine.of(whole));
    BOOST_TEST(same(shard | sl::across(world(), in_bins), sl::to_host(ints(whole) | in_bins)));

    const auto counts = sl::compact(below{2000}) | sl::per_bin(7, remainder_by{7}, sl::count);
    sl::device_vector<int> out(7);
    sl::across(world(), counts)(shard, out);
    BOOST_TEST(same(out, sl::to_host(ints(whole) | counts | sl::to<sl::device_vector<int>>())));
  });
}

BOOST_AUTO_TEST_CASE(every_rank_gets_the_keys_of_the_whole) {
  const auto by_key = sl::per_key(awkward_key{}, totals);
  for_each_layout(spread_ints, [&](const std::vector<int>& whole, part mine) {
    ints shard(mine.of(whole));
    const auto [keys, results] = shard | sl::across(world(), by_key);
    const auto [expected_keys, expected] = ints(whole) | by_key;
    BOOST_TEST(same_bytes(sl::to_host(keys), sl::to_host(expected_keys)));
    BOOST_TEST(same(results, sl::to_host(expected)));

    std::vector<int> values = whole;
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    BOOST_TEST(same(shard | sl::across(world(), sl::distinct), values));
    sl::device_vector<int> out(values.size() + 1);
    BOOST_TEST(sl::across(world(), sl::distinct)(shard, out) == values.size());
    BOOST_TEST(same(out.subspan(0, values.size()), values));
  });
}

BOOST_AUTO_TEST_CASE(a_stray_key_or_no_memory_on_one_rank_reaches_all, *boost::unit_test::precondition(on_many_ranks)) {
  ints stray{1, is_last_rank() ? 60 : 2};
  BOOST_CHECK_EXCEPTION(stray | sl::across(world(), sl::per_bin(50, remainder_by{99}, totals)), sl::shape_error,
                        blames(rank_count() - 1, "the key 60"));

  ints x(spread_ints(300 + my_rank()));
  exhaust_memory("per_bin",
                 [&](memory_policy p) { x | sl::across(p, world(), sl::per_bin(9, remainder_by{9}, totals)); });
  exhaust_memory("per_key", [&](memory_policy p) { x | sl::across(p, world(), sl::per_key(awkward_key{}, totals)); });
  exhaust_memory("distinct", [&](memory_policy p) { x | sl::across(p, world(), sl::distinct); });
}

BOOST_AUTO_TEST_SUITE_END()
