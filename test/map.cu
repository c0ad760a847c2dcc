// transform, for_each, fill, into and to: all that the map kernel carries out.
#include "support/common.hpp"
#include "support/range_v3.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <thrust/functional.h>

using test::back_ends;
using test::mentions;
using test::same;
namespace views = sl::views;

namespace {

struct counts_up {
  int calls = 0;
  SLUICE_FN int operator()(int v) { return v + (++calls > 0 ? 1 : 0); }
};

template <class T> struct twice_element_of {
  const T* x;
  SLUICE_FN T operator()(sl::index_t i) const { return test::twice{}(x[i]); }
};

template <class T, class B> void check_transform_at_every_edge() {
  for (const std::size_t n : test::edge_sizes()) {
    const auto values = test::random_values<T>(n);
    const sl::device_vector<T> x(values);
    sl::device_vector<T> out(n, sl::uninitialized);
    BOOST_TEST(sl::transform(B::policy, x, out, test::twice{}) == n);
    BOOST_TEST(same(out, values | rv::transform(test::twice{})));
    if constexpr (sizeof(T) == 1 || sizeof(T) == 4) { // By index and in place, which has packs of its own.
      out = x;
      views::iota(n) | sl::transform(twice_element_of<T>{out.data()}) | sl::into(B::policy, out);
      BOOST_TEST(same(out, values | rv::transform(test::twice{})));
    }
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(map_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(transform_is_right_at_every_edge, B, back_ends) {
  check_transform_at_every_edge<std::uint8_t, B>();
  check_transform_at_every_edge<std::int16_t, B>();
  check_transform_at_every_edge<float, B>();
  check_transform_at_every_edge<double, B>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bytes_at_any_offsets_leave_their_neighbours_alone, B, back_ends) {
  const auto values = test::random_values<std::uint8_t>(200);
  const sl::device_vector<std::uint8_t> x(values);
  for (std::size_t from = 0; from < 16; ++from) {
    for (std::size_t to = 0; to < 16; ++to) {
      const std::size_t count = 200 - from;
      sl::device_vector<std::uint8_t> out(232, 255);
      std::vector<std::uint8_t> expected(232, 255);
      sl::transform(B::policy, x.subspan(from), out.subspan(to, count), test::twice{});
      std::ranges::transform(std::span(values).subspan(from), &expected[to], test::twice{});
      BOOST_TEST(same(out, expected));
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(two_inputs_and_conversions, B, back_ends) {
  using namespace thrust::placeholders;
  sl::device_vector<float> x{1.5F, 2.5F, 3.5F};
  const sl::device_vector<std::uint8_t> y{10, 20, 30};
  sl::device_vector<int> out(4, -1);
  BOOST_TEST(sl::transform(B::policy, x, y, out, std::plus<>{}) == 3U);
  BOOST_TEST(same(out, {11, 22, 33, -1}));
  sl::transform(B::policy, x, x, x, _1 * _2);
  BOOST_TEST(same(x, {2.25F, 6.25F, 12.25F}));
}

BOOST_AUTO_TEST_CASE(every_form_gives_the_same) {
  const sl::device_vector<int> x{1, 2, 3};
  const auto doubled = sl::transform(test::twice{});
  const auto check = [](auto write) {
    sl::device_vector<int> out(3);
    write(out);
    BOOST_TEST(same(out, {2, 4, 6}));
  };
  check([&](auto& out) { x | doubled | sl::into(out); });
  check([&](auto& out) { doubled(x, out); });
  check([&](auto& out) { doubled(sl::on(nullptr), x, out); });
  check([&](auto& out) { (doubled | sl::into(sl::on(nullptr), out))(x); });
  check([&](auto& out) { sl::copy(sl::transform(x, test::twice{}), out); });
  check([&](auto& out) { out = x | doubled | sl::to<sl::device_vector>(); });
  check([&](auto& out) { out = x | doubled | sl::to<sl::device_vector>; });
  check([&](auto& out) { out = sl::to<sl::device_vector<int>>(doubled(x)); });
  check([&](auto& out) { BOOST_TEST((sl::transform(x.begin(), x.end(), out.begin(), test::twice{}) == out.end())); });
  check([&](auto& out) { sl::transform(sl::on(nullptr), x.data(), x.data() + 3, out.data(), test::twice{}); });
  BOOST_TEST(same(x | doubled | sl::to<std::vector>(), {2, 4, 6}));

  std::vector host{1, 2, 3};
  sl::transform(host.data(), host.data() + 3, host.begin(), [](int v) { return 2 * v; });
  BOOST_TEST(same(host, {2, 4, 6}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_function_of_row_and_column_fills_its_block_alone, B, back_ends) {
  for (const auto& [rows, cols] : std::vector<std::pair<int, int>>{{1, 2'049}, {1'025, 1}, {32, 64}, {45, 67}}) {
    const int stride = cols + 3;
    const auto place = [stride] SLUICE_FN(int i, int j) { return (i * stride) + j; };
    sl::device_vector<int> memory(static_cast<std::size_t>(rows + 1) * stride, -1);
    const sl::pitched_view block(memory.data(), rows, cols, sl::pitch{stride * sizeof(int)});
    views::indices(rows, cols) | sl::transform(place) | sl::into(B::policy, block);
    const auto expected = [&](int at) { return at / stride < rows && at % stride < cols ? at : -1; };
    BOOST_TEST(same(memory, rv::iota(0, (rows + 1) * stride) | rv::transform(expected)));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_element_is_evaluated_once, B, back_ends) {
  sl::device_vector<unsigned> calls(1);
  sl::device_vector<int> x(1001, 1);
  unsigned* counter = calls.data();
  const auto counted = [counter] SLUICE_FN(int v) {
    test::count_call(counter);
    return v;
  };
  sl::transform(B::policy, x, x, counted);
  BOOST_TEST(same(calls, {1001}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(awkward_types_and_functions, B, back_ends) {
  sl::device_vector<test::triple> triples(1000);
  const auto spread = [] SLUICE_FN(int v) { return test::triple{v, -v, 2 * v}; };
  views::iota(0, 1000) | sl::transform(spread) | sl::into(B::policy, triples);
  BOOST_TEST(same(triples, rv::iota(0, 1000) | rv::transform(spread)));

  sl::device_vector<test::huge> huge(70);
  sl::for_each(B::policy, views::enumerate(huge),
               [] SLUICE_FN(sl::index_t i, test::huge & h) { h.at[127] = static_cast<int>(i); });
  sl::device_vector<test::no_default> last(70, sl::uninitialized);
  sl::transform(B::policy, huge, last, [] SLUICE_FN(const test::huge& h) { return test::no_default(h.at[127]); });
  sl::device_vector<int> numbers(70);
  sl::transform(B::policy, last, numbers, [] SLUICE_FN(test::no_default n) { return n.value; });
  sl::transform(B::policy, numbers, numbers, counts_up{});
  BOOST_TEST(same(numbers, rv::iota(1, 71)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(for_each_changes_stored_elements, B, back_ends) {
  sl::device_vector<int> x{1, 2, 3, 4};
  sl::for_each(B::policy, x.begin(), x.end(), [] SLUICE_FN(int& v) { v += 10; });
  x | sl::compact(test::is_odd{}) | sl::for_each(B::policy, [] SLUICE_FN(int& v) { v = -v; });
  BOOST_TEST(same(x, {-11, 12, -13, 14}));

  sl::device_matrix<int> m(2, 2);
  const sl::pitched_view<int> v = m.view();
  sl::for_each(B::policy, views::indices(2, 2),
               [v] SLUICE_FN(sl::index_t i, sl::index_t j) { v[i][j] = static_cast<int>((10 * i) + j); });
  BOOST_TEST(same(m, {0, 1, 10, 11}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fill_touches_only_its_elements, B, back_ends) {
  sl::device_matrix<float> m(3, 3);
  sl::fill(B::policy, m.block(0, 1, 2, 2), 5);
  m.col(0) | sl::fill(B::policy, 1.F);
  BOOST_TEST(same(m, {1, 5, 5, 1, 5, 5, 1, 0, 0}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(blocks_of_mixed_pitch_never_touch_padding, B, back_ends) {
  for (const std::size_t cols : {1, 3, 16, 37, 130}) {
    for (const std::size_t pad : {0, 1, 3, 8}) {
      constexpr std::size_t rows = 19;
      const auto values = test::random_values<std::int16_t>(rows * cols);
      const sl::device_matrix<std::int16_t> a(rows, cols, values);
      sl::device_matrix<std::int16_t> frame(rows + 2, cols + pad, -1);
      const auto inside = frame.block(1, pad, rows, cols);
      sl::transform(B::policy, a, inside, test::twice{});
      sl::transform(B::policy, inside, a, inside, std::plus<>{});
      BOOST_TEST(same(inside, values | rv::transform([](int v) { return 3 * v; })));
      BOOST_TEST(std::cmp_equal(std::ranges::count(sl::to_host(frame), -1), frame.size() - a.size()));
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(transposing_any_shape, B, back_ends) {
  const auto check = []<class T>(T /*type*/, std::size_t rows, std::size_t cols) {
    const auto values = test::random_values<T>(rows * cols);
    const sl::device_matrix<T> m(rows, cols, values);
    const auto turned = rv::iota(std::size_t{0}, rows * cols) |
                        rv::transform([&](std::size_t i) { return values[((i % rows) * cols) + (i / rows)]; });
    sl::device_matrix<T> out(cols, rows);
    views::transpose(m) | sl::into(B::policy, out);
    BOOST_TEST(same(out, turned));
    out = sl::device_matrix<T>(cols, rows);
    m | sl::into(B::policy, views::transpose(out));
    BOOST_TEST(same(out, turned));
  };
  const std::pair<std::size_t, std::size_t> shapes[] = {{0, 5},
                                                        {5, 0},
                                                        {1, 1},
                                                        {16, 16},
                                                        {64, 128},
                                                        {67, 131},
                                                        {test::scaled(65536, 300), 2},
                                                        {test::scaled(3'000'000, 300), 1}};
  for (const auto& [rows, cols] : shapes) {
    check(float{}, rows, cols);
    check(std::uint8_t{}, rows, cols);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(overlap_gives_what_a_separate_destination_would, B, back_ends) {
  const auto values = test::random_values<int>(test::scaled(1 << 20, 2500));
  sl::device_vector<int> v(values);
  v | views::reverse | sl::into(B::policy, v);
  BOOST_TEST(same(v, values | rv::reverse));
  v | sl::into(B::policy, v | views::reverse);
  BOOST_TEST(same(v, values));
  v | views::take(v.size() - 1) | sl::into(B::policy, v | views::drop(1));
  BOOST_TEST(same(v.subspan(1), values | rv::take(values.size() - 1)));

  sl::device_matrix<int> m{{1, 2}, {3, 4}};
  views::transpose(m) | sl::into(B::policy, m);
  BOOST_TEST(same(m, {1, 3, 2, 4}));
}

BOOST_AUTO_TEST_CASE(mismatched_shapes_are_refused_before_anything_is_written) {
  const sl::device_vector<int> three{1, 2, 3};
  sl::device_vector<int> two{7, 7};
  sl::device_matrix<int> wide(2, 3);
  sl::device_matrix<int> tall(3, 2);
  BOOST_CHECK_EXCEPTION(sl::transform(three, two, test::twice{}), sl::shape_error, mentions({"transform", "2", "3"}));
  BOOST_CHECK_EXCEPTION(sl::transform(two, three, two, std::plus<>{}), sl::shape_error,
                        mentions({"transform", "2", "3"}));
  BOOST_CHECK_THROW(wide | sl::into(tall), sl::shape_error);
  BOOST_CHECK_THROW(three | sl::into(tall), sl::shape_error);
  BOOST_CHECK_THROW(sl::transform(three.end(), three.begin(), two.begin(), test::twice{}), sl::shape_error);
  BOOST_TEST(same(two, {7, 7}));
}

BOOST_AUTO_TEST_SUITE_END()
