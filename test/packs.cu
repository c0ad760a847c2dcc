// Shortcuts that take several small elements at a time, wherever those start and end.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/compat.hpp>
#include <sluice/sluice.hpp>

#include <span>

BOOST_AUTO_TEST_SUITE(packs_suite)

namespace {

using test::same;
using small_types = std::tuple<std::uint8_t, std::int16_t, int>;
using every_width = std::tuple<std::uint8_t, std::int16_t, int, std::int64_t>;
constexpr int unwritten = 111;

std::size_t usual_size() { return test::scaled(test::keep_small() ? 150'001 : 3'000'001, 9'001); }

/// Lengths of up to `longest`, which add up to `size`.
std::vector<int> lengths_of(std::size_t size, int longest) {
  std::vector<int> lengths;
  auto left = static_cast<int>(size);
  for (std::minstd_rand engine(size); left > 0; left -= lengths.back()) {
    lengths.push_back(std::min(left, 1 + static_cast<int>(engine() % longest)));
  }
  return lengths;
}

/// `values`, with `before` and `after` unwritten elements around them.
template <class T> std::vector<T> framed(std::span<const T> values, std::size_t before, std::size_t after) {
  std::vector<T> all(before + values.size() + after, unwritten);
  std::ranges::copy(values, all.begin() + static_cast<std::ptrdiff_t>(before));
  return all;
}

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tee_stores_what_is_evaluated_and_no_more, T, small_types) {
  constexpr std::size_t size = 4099;
  const auto values = test::random_values<T>(size);
  const sl::device_vector<T> x(values);
  for (const std::size_t skipped : {0, 1, 2, 3}) {
    BOOST_TEST_INFO_SCOPE(skipped << " skipped");
    sl::device_vector<T> room(size + 20);
    const auto teed = x | sl::views::tee(room.subspan(skipped, size));
    const auto stored = [&](std::size_t first, std::size_t last) {
      const auto expected =
          framed(std::span(values).subspan(first, last - first), skipped + first, room.size() - skipped - last);
      auto result = same(room, expected);
      sl::fill(room, unwritten);
      return result;
    };
    sl::fill(room, unwritten);
    BOOST_TEST(sl::sum(teed) == sl::sum(x));
    BOOST_TEST(stored(0, size));
    BOOST_TEST(same(teed | sl::views::reverse, values | std::views::reverse));
    BOOST_TEST(stored(0, size));
    BOOST_TEST(sl::sum(teed | sl::views::drop(5) | sl::views::take(1001)) == sl::sum(x.subspan(5, 1001)));
    BOOST_TEST(stored(5, 1006));
    BOOST_TEST(same(sl::adjacent_difference(teed), sl::to_host(sl::adjacent_difference(x))));
    BOOST_TEST(stored(0, size));
    const auto lengths = sl::to_host(sl::run_length_encode(x).second);
    BOOST_TEST(same(sl::run_length_encode(sl::views::zip(teed, x)).second, lengths));
    BOOST_TEST(stored(0, size));
    const sl::device_vector<int> offsets{3, 50, 2002};
    sl::device_vector<T> scanned(size);
    sl::per_segment(offsets, sl::inclusive_scan())(teed, scanned);
    BOOST_TEST(stored(3, 2002));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tee_fills_a_block_by_rows_by_columns_and_transposed, T, small_types) {
  for (const auto& [rows, cols] : std::vector<std::pair<std::size_t, std::size_t>>{{150, 27}, {131, 133}, {3, 2500}}) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const auto values = test::random_values<T>(rows * cols);
    const sl::device_matrix<T> m(rows, cols, values);
    sl::device_matrix<T> room(rows, cols + 2, unwritten);
    std::vector<T> expected;
    for (std::size_t row = 0; row < rows; ++row) {
      std::ranges::copy(framed(std::span(values).subspan(row * cols, cols), 1, 1), std::back_inserter(expected));
    }
    const auto teed = m | sl::views::tee(room.block(0, 1, rows, cols));
    const auto stored = [&] {
      auto result = same(room, expected);
      sl::fill(room, unwritten);
      return result;
    };
    BOOST_TEST(sl::sum(teed) == sl::sum(m));
    BOOST_TEST(stored());
    BOOST_TEST(same(teed | sl::per_row(sl::sum), sl::to_host(m | sl::per_row(sl::sum))));
    BOOST_TEST(stored());
    BOOST_TEST(same(teed | sl::per_col(sl::sum), sl::to_host(m | sl::per_col(sl::sum))));
    BOOST_TEST(stored());
    BOOST_TEST(same(sl::views::transpose(teed), sl::to_host(sl::views::transpose(m))));
    BOOST_TEST(stored());
  }
}

