// SLUICE_CHECKED. On a GPU a bad index ends the process's use of it, so CTest runs each case in a process of its own.
#define SLUICE_CHECKED 1

#include "support/common.hpp"

#include <sluice/algorithms/for_each.hpp>
#include <sluice/algorithms/scatter.hpp>
#include <sluice/views/gather_rows.hpp>
#include <sluice/views/iota.hpp>
#include <sluice/views/windows.hpp>

using test::mentions;
using test::same;
using ints = sl::device_vector<int>;
namespace views = sl::views;

namespace {

/// Indexes a span and a matrix.
struct touch {
  sl::span<int> line;
  sl::pitched_view<int> grid;
  int row;
  int col;

  SLUICE_FN void operator()(sl::index_t i) const {
    ++grid(row, col);
    line[i] = 2 * grid[row][col];
  }
};

struct neighbour {
  int down;
  int across;

  SLUICE_FN int operator()(const sl::window<int, 1, 2>& at) const { return at(down, across); }
};

struct checked_data {
  ints x{10, 20, 30};
  sl::device_matrix<int> m{{1, 2}, {3, 4}, {5, 6}};

  void touch_at(sl::index_t i, int row, int col) { sl::for_each(views::iota(i, i + 1), touch{x, m, row, col}); }
  [[nodiscard]] std::vector<int> neighbours(int down, int across) const {
    return sl::to_host(m | views::windows<1, 2>(sl::border::clamp) | views::transform(neighbour{down, across}));
  }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(good_indices, checked_data) {
  touch_at(2, 2, 1);
  BOOST_TEST(same(x, {10, 20, 14}));
  BOOST_TEST(same(x | views::gather(ints{2, 0}), {14, 10}));
  BOOST_TEST(same(m | views::gather_rows(ints{2}), {5, 7}));
  BOOST_TEST(same(neighbours(1, -2), {3, 3, 5, 5, 5, 5}));

  const ints values{7, 8};
  const ints places{2, 0};
  sl::scatter(values.begin(), values.end(), places.begin(), x.begin()); // This form is not told where `x` ends.
  BOOST_TEST(same(x, {8, 20, 7}));
}

BOOST_FIXTURE_TEST_CASE(span, checked_data) {
  BOOST_CHECK_EXCEPTION(touch_at(3, 0, 0), sl::shape_error, mentions({"for_each", "index 3", "3 elements of a span"}));
}

BOOST_FIXTURE_TEST_CASE(row, checked_data) {
  BOOST_CHECK_EXCEPTION(touch_at(0, -1, 0), sl::shape_error, mentions({"for_each", "index -1", "3 rows"}));
}

BOOST_FIXTURE_TEST_CASE(column, checked_data) {
  BOOST_CHECK_EXCEPTION(touch_at(0, 0, 2), sl::shape_error, mentions({"for_each", "index 2", "2 columns"}));
}

BOOST_FIXTURE_TEST_CASE(gather, checked_data) {
  const sl::stream stream;
  BOOST_CHECK_EXCEPTION(x | views::gather(ints{0, 99}) | sl::into(sl::async(stream).fallback(), m.row(0)),
                        sl::shape_error, mentions({"into", "index 99", "3 elements"}));
}

BOOST_FIXTURE_TEST_CASE(gather_rows, checked_data) {
  BOOST_CHECK_EXCEPTION(sl::to_host(m | views::gather_rows(ints{3})), sl::shape_error, mentions({"index 3", "3 rows"}));
}

BOOST_FIXTURE_TEST_CASE(scatter, checked_data) {
  BOOST_CHECK_EXCEPTION(sl::scatter(ints{1, 2}, ints{0, -4}, x), sl::shape_error, mentions({"scatter", "index -4"}));
}

BOOST_FIXTURE_TEST_CASE(offset, checked_data) {
  BOOST_CHECK_EXCEPTION((void)neighbours(0, -3), sl::shape_error, mentions({"offset -3", "radius of 2"}));
}
