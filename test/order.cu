// Sorts by digits and on chip, `by`, `argsort` and `bucket`.
#include <sluice/sluice.hpp>

#include "support/ordering.hpp"
#include "support/policies.hpp"
#include "support/types.hpp"

namespace {
namespace order {

/// Enough for the radix sort, and no multiple of any tile.
const std::size_t long_size = test::scaled(test::keep_small() || !test::on_gpu ? 270'001 : 3'000'017, 4'603);

struct particle {
  int cell;
  int number;
  int state[5];
};

struct cell_of {
  SLUICE_FN int operator()(const particle& each) const { return each.cell; }
  SLUICE_FN int operator()(const test::huge& each) const { return each.at[0]; }
};

struct parity_then_cell {
  SLUICE_FN std::pair<bool, int> operator()(const particle& each) const { return {each.number % 2 != 0, each.cell}; }
};

struct last_digit {
  SLUICE_FN int operator()(int v) const { return v % 10; }
};

/// Another key at each call.
struct erratic_key {
  unsigned* calls;
  SLUICE_FN unsigned operator()(int v) const {
    test::count_call(calls);
    return (*static_cast<volatile unsigned*>(calls) * 0x9E37'79B9U) >> (v % 32);
  }
};

/// With such a key a pass leaves some places unwritten, and the next reads whatever the scratch held.
struct zeroed_memory {
  std::vector<sl::device_vector<char>> blocks;

