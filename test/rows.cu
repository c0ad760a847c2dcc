// per_row and per_col.
#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/equal.hpp>
#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/find.hpp>
#include <sluice/algorithms/reduce_by_key.hpp>
#include <sluice/algorithms/reduce_then.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/views.hpp>

#include "support/groups.hpp"

#include <cmath>

#if !SLUICE_HAS_KERNELS
#include <omp.h>
#endif

using test::back_ends;
using test::each_group;
using test::joined;
using test::same;
namespace views = sl::views;

namespace {

struct matrix_case {
  std::size_t rows;
  std::size_t cols;
  std::vector<int> values;
  std::vector<int> offsets;
  sl::device_vector<int> memory; ///< Its padding would change every result, and it ends with the last row.
  sl::pitched_view<int> view;

  matrix_case(std::size_t row_count, std::size_t col_count, std::size_t padding)
      : rows(row_count), cols(col_count), values(test::random_values<int>(rows * cols, -999, 999)),
        memory((rows * (cols + padding)) - padding, 1'000'001),
        view(memory.data(), rows, cols, sl::pitch{(cols + padding) * sizeof(int)}) {
    sl::copy(values, view);
    for (std::size_t row = 0; row <= rows; ++row) {
      offsets.push_back(static_cast<int>(row * cols));
    }
  }

