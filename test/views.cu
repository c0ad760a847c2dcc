#include "support/common.hpp"
#include "support/range_v3.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

using sl::index_t;
using test::back_ends;
using test::same;
namespace views = sl::views;

namespace {

template <class B, class View> auto stored(const View& view) { return sl::to_host(B::policy, view); }

} // namespace

BOOST_AUTO_TEST_SUITE(views_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(generated_views, B, back_ends) {
  BOOST_TEST(same(stored<B>(views::iota(3)), {0, 1, 2}));
  BOOST_TEST(same(stored<B>(views::iota(-2, std::size_t{1})), {-2, -1, 0}));
  BOOST_TEST(same(stored<B>(views::repeat(1.5F, 2)), {1.5F, 1.5F}));
  static_assert(std::same_as<sl::element_t<decltype(views::iota(3))>, index_t>);
  BOOST_CHECK_THROW((void)views::iota(-1), sl::shape_error);
  BOOST_CHECK_THROW((void)views::iota(3, 2), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(indices_run_with_the_last_fastest, B, back_ends) {
  const auto digits = [] SLUICE_FN(index_t i, index_t j, index_t k) { return (((i * 7) + j) * 33) + k; };
  BOOST_TEST(same(stored<B>(views::indices(5, 7, 33) | sl::transform(digits)), rv::iota(0, 5 * 7 * 33)));
  for (const index_t planes :
       {index_t{9'296'466}, index_t{9'296'467}, index_t{1} << 40U}) { // Round 2^31, and far past it.
    const index_t count = planes * 7 * 33;
    const auto last = views::indices(planes, 7, 33) | views::drop(count - 300) | sl::transform(digits);
    BOOST_TEST(same(stored<B>(last), rv::iota(count - 300, count)));
  }
  BOOST_TEST(views::indices(4, 0, 2).size() == 0U);
  BOOST_CHECK_THROW((void)views::indices(1 << 30, 1 << 30, 1 << 30), sl::shape_error);
}

BOOST_AUTO_TEST_CASE(the_divider_is_exact_at_the_extremes) {
  for (const index_t d : {index_t{1}, index_t{3}, index_t{4096}, (index_t{1} << 32) + 1, INT64_MAX / 3, INT64_MAX}) {
    for (const index_t n : {index_t{0}, d - 1, d, (INT64_MAX / d * d) - 1, INT64_MAX / d * d, INT64_MAX}) {
      const auto [quotient, remainder] = sl::detail::divider(d).split(n);
      BOOST_TEST(quotient == n / d);
      BOOST_TEST(remainder == n % d);
    }
  }
  constexpr index_t most = sl::detail::divider::narrow_limit - 1;
  for (const index_t d : {index_t{1}, index_t{3}, index_t{7}, index_t{4096}, (most / 2) + 2, most - 1, most}) {
    for (const index_t n : {index_t{0}, d - 1, d, (most / d * d) - 1, most / d * d, most}) {
      const auto [quotient, remainder] = sl::detail::divider(d).split_narrow(n);
      BOOST_TEST(quotient == n / d);
      BOOST_TEST(remainder == n % d);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(chains_match_range_v3, B, back_ends) {
  const auto chain = views::drop(3) | views::reverse | views::transform(test::twice{}) | views::take(700);
  for (const std::size_t n : {0, 2, 3, 20, 703, 1500}) {
    const auto values = test::random_values<std::uint8_t>(n);
    const sl::device_vector<std::uint8_t> x(values);
    BOOST_TEST(
        same(stored<B>(x | chain), values | rv::drop(3) | rv::reverse | rv::transform(test::twice{}) | rv::take(700)));
    BOOST_TEST(same(stored<B>(x | views::stride(3) | views::filter(test::is_odd{})),
                    values | rv::stride(3) | rv::filter(test::is_odd{})));
  }
  BOOST_TEST((views::iota(4) | views::take(SIZE_MAX)).size() == 4U);
  BOOST_CHECK_THROW((void)(views::iota(4) | views::take(-1)), sl::shape_error);
  BOOST_CHECK_THROW((void)(views::iota(4) | views::stride(0)), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(tuples_are_taken_whole_or_by_member_and_are_destinations, B, back_ends) {
  const auto values = test::random_values<float>(777);
  const sl::device_vector<float> x(values);
  sl::device_vector<int> index(777);
  sl::device_vector<double> value(777);
  views::enumerate(x) | sl::into(B::policy, views::zip(index, value));
  BOOST_TEST(same(index, rv::iota(0, 777)));
  BOOST_TEST(same(value, values));

  const auto whole = [] SLUICE_FN(cuda::std::tuple<int, double> t) { return cuda::std::get<1>(t); };
  BOOST_TEST(same(stored<B>(views::zip(index, value) | sl::transform(whole)), values));
  BOOST_TEST(same(stored<B>(views::enumerate(x) | views::elements<1>), values));

  sl::device_vector<cuda::std::pair<int, int>> pairs(2, {1, 2});
  sl::fill(B::policy, pairs | views::elements<1>, 5);
  BOOST_TEST((sl::to_host(pairs).back() == cuda::std::pair{1, 5}));
  BOOST_CHECK_THROW((void)views::zip(x, pairs), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(gather_reads_and_scatters, B, back_ends) {
  const auto values = test::random_values<int>(100);
  const auto picks = test::random_values<int>(1001, 0, 99);
  const sl::device_vector<int> x(values);
  BOOST_TEST(same(stored<B>(x | views::gather(sl::device_vector<int>(picks))),
                  picks | rv::transform([&](int i) { return values[static_cast<std::size_t>(i)]; })));

  sl::device_vector<int> out(4);
  const sl::device_vector<int> places{3, 0, 2};
  views::iota(1, 4) | sl::into(B::policy, views::gather(out, places));
  BOOST_TEST(same(out, {2, 0, 3, 1}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(two_dimensional_views, B, back_ends) {
  const sl::device_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const sl::device_vector<int> three{10, 20, 30};
  const sl::device_vector<int> rows{1, 1, 0};
  const auto place = [] SLUICE_FN(index_t i, index_t j, int v) { return (100 * i) + (10 * j) + v; };
  BOOST_TEST(same(stored<B>(m | views::transform_indexed(place)), {1, 12, 23, 104, 115, 126}));
  BOOST_TEST(same(stored<B>(views::broadcast_row(three, 2)), {10, 20, 30, 10, 20, 30}));
  BOOST_TEST(same(stored<B>(views::broadcast_col(three, 2)), {10, 10, 20, 20, 30, 30}));
  BOOST_TEST(same(stored<B>(m | views::gather_rows(rows)), {4, 5, 6, 4, 5, 6, 1, 2, 3}));
  BOOST_TEST(same(stored<B>(views::transpose(m) | views::drop(1) | views::take(4)), {4, 2, 5, 3}));

  const auto sums = views::zip(views::transpose(m), views::iota(6) | views::as_matrix(3, 2)) |
                    sl::transform(std::plus<>{}) | sl::to<sl::device_matrix>(B::policy);
  BOOST_TEST(sums.rows() == 3U);
  BOOST_TEST(same(sums, {1, 5, 4, 8, 7, 11}));
  BOOST_CHECK_THROW((void)(three | views::as_matrix(2, 2)), sl::shape_error);
  BOOST_CHECK_THROW((void)views::zip(m, views::transpose(m)), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_pipeline_owns_its_temporaries, B, back_ends) {
  const auto make = [] { return sl::device_vector<int>(1000, 1) | sl::transform(test::twice{}); };
  const auto view = make();
  const sl::device_vector<int> would_reuse_the_memory(1000);
  BOOST_TEST(same(stored<B>(view), std::vector(1000, 2)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(views_are_indexed_in_device_code_and_have_iterators, B, back_ends) {
  const auto doubled = views::iota(0, 5) | sl::transform(test::twice{});
  const auto next = [doubled] SLUICE_FN(index_t i) { return doubled[i + 1]; };
  BOOST_TEST(same(stored<B>(views::iota(2) | sl::transform(next)), {2, 4}));
  BOOST_TEST(sl::sum(B::policy, doubled.begin() + 3, doubled.end()) == 14);
}

BOOST_AUTO_TEST_CASE(a_filtered_view_says_that_it_has_no_size) {
  using filtered = decltype(views::iota(3) | views::filter(test::is_odd{}) | views::transform(test::twice{}));
  static_assert(sl::filtered_range<filtered> && !sl::sized_device_range<filtered> && !std::ranges::range<filtered>);
  BOOST_TEST(!sl::filtered_range<sl::device_vector<int>>);
}

BOOST_AUTO_TEST_CASE(ranges_print_as_in_numpy) {
  const auto text = [](const auto& range) { return (std::ostringstream() << std::setprecision(3) << range).str(); };
  BOOST_TEST(text(sl::device_vector<float>{1, 2.5F, 1.F / 3}) == "[1, 2.5, 0.333]");
  BOOST_TEST(text(sl::device_vector<std::uint8_t>{65}) == "[65]");
  BOOST_TEST(text(sl::device_vector<bool>{}) == "[]");
  BOOST_TEST(text(sl::bit_mask{true, false}) == "[true, false]");
  BOOST_TEST(text(views::iota(1'000'000'000'000)) == "[0, 1, 2, ..., 999999999997, 999999999998, 999999999999]");
  BOOST_TEST(text(views::iota(0, 4) | views::filter(test::is_odd{})) == "[1, 3]");
  BOOST_TEST(text(sl::device_vector<cuda::std::pair<int, bool>>{{1, true}}) == "[(1, true)]");
  BOOST_TEST(text(sl::device_vector<sl::indexed<int>>{{1, 7}}) == "[{index: 1, value: 7}]");

  const sl::device_matrix<int> m{{1, 20}, {-3, 4}};
  BOOST_TEST(text(m) == "[[ 1, 20],\n [-3,  4]]");
  BOOST_TEST(text(m.col(1)) == "[20, 4]");
  BOOST_TEST(text(views::transpose(m)) == "[[ 1, -3],\n [20,  4]]");
  BOOST_TEST(text(sl::device_matrix<int>(40, 40, rv::iota(0, 1600))) == "[[   0,    1,    2, ...,   37,   38,   39],\n"
                                                                        " [  40,   41,   42, ...,   77,   78,   79],\n"
                                                                        " [  80,   81,   82, ...,  117,  118,  119],\n"
                                                                        " ...,\n"
                                                                        " [1480, 1481, 1482, ..., 1517, 1518, 1519],\n"
                                                                        " [1520, 1521, 1522, ..., 1557, 1558, 1559],\n"
                                                                        " [1560, 1561, 1562, ..., 1597, 1598, 1599]]");
}

BOOST_AUTO_TEST_SUITE_END()
