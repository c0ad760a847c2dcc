// The first k across ranks, against the plain call on the whole.
#include "../support/types.hpp"
#include "shards.hpp"

#include <sluice/algorithms/compact.hpp>
#include <sluice/mpi.hpp>

using namespace test;

namespace {

using ints = const sl::device_vector<int>;

std::vector<int> tying_ints(std::size_t size) { return random_values<int>(size, 1, 300); }

struct last_digit {
  SLUICE_FN int operator()(int v) const { return v % 10; }
};

} // namespace

BOOST_AUTO_TEST_SUITE(selections)

BOOST_AUTO_TEST_CASE(the_first_survivors_by_a_key_are_those_of_the_whole) {
  for_each_layout(tying_ints, [](const std::vector<int>& whole, part mine) {
    for (const int k : {0, 7, 200}) {
      const auto first = sl::compact(is_odd{}) | sl::bottom_k(k, sl::by(last_digit{}));
      BOOST_TEST(same(ints(mine.of(whole)) | sl::across(world(), first), sl::to_host(ints(whole) | first)));
    }
  });
}

BOOST_AUTO_TEST_CASE(the_first_of_each_column_run_through_all_shards) {
  constexpr std::size_t cols = 3;
  for_each_layout(tying_ints, [](const std::vector<int>& rows, part mine) {
    const auto whole = tying_ints(rows.size() * cols);
    const sl::device_matrix<int> all(rows.size(), cols, whole);
    const sl::device_matrix<int> shard(mine.size, cols, part{mine.first * cols, mine.size * cols}.of(whole));
    for (const int k : {0, 7, 200}) {
      const auto expected = all | sl::per_col(sl::top_k(k));
      const auto found = shard | sl::across(world(), sl::per_col(sl::top_k(k)));
      BOOST_TEST((found.rows() == expected.rows() && found.cols() == cols));
      BOOST_TEST(same(found, sl::to_host(expected)));
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
