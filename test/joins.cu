// hash_index, views::lookup and join.
#include "support/policies.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <map>

namespace {
namespace joins {

using test::back_ends;
using test::same;
using ints = sl::device_vector<int>;
using longs = sl::device_vector<std::int64_t>;
using cuda::std::tuple;
namespace views = sl::views;

template <class Key> struct position_in {
  sl::hash_index_view<Key> index;
  template <class T> SLUICE_FN sl::index_t operator()(const T& key) const { return index.find(key); }
};
struct tens {
  SLUICE_FN int operator()(int v) const { return v / 10; }
};
struct position {
  SLUICE_FN sl::index_t operator()(int /*element*/, sl::index_t found) const { return found; }
};

template <class Key, class Asked> auto positions(const sl::hash_index<Key>& index, const Asked& asked) {
  return asked | sl::transform(position_in<Key>{index.view()}) | sl::to<sl::device_vector>();
}

template <class Policy> void check_join(Policy policy, const std::vector<int>& a, const std::vector<int>& b) {
  std::multimap<int, sl::index_t> places;
  for (sl::index_t i = 0; const int key : b) {
    places.emplace(key, i++);
  }
  std::vector<tuple<sl::index_t, sl::index_t>> pairs;
  for (sl::index_t i = 0; i < std::ssize(a); ++i) {
    const auto [first, last] = places.equal_range(a[i]);
    std::for_each(first, last, [&](const auto& place) { pairs.emplace_back(i, place.second); });
  }
  const auto [left, right] = sl::join(policy, ints(a), ints(b));
  BOOST_TEST(same(views::zip(left, right), pairs));
}

BOOST_AUTO_TEST_SUITE(joins_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(an_index_gives_each_keys_first_position, B, back_ends) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{1}, test::scaled(200'001, 5001)}) {
    const int most = static_cast<int>(n / 2);
    const auto keys = test::random_values<int>(n, -most, most);
    std::vector<sl::index_t> firsts((2 * most) + 1, -1);
    for (sl::index_t i = std::ssize(keys) - 1; i >= 0; --i) {
      firsts[keys[i] + most] = i;
    }
    const sl::hash_index index(B::policy, ints(keys));
    BOOST_TEST(same(positions(index, views::iota(-most, most + 1)), firsts));
    const sl::hash_index wide(B::policy, longs(std::vector<std::int64_t>(keys.begin(), keys.end())));
    BOOST_TEST(same(positions(wide, views::iota(-most, most + 1)), firsts));
  }
}

BOOST_AUTO_TEST_CASE(no_key_is_reserved_and_none_matches_by_conversion) {
  const sl::hash_index wide(longs{5, INT64_MIN, -1, 0, INT64_MIN});
  BOOST_TEST(same(positions(wide, longs{INT64_MIN, 0, -1, INT64_MAX}), {1, 3, 2, -1}));
  BOOST_TEST(same(positions(wide, sl::device_vector<std::uint64_t>{UINT64_MAX, 5}), {-1, 0}));
  BOOST_TEST(same(positions(sl::hash_index(longs{7}), longs{INT64_MIN}), {-1}));
  BOOST_TEST(same(positions(sl::hash_index(ints{3, 4}), longs{4, (1LL << 32U) + 4}), {1, -1}));
  BOOST_TEST(same(positions(sl::hash_index(ints{INT_MAX, INT_MIN, 0}), ints{INT_MIN, INT_MAX, 0, -1}), {1, 0, 2, -1}));
  const auto bytes = views::iota(1, 1000) | sl::to<sl::device_vector<std::uint8_t>>();
  BOOST_TEST(same(positions(sl::hash_index(bytes), ints{0, 1, 255, 256}), {255, 0, 254, -1}));
  BOOST_CHECK_EXCEPTION(sl::hash_index(views::repeat(7, std::size_t{1} << 32U)), sl::shape_error,
                        test::mentions({"hash_index", "64 bits"}));

  const sl::hash_index reals(sl::device_vector<float>{-0.0F, NAN, 0.1F, 0.5F});
  BOOST_TEST(same(positions(reals, sl::device_vector<double>{0, -NAN, 0.1, 0.5}), {0, 1, -1, 3}));

  const sl::hash_index pairs(views::zip(longs{1, 1, 2}, longs{8, 9, 8}));
  BOOST_TEST(same(positions(pairs, views::zip(ints{2, 2, 1}, longs{8, 9, 9})), {2, -1, 1}));
}

BOOST_AUTO_TEST_CASE(lookup_is_a_filter_that_keeps_its_index_alive) {
  const ints x{31, 52, 10, 38, 77, 14};
  const auto found = x | views::lookup(sl::hash_index(ints{2, 3, 1, 3}), tens{});
  static_assert(sl::filtered_range<decltype(found)>);
  using match = tuple<int, sl::index_t>;
  BOOST_TEST(same(found | sl::to<sl::device_vector>, {match{31, 1}, {10, 2}, {38, 1}, {14, 2}}));
  BOOST_TEST(same(found | sl::per_bin(4, position{}, views::elements<0> | sl::sum), {0, 69, 24, 0}));

  const sl::hash_index odd(x | sl::compact(test::is_odd{}));
  const auto again = x | sl::compact(test::below{60}) | views::lookup(odd) | views::elements<1>;
  BOOST_TEST(same(again | sl::to<sl::device_vector>, {0}));
  const auto twice = found | views::elements<0> | views::lookup(odd);
  BOOST_TEST(sl::count(twice) == 1U);

  const sl::device_matrix<int> m{{31, 77, 1}, {2, 3, 77}};
  BOOST_TEST(same(m | sl::per_row(views::lookup(odd) | sl::count), {2, 1}));
  BOOST_TEST((sl::fanout(sl::count, views::lookup(odd) | sl::count)(m) == tuple(6U, 3U)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_join_gives_every_pair_in_order, B, back_ends) {
  const int n = test::keep_small() ? 3001 : 100'001;
  std::vector<int> unique(n);
  std::iota(unique.rbegin(), unique.rend(), -n / 2);
  check_join(B::policy, test::random_values<int>(n, -n, n), unique);
  check_join(B::policy, test::random_values<int>(n, 0, n / 2), test::random_values<int>(n / 2, -9, n / 3));
  check_join(B::policy, {1, 7, 2, 7}, std::vector<int>(n, 7));
  check_join(B::policy, {1, 2}, {3, 3});
  check_join(B::policy, {}, {3, 3});
  check_join(B::policy, {1}, {});
}

BOOST_AUTO_TEST_CASE(a_join_takes_views_and_counts_a_filters_survivors) {
  const auto odd = sl::compact(test::is_odd{});
  const auto [left, right] = longs{2, 5, 3, 4} | odd | sl::join(ints{3, 4, 5, 3} | odd);
  BOOST_TEST(same(left, {0, 1, 1}));
  BOOST_TEST(same(right, {1, 0, 2}));
  BOOST_TEST(same(sl::join(sl::device_matrix<int>{{9, 1}, {0, 9}}, views::iota(3)).first, {1, 2}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(too_many_pairs_throw_before_any_is_written, B, back_ends) {
  const std::size_t n = test::scaled(400'000, 5000);
  const ints all_equal(n, 1);
  test::counting_resource memory;
  memory.most_bytes = 100 * n;
  BOOST_CHECK_THROW(std::ignore = sl::join(test::by<B>(sl::on(nullptr).memory(memory)), all_equal, all_equal),
                    sl::out_of_memory);
  BOOST_TEST(memory.refused == n * n * sizeof(sl::index_t));
  BOOST_TEST(memory.live == 0U);
  BOOST_TEST(sl::count(all_equal, 1) == n);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace joins
} // namespace
