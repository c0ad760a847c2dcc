// Steps that users make with make_closure.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

namespace {

const auto every_other = sl::make_closure([](auto x) { return x | sl::views::stride(2); });
const auto spread =
    sl::make_closure([](auto policy, auto x) { return sl::argmax(policy, x).value - sl::argmin(policy, x).value; });

} // namespace

BOOST_AUTO_TEST_SUITE(closures_suite)

BOOST_AUTO_TEST_CASE(a_users_step_pipes_and_composes) {
  const sl::device_vector<int> x{1, 2, 3, 4, 5};
  static_assert(sl::closure<decltype(every_other)>);
  BOOST_TEST(test::same(x | every_other, {1, 3, 5}));
  BOOST_TEST(test::same((every_other | every_other)(x), {1, 5}));
  BOOST_TEST((sl::transform(test::twice{}) | every_other | sl::sum)(x) == 18);
  BOOST_TEST((x | (every_other | (sl::compact(test::below{4}) | spread))) == 2);
  BOOST_TEST((every_other | spread)(sl::on(nullptr), x) == 4);
}

BOOST_AUTO_TEST_CASE(a_users_step_stores_its_result) {
  const sl::device_vector<int> x{1, 2, 3, 4, 5};
  sl::device_vector<int> out(3);
  BOOST_TEST(every_other(x, out) == 3U);
  BOOST_TEST(test::same(out, {1, 3, 5}));
  BOOST_TEST(spread(x, out) == 1U);
  BOOST_TEST(test::same(out, {4, 3, 5}));

  const sl::stream stream;
  sl::make_closure([](auto policy, auto range) { return sl::sum(policy, range); })(sl::async(stream), x, out);
  stream.wait();
  BOOST_TEST(test::same(out, {15, 3, 5}));
}

BOOST_AUTO_TEST_CASE(a_users_step_borrows_a_container_and_owns_a_temporary) {
  sl::device_vector<int> x{1, 2, 3};
  const auto rest = sl::make_closure([](auto range) { return range.subspan(1); });
  x | rest | sl::fill(7);
  BOOST_TEST(test::same(x, {1, 7, 7}));

  const auto kept = sl::device_vector<int>{4, 5, 6} | rest;
  const sl::device_vector<int> in_its_place(3, -1);
  BOOST_TEST(test::same(kept, {5, 6}));

  const auto room = sl::make_closure([](const sl::device_vector<int>& whole) { return whole.capacity(); });
  BOOST_TEST((x | room) == x.capacity());
  const sl::device_matrix<int> m{{1, 2}, {3, 4}};
  BOOST_TEST((m | sl::make_closure([](auto cells) { return cells.col(1); }) | sl::sum) == 6);
}

BOOST_AUTO_TEST_SUITE_END()
