// Elements and functions that are awkward in several ways at once, through each kind of algorithm.
#include "support/common.hpp"

#include <sluice/sluice.hpp>

using test::same;
namespace views = sl::views;

namespace {

/// No default constructor, and `Words` words. With 128 of them it is too large for the kernels.
template <int Words> struct boxed {
  int at[Words]{};

  SLUICE_FN explicit boxed(int value) { at[0] = at[Words - 1] = value; }
  SLUICE_FN int get() const { return at[0] == at[Words - 1] ? at[0] : -1; }
  SLUICE_FN friend bool operator==(const boxed& a, const boxed& b) { return a.get() == b.get(); }
};

// None of these calls is const.
// NOLINTBEGIN(readability-convert-member-functions-to-static)
struct add_boxes {
  template <class T> SLUICE_FN T operator()(const T& a, const T& b) { return T(a.get() + b.get()); }
};
struct holds_odd {
  template <class T> SLUICE_FN bool operator()(const T& box) { return box.get() % 2 != 0; }
};
struct holds_less {
  template <class T> SLUICE_FN bool operator()(const T& a, const T& b) { return a.get() < b.get(); }
};
// NOLINTEND(readability-convert-member-functions-to-static)

using box_types = std::tuple<boxed<3>, boxed<128>>;

} // namespace

BOOST_AUTO_TEST_SUITE(awkward_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(any_size_no_default_constructor_and_calls_that_are_not_const, T, box_types) {
  const auto boxes = [](const std::vector<int>& values) { return std::vector<T>(values.begin(), values.end()); };
  const sl::device_vector<T> x(boxes({3, 3, 2, 6, 5, 4}));
  sl::device_vector<T> out(6, T(0));
  const auto wrote = [&](std::size_t count, const std::vector<int>& expected) {
    return same(out.subspan(0, count), boxes(expected));
  };
  const auto rows = x | views::as_matrix(2, 3);
  const auto fold = sl::reduce(T(0), add_boxes{});

  BOOST_TEST(wrote(sl::transform(x, x, out, add_boxes{}), {6, 6, 4, 12, 10, 8}));
  BOOST_TEST(wrote(views::transpose(rows) | sl::into(out), {3, 6, 3, 5, 2, 4}));
  BOOST_TEST(wrote(sl::unique(x, out), {3, 2, 6, 5, 4}));
  BOOST_TEST(wrote(sl::partition(x, out, holds_odd{}) + 3, {3, 3, 5, 2, 6, 4}));
  BOOST_TEST(wrote(sl::inclusive_scan(x, out, add_boxes{}), {3, 6, 8, 14, 19, 23}));
  BOOST_TEST(wrote(sl::sort(x, out, holds_less{}), {2, 3, 3, 4, 5, 6}));
  BOOST_TEST(wrote(sl::per_row(fold)(rows, out), {8, 15}));
  BOOST_TEST(wrote(sl::per_col(fold)(rows, out), {9, 8, 6}));
  BOOST_TEST(wrote(sl::per_segment(sl::device_vector<int>{0, 1, 1, 6}, fold)(x, out), {3, 0, 20}));
  sl::reduce_by_index(sl::device_vector<int>{1, 1, 0, 0, 0, 2}, x, out, add_boxes{});
  BOOST_TEST(wrote(3, {16, 6, 24}));
  BOOST_TEST((x | sl::compact(holds_odd{}) | fold).get() == 11);
  BOOST_TEST(sl::max_element(x, holds_less{}).index == 3);
  BOOST_TEST(sl::find(x, T(5)) == 4);
}

BOOST_AUTO_TEST_CASE(the_other_sorts_and_merges_need_no_default_constructor_either) {
  using T = boxed<3>;
  const auto boxes = [](const std::vector<int>& values) { return std::vector<T>(values.begin(), values.end()); };
  sl::device_vector<T> x(boxes({3, 2, 6, 1}));
  sl::per_row(sl::sort(holds_less{}))(x | views::as_matrix(2, 2));
  BOOST_TEST(same(x, boxes({2, 3, 1, 6})));
  BOOST_TEST(same(sl::merge(x.subspan(0, 2), x.subspan(2), holds_less{}), boxes({1, 2, 3, 6})));
  BOOST_TEST(same(sl::set_difference(x.subspan(0, 2), x.subspan(1, 1), holds_less{}), boxes({2})));

  sl::device_vector<int> keys{4, 3, 2, 1};
  sl::sort_by_key(keys, x);
  BOOST_TEST(same(x, boxes({6, 1, 3, 2})));
  sl::shuffle(x, 1);
  BOOST_TEST(std::ranges::is_permutation(sl::to_host(x), boxes({1, 2, 3, 6})));
}

BOOST_AUTO_TEST_SUITE_END()