  void* allocate_async(std::size_t bytes, std::size_t /*alignment*/, CUstream_st* /*stream*/) {
    return blocks.emplace_back(bytes).data();
  }
  void deallocate_async(void* /*data*/, std::size_t /*bytes*/, std::size_t /*alignment*/, CUstream_st* /*stream*/) {}
};

/// Counts the calls for elements that are -1.
struct watched_key {
  unsigned* strays;
  SLUICE_FN int operator()(const particle& each) const {
    if (each.number < 0) {
      test::count_call(strays);
    }
    return each.cell;
  }
};

std::vector<particle> particles(std::size_t count) {
  std::vector<particle> all;
  for (const int cell : test::random_values<int>(count, -300, 70'000)) {
    all.push_back({cell, static_cast<int>(all.size()), {cell, 1, 2, 3, -cell}});
  }
  return all;
}

const auto by_cell_on_host = [](const particle& a, const particle& b) { return a.cell < b.cell; };

/// In place, and into a destination.
template <class T, class Less = std::less<>, class OnHost = test::nans_last>
void check_sort(const std::vector<T>& values, Less less = {}, OnHost on_host = {}) {
  const auto expected = test::stably_sorted(values, on_host);
  sl::device_vector<T> x(values);
  sl::device_vector<T> out(values.size(), sl::uninitialized);
  const sl::stream stream;
  sl::sort(sl::async(stream), x, out, less);
  stream.wait();
  BOOST_TEST((test::same_bytes(out, expected) && test::same_bytes(x, values)));
  sl::sort(x, less);
  BOOST_TEST(test::same_bytes(x, expected));
}

} // namespace order
} // namespace

BOOST_AUTO_TEST_SUITE(order_suite)

using test::same;
using test::same_bytes;

BOOST_AUTO_TEST_CASE(long_sorts_of_floats_keep_every_nan_and_zero_in_its_order) {
  order::check_sort(test::awkward_floats<float>(order::long_size));
  order::check_sort(test::awkward_floats<float>(order::long_size), std::greater<>{}, test::nans_first{});
  order::check_sort(test::awkward_floats<double>(order::long_size));
}

BOOST_AUTO_TEST_CASE(any_set_of_digits_may_vary) {
  std::mt19937 random(1);
  for (const unsigned varying : {0U, 0xFFU, 0x8000'0000U, 0xFFFFU, 0x0F00'F001U, ~0U}) {
    BOOST_TEST_INFO_SCOPE("bits " << varying);
    std::vector<int> values(order::long_size);
    std::ranges::generate(values, [&] { return static_cast<int>((random() & varying) ^ 0x1234'5678U); });
    order::check_sort(values);
  }
  order::check_sort(test::random_values<std::int8_t>(order::long_size, -128, 127));
}

BOOST_AUTO_TEST_CASE(wide_keys_are_finished_whatever_runs_their_top_digits_leave) {
  const std::size_t n = order::long_size;
  std::mt19937_64 random(1);
  const std::uint64_t top = ~std::uint64_t{0} << 32U;
  const std::vector<std::function<std::uint64_t(std::size_t)>> patterns{
      [&](std::size_t) { return random(); },
      [&](std::size_t i) { return i % 5 == 0 ? i / 10 << 50U : random(); }, // Pairs of equals.
      [&](std::size_t i) { return i < 100 ? random() % 50 : random(); },    // One long run.
      [&](std::size_t i) { return i < 90 ? top ^ (i % 3 << 60U) ^ (random() % 9) : random(); },
      [&](std::size_t i) { return ((i / 9 * 0x9E37'79B9'7F4A'7C15) & top) | (random() % 0x300'0000); }, // Runs of 9.
      [&](std::size_t i) { return (i % 7 << 60U) | (random() & ~top); }};
  for (std::size_t pattern = 0; pattern < patterns.size(); ++pattern) {
    BOOST_TEST_INFO_SCOPE("pattern " << pattern);
    std::vector<std::uint64_t> values;
    std::ranges::transform(std::views::iota(std::size_t{0}, n), std::back_inserter(values), patterns[pattern]);
    sl::device_vector<std::uint64_t> keys(values);
    auto places = sl::views::iota(n) | sl::to<sl::device_vector>();
    sl::sort_by_key(keys, places);
    BOOST_TEST(same(places, test::stable_order(values)));
    BOOST_TEST(same(keys, test::stably_sorted(values)));
  }
}

BOOST_AUTO_TEST_CASE(values_move_with_their_keys_in_tiles_of_either_length) {
  for (const std::size_t n :
       {order::long_size, test::on_gpu && !test::keep_small() ? 5'000'011 : 2 * order::long_size}) {
    const auto values = test::random_values<int>(n, -1'000'000, 1'000'000);
    sl::device_vector<int> keys(values);
    auto places = sl::views::iota(n) | sl::to<sl::device_vector<int>>();
    sl::sort_by_key(keys, places, std::greater<>{});
    BOOST_TEST(same(places, test::stable_order(values, std::greater<>{})));
  }
}

BOOST_AUTO_TEST_CASE(tuples_go_member_by_member_with_nans_last_in_each) {
  const auto firsts = test::random_values<short>(order::long_size, -3, 3);
  const auto seconds = test::awkward_floats<double>(order::long_size);
  const auto on_host = [&](sl::index_t a, sl::index_t b) {
    return firsts[a] != firsts[b] ? firsts[a] > firsts[b] : test::nans_first{}(seconds[a], seconds[b]);
  };
  const auto found = sl::argsort(sl::views::zip(sl::device_vector<short>(firsts), sl::device_vector<double>(seconds)),
                                 std::greater<>{});
  BOOST_TEST(same(found, test::stable_order(std::views::iota(sl::index_t{0}, std::ssize(firsts)), on_host)));
}

BOOST_AUTO_TEST_CASE(large_elements_are_sorted_by_a_key) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{1}, std::size_t{77}, order::long_size}) {
    order::check_sort(order::particles(n), sl::by(order::cell_of{}), order::by_cell_on_host);
  }
  order::check_sort(order::particles(500), sl::by(order::parity_then_cell{}, std::greater<>{}),
                    [](auto a, auto b) { return order::parity_then_cell{}(a) > order::parity_then_cell{}(b); });
  std::vector<test::huge> huge(300);
  for (int i = 0; i < 300; ++i) {
    huge[i].at[0] = (i * 37) % 11;
    huge[i].at[127] = i;
  }
  order::check_sort(huge, sl::by(order::cell_of{}), [](const auto& a, const auto& b) { return a.at[0] < b.at[0]; });
}

BOOST_AUTO_TEST_CASE(a_key_that_changes_touches_nothing_else) {
  sl::device_vector<int> x(3 * order::long_size, 200);
  const auto middle = x.subspan(order::long_size, order::long_size);
  sl::copy(test::random_values<int>(middle.size()), middle);
  sl::device_vector<unsigned> calls(1);
  order::zeroed_memory memory;
  sl::sort(sl::on(nullptr).memory(memory), middle, sl::by(order::erratic_key{calls.data()}));
  BOOST_TEST(sl::count(x.subspan(0, middle.size()), 200) + sl::count(x.subspan(2 * middle.size()), 200) ==
             2 * middle.size());
}

BOOST_AUTO_TEST_CASE(by_is_a_comparison_wherever_one_is_taken) {
  const auto by_digit = sl::by(order::last_digit{});
  sl::device_vector<int> x{19, 3, 21, 13, 40};
  BOOST_TEST(sl::max_element(x, by_digit).value == 19);
  sl::sort(x.begin(), x.end(), by_digit);
  BOOST_TEST(same(x, {40, 21, 3, 13, 19}));
  BOOST_TEST(same(sl::merge(x, sl::device_vector<int>{2, 53}, by_digit), {40, 21, 2, 3, 13, 53, 19}));
  BOOST_TEST(same(sl::upper_bound(x, sl::device_vector<int>{73}, by_digit), {4}));

  const sl::device_vector<order::particle> sorted{{1, 0, {}}, {4, 1, {}}, {4, 2, {}}, {9, 3, {}}};
  BOOST_TEST(same(sl::lower_bound(sorted, sl::device_vector<int>{4, 5}, sl::by(order::cell_of{})), {1, 3}));

  std::vector on_host{19, 3, 21};
  std::ranges::sort(on_host, sl::by(order::last_digit{}, std::greater<>{}));
  BOOST_TEST((on_host == std::vector{19, 3, 21}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_of_any_length_are_sorted_stably, B, test::back_ends) {
  const auto full = {1, 2, 7, 8, 9, 30, 32, 33, 50, 100, 511, 1000, 1024, 1025, 5000, 41'001};
  const auto simulated = {1, 2, 3, 8, 9, 25, 100, 255, 256, 257, 701};
  for (const std::size_t cols : test::simulated ? simulated : full) {
    BOOST_TEST_INFO_SCOPE(cols << " columns");
    const std::size_t rows = (test::scaled(cols > 10'000 ? 270'000 : 20'000, 1'500) / cols) + 1;
    const auto values = test::awkward_floats<float>(rows * cols);
    std::vector<float> descending;
    std::vector<sl::index_t> places;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto part = std::span(values).subspan(row * cols, cols);
      const std::vector own(part.begin(), part.end());
      std::ranges::copy(test::stably_sorted(own, test::nans_first{}), std::back_inserter(descending));
      std::ranges::copy(test::stable_order(own), std::back_inserter(places));
    }
    sl::device_matrix<float> m(rows, cols, values);
    BOOST_TEST(same(m | sl::per_row(B::policy, sl::argsort), places));
    m | sl::per_row(B::policy, sl::sort(std::greater<>{}));
    BOOST_TEST(same_bytes(m, descending));
  }
}

BOOST_AUTO_TEST_CASE(columns_and_lazy_rows_are_sorted) {
  const sl::device_matrix<int> m{{5, 21}, {3, 11}, {14, 30}};
  BOOST_TEST(same(m | sl::per_col(sl::argsort(sl::by(order::last_digit{}))), {1, 2, 2, 0, 0, 1}));
  BOOST_TEST(same(m | sl::per_row(sl::transform(order::last_digit{}) | sl::sort), {1, 5, 1, 3, 0, 4}));
  BOOST_TEST(same(m | sl::compact(test::is_odd{}) | sl::argsort, {2, 0, 3, 1}));
}

BOOST_AUTO_TEST_CASE(segments_of_any_lengths_are_sorted_stably) {
  const int total = static_cast<int>(test::scaled(300'003, 3'003));
  const auto values = test::awkward_floats<double>(total);
  const sl::stream stream;
  for (const auto& ends : {test::random_offsets(total, 3), test::random_offsets(total, 100),
                           test::skewed_offsets(total), std::vector{2, total - 1}}) {
    auto sorted = values;
    std::vector<sl::index_t> places(total);
    for (std::size_t s = 0; s + 1 < ends.size(); ++s) {
      const std::vector own(values.begin() + ends[s], values.begin() + ends[s + 1]);
      std::ranges::copy(test::stably_sorted(own), sorted.begin() + ends[s]);
      std::ranges::copy(test::stable_order(own), places.begin() + ends[s]);
    }
    const sl::device_vector<int> offsets(ends);
    sl::device_vector<double> x(values);
    BOOST_TEST(same(x | sl::per_segment(offsets, sl::argsort), places));
    sl::device_vector<double> out(total, 7);
    sl::per_segment(offsets, sl::sort)(x, out);
    const auto inside = out.subspan(2, ends.back() - 2);
    BOOST_TEST(same_bytes(inside, std::vector(sorted.begin() + 2, sorted.begin() + ends.back())));
    BOOST_TEST((out[1] == 7. && out[ends.back()] == 7.));
    x | sl::per_segment(sl::async(stream), offsets, sl::sort);
    stream.wait();
    BOOST_TEST(same_bytes(x, sorted));
  }
}

BOOST_AUTO_TEST_CASE(no_key_is_taken_of_an_element_outside_the_segments) {
  sl::device_vector<order::particle> x{{9, -1, {}}, {4, 1, {}}, {2, 2, {}}, {0, -1, {}}};
  sl::device_vector<unsigned> strays(1);
  x | sl::per_segment(sl::device_vector<int>{1, 3}, sl::sort(sl::by(order::watched_key{strays.data()})));
  BOOST_TEST(same(x | sl::transform(order::cell_of{}), {9, 2, 4, 0}));
  BOOST_TEST(strays[0] == 0U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(buckets_hold_their_positions_in_order, B, test::back_ends) {
  for (const int buckets : {1, 200, 70'000}) {
    const auto keys = test::random_values<int>(order::long_size, 0, buckets - 1);
    std::vector<sl::index_t> starts(buckets + 2);
    for (const int key : keys) {
      ++starts[key + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const auto [places, offsets] = sl::bucket(B::policy, sl::device_vector<int>(keys), buckets + 1);
    BOOST_TEST(same(places, test::stable_order(keys)));
    BOOST_TEST(same(offsets, starts));
  }
  BOOST_TEST(same((sl::device_vector<int>() | sl::bucket(B::policy, 2)).second, {0, 0, 0}));
  for (const int stray : {-1, 3}) {
    BOOST_CHECK_EXCEPTION(sl::bucket(B::policy, sl::device_vector<int>{0, stray}, 3), sl::shape_error,
                          test::mentions({"bucket", "key " + std::to_string(stray), "3 buckets"}));
  }
}

BOOST_AUTO_TEST_CASE(a_graph_sorts_new_data_by_whatever_digits_that_needs) {
  sl::device_vector<int> x(order::long_size);
  sl::device_vector<sl::index_t> places(x.size());
  sl::device_vector<sl::index_t> offsets(70'002);
  const sl::stream stream;
  const auto graph = sl::capture(stream, [&] {
    sl::bucket(sl::async(stream), x, places, offsets);
    sl::sort(sl::async(stream), x);
  });
  for (const int most : {200, 70'000, 0}) {
    const auto values = test::random_values<int>(x.size(), 0, most);
    x = values;
    graph.launch(stream);
    stream.wait();
    BOOST_TEST(same(places, test::stable_order(values)));
    BOOST_TEST(same(x, test::stably_sorted(values)));
  }
}

BOOST_AUTO_TEST_SUITE_END()