BOOST_AUTO_TEST_CASE(the_rest_of_a_zip_sees_what_a_tee_overwrites) {
  const sl::device_vector<int> x(5000, 1);
  sl::device_vector<int> y(5000, 10);
  sl::device_vector<int> out(5000);
  sl::transform(x | sl::views::tee(y), y, out, std::plus<>{});
  BOOST_TEST(same(out, std::vector(5000, 11)));
  BOOST_TEST(same(y, std::vector(5000, 1)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_pack_may_span_two_rows, T, small_types) {
  for (const std::size_t cols : {7, 8, 9, 15, 16, 17, 37}) {
    auto values = test::random_values<T>(70 * cols);
    const sl::device_matrix<T> m(70, cols, values);
    std::erase_if(values, std::not_fn(test::is_odd{}));
    BOOST_TEST(same(m | sl::compact(test::is_odd{}), values), cols << " columns");
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_search_finds_each_place_in_a_batch_and_nothing_else, T, every_width) {
  constexpr int size = 4500;
  sl::device_vector<T> x(size, 1);
  BOOST_TEST(sl::find(x, 0) == -1);
  BOOST_TEST(sl::is_sorted(x.begin(), x.end()));
  for (int at = size - 1; at > 0; at -= 37) {
    x[at] = 0;
    BOOST_TEST(sl::find(x, 0) == at);
    BOOST_TEST((sl::is_sorted_until(x.begin(), x.end()) == x.begin() + at));
  }
}

BOOST_AUTO_TEST_CASE(offsets_may_have_64_bits) {
  const auto offsets = sl::views::iota(7001) | sl::views::stride(7) | sl::to<sl::device_vector>();
  BOOST_TEST(same(sl::device_vector<int>(7000, 1) | sl::per_segment(offsets, sl::sum), std::vector(1000, 7)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(runs_of_any_length_are_measured, T, every_width) {
  const std::size_t size = usual_size();
  for (const int longest : {1, 3, 100, static_cast<int>(size / 2)}) {
    BOOST_TEST_INFO_SCOPE("up to " << longest);
    const auto lengths = lengths_of(size, longest);
    std::vector<T> firsts;
    std::vector<T> keys{0};
    for (const int length : lengths) {
      keys.insert(keys.end(), length, firsts.emplace_back(static_cast<T>(firsts.size() % 7)));
    }
    const sl::device_vector<T> x(keys);
    const auto [found, found_lengths] = sl::run_length_encode(x.subspan(1, size));
    BOOST_TEST(same(found, firsts));
    BOOST_TEST(same(found_lengths | sl::to<sl::device_vector<int>>(), lengths));
  }
}

BOOST_AUTO_TEST_CASE(a_run_of_constants_is_a_multiple_and_keeps_its_first_key) {
  const sl::device_vector<int> keys{2, 4, 6, 1, 3, 8};
  const auto same_parity = [] SLUICE_FN(int a, int b) { return (a - b) % 2 == 0; };
  const auto [firsts, sums] = sl::reduce_by_key(keys, sl::views::repeat(-3, 6), same_parity);
  BOOST_TEST(same(firsts, {2, 1, 8}));
  BOOST_TEST(same(sums, {-9, -6, -3}));

  sl::device_vector<int> room(6, unwritten);
  BOOST_CHECK_THROW(sl::run_length_encode(keys, room.subspan(0, 2), room.subspan(3, 2)), sl::shape_error);
  BOOST_TEST(room[2].get() == unwritten);
  BOOST_TEST(room[5].get() == unwritten);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(positions_count_from_the_start_of_a_segment, T, small_types) {
  const std::size_t size = usual_size();
  const auto values = test::random_values<T>(size, 0, 120);
  const sl::device_vector<T> x(values);
  for (const int longest : {5, 100, static_cast<int>(size / 2)}) {
    BOOST_TEST_INFO_SCOPE("up to " << longest);
    std::vector<int> offsets{0};
    std::vector<sl::indexed<T>> greatest;
    std::vector<sl::indexed<T>> greatest_odd;
    std::vector<sl::index_t> first_small;
    const auto greatest_of = [](const std::vector<T>& some) {
      const auto at = std::ranges::max_element(some);
      return some.empty() ? sl::indexed<T>{-1, 0} : sl::indexed<T>{at - some.begin(), *at};
    };
    for (const int length : lengths_of(size, longest)) {
      std::vector<T> segment(values.begin() + offsets.back(), values.begin() + offsets.back() + length);
      offsets.push_back(offsets.back() + length);
      greatest.push_back(greatest_of(segment));
      const auto small = std::ranges::find_if(segment, test::below{1});
      first_small.push_back(small == segment.end() ? -1 : small - segment.begin());
      std::erase_if(segment, std::not_fn(test::is_odd{}));
      greatest_odd.push_back(greatest_of(segment));
    }
    const sl::device_vector<int> ends(offsets);
    BOOST_TEST(same(x | sl::per_segment(ends, sl::argmax), greatest));
    BOOST_TEST(same(x | sl::per_segment(ends, sl::find_if(test::below{1})), first_small));
    BOOST_TEST(same(x | sl::per_segment(ends, sl::compact(test::is_odd{}) | sl::argmax), greatest_odd));
  }
}

BOOST_AUTO_TEST_CASE(numbers_outside_the_bounds_reach_no_bin_however_many_there_are) {
  const auto values =
      test::random_values<int>(test::scaled(20'000'000, 60'000) / (test::keep_small() ? 2 : 1), -9, 99'999);
  const sl::device_vector<int> whole(values);
  const sl::device_vector<float> real(values.begin(), values.end());
  for (const int bins : {1, 100, 5001, 65'536, 90'000}) {
    std::vector<std::size_t> counts(bins);
    for (const int v : values) {
      if (v >= 0 && v < bins) {
        ++counts[v];
      }
    }
    BOOST_TEST(same(sl::histogram(whole, bins, 0, bins), counts), bins << " bins");
    BOOST_TEST(same(sl::histogram(real, bins, 0, bins), counts), bins << " bins");
  }
}

BOOST_AUTO_TEST_SUITE_END()
