// Inputs past 32 bits. They take tens of gigabytes, so only `scripts/test --large` builds them.
#include "support/catalogue.hpp"
#include "support/policies.hpp"

using test::back_ends;
using test::is_odd;
using test::same;
using bytes = sl::device_vector<std::uint8_t>;
namespace views = sl::views;

namespace {

constexpr std::size_t gibi = std::size_t{1} << 30U;
constexpr std::array past_32_bits{(2 * gibi) + 5, (4 * gibi) + 5};

/// Ones, and then a three.
bytes ones_then_three(std::size_t n) {
  bytes x(n, 1);
  x.back() = 3;
  return x;
}

struct scrambled {
  SLUICE_FN int operator()(sl::index_t i) const {
    return static_cast<int>(static_cast<std::uint64_t>(i) * 2'654'435'761U % 101);
  }
};

/// With an odd factor, it permutes the numbers below 2^31.
struct multiplied {
  std::uint32_t factor;
  SLUICE_FN std::uint32_t operator()(sl::index_t i) const {
    return static_cast<std::uint32_t>(i) * factor % (1U << 31U);
  }
};

struct last_of_window {
  template <class Window> SLUICE_FN std::uint8_t operator()(const Window& at) const { return *(at.end() - 1); }
};

} // namespace

BOOST_AUTO_TEST_SUITE(large_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(writing_and_selecting_reach_the_last_element, B, back_ends) {
  constexpr auto p = B::policy;
  for (const std::size_t n : past_32_bits) {
    const bytes x = ones_then_three(n);
    bytes y(n);
    BOOST_TEST((sl::compact(p, x, y, is_odd{}) == n && y.back() == 3 && sl::sum(y) == n + 2));
    BOOST_TEST((sl::transform(p, x, y, test::twice{}) == n && y.back() == 6 && sl::sum(y) == 2 * (n + 2)));
    BOOST_TEST(((x | views::reverse | sl::into(p, y)) == n && y.front() == 3 && y.back() == 1));
    BOOST_TEST((sl::adjacent_difference(p, x, y) == n && y.back() == 2 && sl::sum(y) == 3U));
    BOOST_TEST((sl::compact(p, y, y, test::below{9}) == n && y.back() == 2));
    BOOST_TEST((sl::unique(p, x, y) == 2U && y[1] == 3));
    BOOST_TEST((sl::partition(p, x, y, test::below{2}) == n - 1 && y.back() == 3));
    BOOST_TEST((sl::scatter(p, x, views::iota(n) | views::reverse, y) == n && y.front() == 3));
    BOOST_TEST((x | views::select(x | sl::to<sl::bit_mask>(p)) | sl::into(p, y)) == n);
    BOOST_TEST((x | sl::compact(is_odd{}) | sl::to<sl::device_vector>(p)).size() == n);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(reductions_and_searches_count_past_32_bits, B, back_ends) {
  constexpr auto p = B::policy;
  for (const std::size_t n : past_32_bits) {
    const bytes x = ones_then_three(n);
    const auto last = static_cast<sl::index_t>(n - 1);
    BOOST_TEST(sl::sum(p, x) == n + 2);
    BOOST_TEST(sl::reduce(p, x, 7, test::parts::keep_right{}) == 3);
    BOOST_TEST(sl::count_if(p, x, is_odd{}) == n);
    BOOST_TEST(sl::argmax(p, x).index == last);
    BOOST_TEST(sl::find(p, x, 3) == last);
    BOOST_TEST(sl::mismatch(p, x, views::repeat(1, n)) == last);
    BOOST_TEST(sl::to_host(sl::top_k(p, x, 2)).front().index == last);
    BOOST_TEST(same(sl::lower_bound(p, x, bytes{3}), {last}));
    BOOST_TEST(same(sl::histogram(p, x, 4), std::vector<std::size_t>{0, n - 1, 0, 1}));

    sl::device_vector<std::size_t> lengths(2);
    bytes values(2);
    BOOST_TEST(sl::run_length_encode(p, x, values, lengths) == 2U);
    BOOST_TEST(same(lengths, {n - 1, 1}));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_scan_of_lazy_ones_ends_in_their_number, B, back_ends) {
  for (const std::size_t n : {(2 * gibi) - 4096, (2 * gibi) - 1, (4 * gibi) - 1}) {
    sl::device_vector<std::uint32_t> out(n, sl::uninitialized);
    sl::inclusive_scan(B::policy, views::repeat(1U, n), out);
    BOOST_TEST(out.back() == n);
    BOOST_TEST(sl::equal(out, views::iota(std::size_t{1}, n + 1)));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_columns_and_segments_may_be_that_long_or_that_many, B, back_ends) {
  constexpr auto p = B::policy;
  constexpr std::size_t half = (2 * gibi) + 3;
  const bytes x = ones_then_three(2 * half);
  bytes y(2 * half);
  const auto wide = x | views::as_matrix(2, half);
  const auto tall = x | views::as_matrix(half, 2);
  BOOST_TEST(same(wide | sl::per_row(p, sl::sum), {half, half + 2}));
  BOOST_TEST(same(tall | sl::per_col(p, sl::sum), {half, half + 2}));
  BOOST_TEST(
      same(x | sl::per_segment(p, sl::device_vector<std::size_t>{0, 1, 2 * half}, sl::sum), {1, (2 * half) + 1}));
  BOOST_TEST((sl::per_row(sl::sum)(p, tall, y) == half && y[half - 1] == 4));
  BOOST_TEST((sl::per_row(sl::inclusive_scan)(p, tall, y) == 2 * half && y.back() == 4));
  BOOST_TEST(((views::transpose(tall) | sl::into(p, y)) == 2 * half && y.back() == 3 && y[half - 1] == 1));
}

BOOST_AUTO_TEST_CASE(functions_of_indices_reach_past_31_bits) {
  constexpr std::size_t n = 3 * (gibi + 5);
  sl::device_vector<std::uint32_t> out(n);
  for (const std::size_t rows : {std::size_t{1}, std::size_t{3}, n / 3}) {
    const std::size_t cols = n / rows;
    const auto place = [cols] SLUICE_FN(std::size_t i, std::size_t j) { return (i * cols) + j; };
    sl::fill(out, 0);
    views::indices(rows, cols) | sl::transform(place) | sl::into(out);
    BOOST_TEST(sl::equal(out, views::iota(std::size_t{0}, n)));
  }
}

BOOST_AUTO_TEST_CASE(sorting_and_merging_past_32_bits) {
  for (const std::size_t n : past_32_bits) {
    bytes x(n, 1);
    x.front() = 3;
    sl::sort(x);
    BOOST_TEST((x.front() == 1 && x.back() == 3));
    const bytes merged = sl::merge(x, bytes{2});
    BOOST_TEST((merged.size() == n + 1 && merged[n - 1] == 2 && merged[n] == 3));
  }
}

BOOST_AUTO_TEST_CASE(every_digit_is_sorted_when_a_pass_takes_several_launches) {
  const auto numbers = views::iota(2 * gibi);
  auto x = numbers | sl::transform(multiplied{2'654'435'761U}) | sl::to<sl::device_vector>();
  sl::sort(x);
  BOOST_TEST(sl::equal(x, numbers | views::transform(multiplied{1})));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(windows_reach_the_last_element, B, back_ends) {
  constexpr std::size_t side = 65'537;
  constexpr std::size_t n = side * side;
  const bytes x = ones_then_three(n);
  bytes y(n);
  const auto store_last = sl::transform(last_of_window{}) | sl::into(B::policy, y);
  x | views::windows<1>(sl::border::clamp) | store_last;
  BOOST_TEST((y[n - 2] == 3 && sl::sum(y) == n + 4));
  x | views::as_matrix(side, side) | views::windows<1, 1>(sl::border::clamp) | store_last;
  BOOST_TEST((y[n - side - 2] == 3 && sl::sum(y) == n + 8));
  for (const std::size_t width : {5U, 100'000U}) {
    sl::fill(y, 0);
    BOOST_TEST(sl::per_window(B::policy, x, y, width, sl::maximum) == n - width + 1);
    BOOST_TEST((y[n - width] == 3 && sl::sum(y) == n - width + 3));
  }
}

BOOST_AUTO_TEST_CASE(scratch_grows_linearly_from_1_to_10_gib) {
  const auto scratch_for = [](const auto& entry, std::size_t size) {
    auto x = views::iota(size / sizeof(int)) | sl::transform(scrambled{}) | sl::to<sl::device_vector>();
    sl::device_vector<int> out(x.size(), sl::uninitialized);
    test::counting_resource resource;
    entry.run(sl::on(nullptr).memory(resource), x, out);
    return resource.most_live;
  };
  for (const auto& entry : test::catalogue<decltype(sl::on(nullptr))>()) {
    if (const std::string_view name = entry.name;
        name != "merge" && name != "set_union" && name != "join") { // 10 GiB would take 70.
      BOOST_TEST_INFO_SCOPE(name);
      const std::size_t at_one = scratch_for(entry, gibi);
      BOOST_TEST(scratch_for(entry, 10 * gibi) <= (11 * at_one) + (1U << 20U));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
