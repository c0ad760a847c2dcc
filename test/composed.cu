// Pipelines whose steps run one after another, and what they and their arguments refer to.
#include <sluice/compat.hpp>

#include "support/common.hpp"
#include "support/types.hpp"

#include <cuda/std/__algorithm/minmax.h>
#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cmath>
#include <list>

namespace {
namespace composed {

using ints = sl::device_vector<int>;
using matrix = sl::device_matrix<int>;

struct square {
  SLUICE_FN std::int64_t operator()(std::int64_t v) const { return v * v; }
};
struct root {
  SLUICE_FN double operator()(std::int64_t v) const { return std::sqrt(static_cast<double>(v)); }
};
struct weighted_share {
  SLUICE_FN std::int64_t operator()(int weight, int v, std::int64_t total) const { return 100L * weight * v / total; }
};
struct in_order {
  SLUICE_FN auto operator()(const int& p, const int& q) const { return cuda::std::minmax(p, q); }
};

/// Counts the calls that are given a zero, which the tests put outside the segments.
struct meets_zero {
  unsigned* calls;

  SLUICE_FN int operator()(int v) const { return (*this)(v, 1); }
  SLUICE_FN int operator()(int v, std::int64_t other) const {
    if (v == 0 || other == 0) {
      test::count_call(calls);
    }
    return v + static_cast<int>(other);
  }
};

/// It reads the second member only past the first position.
struct previous_or_none {
  template <class Tuple> SLUICE_FN int operator()(const Tuple& at) const {
    return cuda::std::get<0>(at) == 0 ? -1 : cuda::std::get<1>(at);
  }
};

struct point {
  int x, y;
  SLUICE_FN friend point operator+(point a, point b) { return {a.x + b.x, a.y + b.y}; }
  SLUICE_FN friend point operator*(point a, std::size_t n) {
    return {a.x * static_cast<int>(n), a.y * static_cast<int>(n)};
  }
  friend bool operator==(point a, point b) = default;
};

} // namespace composed
} // namespace

BOOST_AUTO_TEST_SUITE(composed_suite)

namespace views = sl::views;
using composed::ints;
using composed::matrix;
using test::same;

BOOST_AUTO_TEST_CASE(steps_after_a_reduction_act_on_its_result) {
  const auto norm = sl::transform(composed::square{}) | (sl::sum | sl::transform(composed::root{}));
  const matrix m{{3, 4}, {6, 8}};
  BOOST_TEST(same(m | sl::per_row(norm), {5, 10}));
  BOOST_TEST(norm(m.row(0)) == 5);
  BOOST_TEST(norm(m.row(0).subspan(2)) == 0);
  const sl::stream stream;
  BOOST_TEST(norm(sl::async(stream), m.row(1)).get() == 10);

  sl::device_vector<std::int64_t> saved(2);
  const auto less_total = sl::reduce_then(sl::sum | views::tee(saved) | sl::transform(test::twice{}), std::minus<>{});
  BOOST_TEST(same(m | sl::per_row(less_total), {-11, -10, -22, -20}));
  BOOST_TEST(same(saved, {7, 14}));
  BOOST_CHECK_THROW(matrix(3, 2) | sl::per_row(less_total), sl::shape_error);
}

BOOST_AUTO_TEST_CASE(a_sort_among_other_steps_gives_its_result_and_leaves_its_input) {
  ints x{5, 2, 3, 1};
  BOOST_TEST(same(x | sl::compact(test::is_odd{}) | sl::sort | sl::to<sl::device_vector>(), {1, 3, 5}));
  BOOST_TEST(same((sl::sort | sl::inclusive_scan)(x), {1, 3, 6, 11}));
  BOOST_TEST(same(ints(x) | sl::sort, {1, 2, 3, 5}));
  BOOST_TEST(same(x, {5, 2, 3, 1}));
}

BOOST_AUTO_TEST_CASE(a_tee_within_columns_keeps_the_matrix_shape) {
  const matrix m{{1, 2, 3}, {4, 5, 6}};
  matrix out(2, 3);
  BOOST_TEST(same(m | sl::per_col(views::tee(out) | sl::sum), {5, 7, 9}));
  BOOST_TEST((out == m));
  out = matrix(2, 3);
  BOOST_TEST(
      same(m | sl::per_col(sl::reduce_then(views::tee(out) | sl::sum, std::minus<>{})), {-4, -5, -6, -1, -2, -3}));
  BOOST_TEST((out == m));
}

BOOST_AUTO_TEST_CASE(a_zip_may_be_half_transposed_and_give_its_members_to_reduce_then) {
  const matrix m{{1, 2, 3}, {4, 5, 6}};
  matrix turned(3, 2);
  matrix straight(2, 3);
  const auto both = views::zip(views::transpose(turned), straight);
  sl::fill(both, cuda::std::tuple(7, 8));
  BOOST_TEST((turned == matrix(3, 2, 7) && straight == matrix(2, 3, 8)));
  views::zip(m, m) | sl::into(both);
  BOOST_TEST((same(turned, {1, 4, 2, 5, 3, 6}) && straight == m));

  const auto shares = sl::reduce_then(sl::transform(std::multiplies<>{}) | sl::sum, composed::weighted_share{});
  BOOST_TEST(same(views::zip(m, m) | sl::per_row(shares), {7, 28, 64, 20, 32, 46}));
}