  /// The same numbers, with each column stored as a row.
  [[nodiscard]] sl::device_matrix<int> turned() const { return views::transpose(view) | sl::to<sl::device_matrix>(); }
};

struct less_greatest {
  SLUICE_FN int operator()(int v, sl::indexed<int> greatest) const { return v - greatest.value; }
};

/// Row lengths on both sides of each choice of kernel, dense and padded, with enough rows for several tiles.
template <class Check> void for_each_shape(Check check) {
  std::vector<std::size_t> lengths{1, 2, 3, 8, 17, 33, 124, 128, 129, 256, 513, 1025, 2100};
  if (!test::keep_small()) {
    lengths.insert(lengths.end(), {16, 31, 49, 97, 512, 1537, 4096, 4097, 12'289, 16'384, 17'920, 18'001, 1'200'001});
  }
  for (const std::size_t cols : lengths) {
    for (const std::size_t padding : {0, 3}) {
      const std::size_t rows = (test::scaled(test::keep_small() ? 15'000 : 70'000, 1100) / cols) + 2;
      BOOST_TEST_INFO_SCOPE(rows << " x " << cols << ", padded by " << padding);
      check(matrix_case(rows, cols, padding));
    }
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(rows_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(reductions_are_right_at_every_row_length, B, back_ends) {
  for_each_shape([](const matrix_case& m) {
    BOOST_TEST(same(m.view | sl::per_row(B::policy, sl::sum), each_group(m.values, m.offsets, test::sum_of)));
    BOOST_TEST(same(m.view | sl::per_row(B::policy, sl::argmax), each_group(m.values, m.offsets, test::argmax_of)));
    BOOST_TEST(
        same(m.view | sl::per_row(B::policy, test::compose_odd), each_group(m.values, m.offsets, test::odd_composed)));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(reductions_are_right_at_every_column_length, B, back_ends) {
  for_each_shape([](const matrix_case& m) {
    const auto turned = m.turned();
    BOOST_TEST(same(turned | sl::per_col(B::policy, sl::argmax), each_group(m.values, m.offsets, test::argmax_of)));
    BOOST_TEST(
        same(turned | sl::per_col(B::policy, test::compose_odd), each_group(m.values, m.offsets, test::odd_composed)));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scans_and_reduce_then_keep_the_shape, B, back_ends) {
  for_each_shape([](const matrix_case& m) {
    const auto expected = joined(each_group(m.values, m.offsets, test::composed_before));
    BOOST_TEST(same(m.view | sl::per_row(B::policy, test::compose_before), expected));

    const matrix_case same_again(m.rows, m.cols, (m.view.pitch() / sizeof(int)) - m.cols);
    sl::per_row(B::policy, sl::reduce_then(sl::argmax, less_greatest{}))(same_again.view, same_again.view);
    BOOST_TEST(same(same_again.view, joined(each_group(m.values, m.offsets, test::each_minus_greatest))));
    BOOST_TEST(std::cmp_equal(std::ranges::count(sl::to_host(same_again.memory), 1'000'001),
                              m.memory.size() - m.values.size()));
    BOOST_TEST(same(m.view | sl::per_row(B::policy, test::minus_sum),
                    joined(each_group(m.values, m.offsets, test::each_minus_sum))));

    auto turned = m.turned();
    sl::per_col(B::policy, sl::compact(test::is_odd{}) | sl::inclusive_scan)(turned, turned);
    BOOST_TEST(same(views::transpose(turned), joined(each_group(m.values, m.offsets, test::running_odd_sums))));
  });
}

BOOST_AUTO_TEST_CASE(rows_and_columns_of_bytes) {
  for_each_shape([](const matrix_case& m) {
    std::vector<int> wrapped(m.values.size());
    std::ranges::transform(m.values, wrapped.begin(), [](int v) { return v & 255; });
    const sl::device_vector<std::uint8_t> bytes(wrapped);
    const auto matrix = views::as_matrix(bytes, m.rows, m.cols);
    const auto sums =
        each_group(wrapped, m.offsets, [](test::group g) { return static_cast<std::uint64_t>(test::sum_of(g)); });
    BOOST_TEST(same(matrix | sl::per_row(sl::sum), sums));
    BOOST_TEST(same(views::transpose(matrix) | sl::to<sl::device_matrix>() | sl::per_col(sl::sum), sums));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(empty_rows_reduce_to_init, B, back_ends) {
  sl::device_matrix<int> none(3, 0);
  BOOST_TEST(same(none | sl::per_row(B::policy, sl::sum), {0, 0, 0}));
  BOOST_TEST((none | sl::per_col(B::policy, sl::argmax)).empty());
  BOOST_TEST((none | sl::per_row(B::policy, test::compose_before)).rows() == 3U);
}

BOOST_AUTO_TEST_CASE(views_apply_within_each_row) {
  sl::device_matrix<int> m{{1, 5, 3, 9}, {8, 2, 7, 4}};
  BOOST_TEST(
      same(m | sl::per_row(views::drop(1) | views::reverse | views::stride(2) | views::take(9) | sl::sum), {14, 6}));
  BOOST_TEST(same(m | sl::per_col(views::enumerate | sl::transform(std::multiplies<>{}) | sl::sum), {8, 2, 7, 4}));
}

BOOST_AUTO_TEST_CASE(destinations_are_checked_and_may_overlap) {
  sl::device_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  sl::device_vector<int> one(1);
  BOOST_CHECK_EXCEPTION(sl::per_row(sl::sum)(m, one), sl::shape_error, test::mentions({"per_row", "1", "2"}));
  const sl::span<int> within(m.data() + 3, 2);
  BOOST_TEST(sl::per_row(sl::sum)(m, within) == 2U);
  BOOST_TEST(same(m, {1, 2, 3, 6, 15, 6}));

  sl::device_matrix<int> other(3, 2);
  BOOST_CHECK_EXCEPTION(sl::per_col(sl::compact(test::is_odd{}) | sl::inclusive_scan)(m, other), sl::shape_error,
                        test::mentions({"per_col", "3 x 2", "2 x 3"}));
}

#if !SLUICE_HAS_KERNELS
struct restores_threads {
  int threads = omp_get_max_threads();
  ~restores_threads() { omp_set_num_threads(threads); }
};

BOOST_FIXTURE_TEST_CASE(floats_have_the_same_bits_on_any_number_of_threads, restores_threads) {
  constexpr std::size_t rows = 70'001; // Enough blocks to be grouped, in each column too.
  constexpr std::size_t cols = 3;
  auto values = test::random_values<float>(rows * cols);
  std::ranges::for_each(values, [](float& v) { v /= 7; });
  std::vector<int> runs(values.size());
  std::fill(runs.begin() + 100'003, runs.end(), 1);
  const sl::device_vector<int> keys(runs);
  const sl::device_vector<float> x(values);
  const sl::device_matrix<float> tall(rows, cols, values);
  const sl::device_matrix<float> wide(cols, rows, values);
  const auto results_on = [&](int count) {
    omp_set_num_threads(count);
    return std::vector{sl::to_host(sl::inclusive_scan(x)), sl::to_host(wide | sl::per_row(sl::inclusive_scan)),
                       sl::to_host(tall | sl::per_col(sl::exclusive_scan(1.F))),
                       sl::to_host(tall | sl::per_col(sl::sum)), sl::to_host(sl::reduce_by_key(keys, x).second)};
  };
  const auto alone = results_on(1);
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (const double found : {alone[0].back(), alone[3][0] + alone[3][1] + alone[3][2], alone[4][0] + alone[4][1]}) {
    BOOST_TEST(found == total, boost::test_tools::tolerance(1e-5));
  }
  BOOST_TEST((results_on(2) == alone));
  BOOST_TEST((results_on(7) == alone));
}

BOOST_FIXTURE_TEST_CASE(a_segment_is_scanned_as_a_row_on_any_number_of_threads, restores_threads) {
  // Threads share the long ones, which start before, on and after the places where they are looked for.
  const std::vector<int> offsets{5, 40'005, 40'005, 40'012, 49'152, 65'536, 81'921, 81'930, 180'000, 199'990};
  auto values = test::random_values<float>(200'000);
  std::ranges::for_each(values, [](float& v) { v /= 7; });
  const auto steps = views::filter([](float v) { return v > -1; }) | sl::exclusive_scan(1.F);

  sl::device_vector<float> expected(values);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    const sl::pitched_view<float> row(expected.data() + offsets[s], 1, offsets[s + 1] - offsets[s]);
    sl::per_row(steps)(row, row);
  }
  const sl::device_vector<int> ends(offsets);
  for (const int count : {1, 2, 7}) {
    omp_set_num_threads(count);
    sl::device_vector<float> x(values);
    sl::per_segment(ends, steps)(x, x);
    BOOST_TEST(same(x, sl::to_host(expected)));
  }
}

BOOST_FIXTURE_TEST_CASE(what_a_thread_remembers_holds_in_any_order_of_reading, restores_threads) {
  omp_set_num_threads(3);
  const auto check = [](const auto& view) {
    const auto singly = [](const auto& v) { return std::vector(v.begin(), v.end()); };
    const auto matches = [&](const auto& v) { return same(sl::to_host(v), singly(v)); };
    BOOST_TEST(matches(view | views::drop(3)));
    BOOST_TEST(matches(view | views::reverse | views::stride(3)));
    BOOST_TEST(matches(view | views::as_matrix(301, 103) | views::transpose | views::reverse));
  };
  constexpr std::size_t size = std::size_t{301} * 103;
  const auto bytes = views::random<std::uint8_t>(1, size);
  check(bytes);
  check(views::zip(bytes, views::random<double>(2, size)) | sl::transform(std::plus<>{}));
  const sl::device_vector<int> padded(test::random_values<int>(std::size_t{103} * 304));
  check(sl::pitched_view<const int>(padded.data(), 103, 301, sl::pitch{304 * sizeof(int)}) | views::reverse);
}

BOOST_AUTO_TEST_CASE(a_search_that_stops_early_still_fills_its_tee) {
  constexpr int rows = 70;
  constexpr int cols = 5003;
  const auto is_hit = [](int v) { return v % (cols + 1) == 0; }; // Row r has its first in column r.
  const auto numbers = views::iota(0, rows * cols);
  const auto expected = sl::to_host(views::iota(sl::index_t{0}, sl::index_t{rows}));
  const auto ends = views::iota(0, rows + 1) | sl::transform([](int row) { return row * cols; });
  sl::device_vector<int> copy(rows * std::size_t{cols});
  BOOST_TEST(same(numbers | views::tee(copy) | sl::per_segment(ends, sl::find_if(is_hit)), expected));
  BOOST_TEST(sl::equal(copy, numbers));
  sl::fill(copy, -1);
  BOOST_TEST(
      same(numbers | views::tee(copy) | views::as_matrix(rows, cols) | sl::per_row(sl::find_if(is_hit)), expected));
  BOOST_TEST(sl::equal(copy, numbers));
}

BOOST_FIXTURE_TEST_CASE(a_function_that_throws_leaves_no_thread_waiting_for_its_turn, restores_threads) {
  omp_set_num_threads(4);
  const auto picky = [](int v) { return v == 20'000 ? throw std::domain_error("no") : true; };
  sl::device_vector<int> out(200'000);
  BOOST_CHECK_THROW(sl::compact(views::iota(0, 200'000), out, picky), std::domain_error);
}
#endif

BOOST_AUTO_TEST_SUITE_END()