BOOST_AUTO_TEST_CASE(no_function_sees_what_is_outside_the_segments) {
  const ints x{0, 0, 2, 1, 0, 0};
  const ints offsets{2, 2, 4};
  sl::device_vector<unsigned> calls(1);
  const composed::meets_zero f{calls.data()};
  BOOST_TEST(same(x | sl::per_segment(offsets, sl::reduce_then(sl::sum, f)), {0, 0, 5, 4, 0, 0}));
  BOOST_TEST(same(x | sl::per_segment(offsets, sl::transform(f) | sl::inclusive_scan(f)), {0, 0, 3, 5, 0, 0}));
  BOOST_TEST(same(x | sl::per_segment(offsets, sl::inclusive_scan(f, 10)), {0, 0, 12, 13, 0, 0}));
  ints out(x.size(), 9);
  sl::per_segment(offsets, sl::transform(f) | sl::sort)(x, out);
  BOOST_TEST(same(out, {9, 9, 2, 3, 9, 9}));
  BOOST_TEST(calls[0].get() == 0U);
}

BOOST_AUTO_TEST_CASE(a_result_that_refers_to_the_arguments_is_kept_as_values) {
  const ints p{5, 1};
  const ints q{2, 4};
  const auto pairs = sl::to_host(views::zip(p, q) | sl::transform(composed::in_order{}));
  BOOST_TEST((pairs == std::vector<cuda::std::pair<int, int>>{{2, 5}, {1, 4}}));
}

BOOST_AUTO_TEST_CASE(a_closure_holds_the_value_that_an_element_had) {
  ints v{5};
  sl::bit_mask flags{true};
  const auto fives = sl::fill(v[0]);
  const auto ones = sl::fill(flags[0]);
  v[0] = 6;
  flags[0] = false;
  ints x(2);
  x | fives;
  x.subspan(1) | ones;
  BOOST_TEST(same(x, {5, 1}));
}

BOOST_AUTO_TEST_CASE(assignment_keeps_the_storage_that_views_and_graphs_refer_to) {
  ints x{1, 2, 3};
  ints out(3);
  const sl::stream stream;
  const auto doubled = x | sl::transform(test::twice{});
  const auto graph = sl::capture(stream, [&] { sl::copy(sl::async(stream), x, out); });
  const auto shows = [&](const std::vector<int>& values) {
    graph.launch(stream);
    stream.wait();
    return same(out, values) && sl::sum(doubled) == 2L * std::accumulate(values.begin(), values.end(), 0);
  };
  const ints other{4, 5, 6};
  x = other;
  BOOST_TEST(shows({4, 5, 6}));
  x = {7, 8, 9};
  BOOST_TEST(shows({7, 8, 9}));
  x = std::list<double>{1, 0, 1};
  BOOST_TEST(shows({1, 0, 1}));
  x.assign(3, 2);
  BOOST_TEST(shows({2, 2, 2}));

  matrix m{{1, 2}};
  sl::bit_mask mask{true, false};
  const auto [row, bits] = std::pair(m.row(0), mask.view());
  const auto [next_row, next_bits] = std::pair(matrix{{3, 4}}, sl::bit_mask{false, true});
  m = next_row;
  mask = next_bits;
  BOOST_TEST((same(row, {3, 4}) && same(bits, {false, true})));
}

BOOST_AUTO_TEST_CASE(a_vector_has_what_the_standard_one_has) {
  ints v;
  v = std::vector{1, 2};
  BOOST_TEST(v.emplace_back(3).get() == 3);
  const std::list more{8, 9};
  BOOST_TEST((*v.insert(v.begin() + 1, more.begin(), more.end())).get() == 8);
  v.insert(v.begin(), v.begin() + 3, v.end());
  v.insert(v.end(), {4});
  BOOST_TEST(same(v, {2, 3, 1, 8, 9, 2, 3, 4}));
  ++v[0];
  BOOST_TEST(v[1]-- == 3);
  v[2] |= 4;
  v[3] >>= 1;
  v[4] %= 4;
  BOOST_TEST((std::vector<int>(v.crbegin(), v.crend()) == std::vector{4, 3, 2, 1, 4, 5, 2, 3}));
  sl::fill(v.rbegin(), v.rbegin() + 2, 0);
  v.assign(v.begin() + 4, v.end());
  BOOST_TEST(same(v, {1, 2, 0, 0}));
  BOOST_TEST((v < ints{1, 3} && v.max_size() > v.size()));
}

BOOST_AUTO_TEST_CASE(a_captured_copy_that_could_go_stale_is_refused) {
  const std::vector<double> changing{1, 2};
  ints x(2);
  const sl::stream stream;
  const auto graph = sl::capture(stream, [&] {
    BOOST_CHECK_EXCEPTION(sl::copy(sl::async(stream), changing, x), sl::error, test::mentions({"would replay"}));
    sl::copy(sl::async(stream), std::vector<double>{3, 4}, x);
  });
  graph.launch(stream);
  stream.wait();
  BOOST_TEST(same(x, {3, 4}));
}

BOOST_AUTO_TEST_CASE(thrusts_idioms_work_as_they_do_there) {
  const ints x{4, 5, 6};
  ints out(3);
  const auto shifted =
      thrust::make_zip_iterator(thrust::counting_iterator<int>(0), thrust::device_pointer_cast(x.data()) - 1);
  sl::transform(shifted, shifted + 3, out.begin(), composed::previous_or_none{}); // AddressSanitizer would see x[-1].
  BOOST_TEST(same(out, {-1, 4, 5}));

  sl::device_vector<composed::point> line(3);
  sl::sequence(line.begin(), line.end(), composed::point{1, 1}, composed::point{2, 0});
  BOOST_TEST(same(line, std::vector<composed::point>{{1, 1}, {3, 1}, {5, 1}}));
}

BOOST_AUTO_TEST_SUITE_END()
