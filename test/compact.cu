#include "support/common.hpp"
#include "support/range_v3.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

using test::back_ends;
using test::same;
namespace views = sl::views;

namespace {

template <class T, class B> void check_at_every_edge() {
  for (const std::size_t n : test::edge_sizes()) {
    const auto values = test::random_values<T>(n, 0, 99);
    const sl::device_vector<T> x(values);
    for (const test::below keep : {test::below{0}, test::below{2}, test::below{50}, test::below{100}}) {
      // Exactly as long as it has to be, so that a write past the survivors is out of bounds.
      sl::device_vector<T> out(static_cast<std::size_t>(std::ranges::count_if(values, keep)), sl::uninitialized);
      BOOST_TEST(sl::compact(B::policy, x, out, keep) == out.size());
      BOOST_TEST(same(out, values | rv::filter(keep)));
    }
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(compact_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(survivors_keep_their_order_at_every_edge, B, back_ends) {
  check_at_every_edge<std::uint8_t, B>();
  check_at_every_edge<float, B>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_divergent_predicate_is_called_once_for_each_element, B, back_ends) {
  sl::device_vector<unsigned> calls(1);
  unsigned* counter = calls.data();
  const auto even = [counter] SLUICE_FN(int v) {
    test::count_call(counter);
    while (v >= 2) { // Each lane goes round a different number of times.
      v -= 2;
    }
    return v == 0;
  };
  for (const int n : {1, 31, 33, 1000}) {
    calls[0] = 0;
    BOOST_TEST(same(views::iota(0, n) | sl::compact(even) | sl::to<sl::device_vector>(B::policy),
                    rv::iota(0, n) | rv::stride(2)));
    BOOST_TEST(same(calls, {static_cast<unsigned>(n)}));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(in_place_and_in_zips, B, back_ends) {
  const int n = test::keep_small() ? 30'000 : 1 << 24;
  const auto complement = [] SLUICE_FN(int i) { return ~i; };
  auto a = views::iota(0, n) | sl::to<sl::device_vector>();
  auto b = a | sl::transform(complement) | sl::to<sl::device_vector>();
  const auto pairs = views::zip(a, b);
  BOOST_TEST(sl::compact(B::policy, pairs, pairs, [] SLUICE_FN(int i, int) { return i % 2 == 0; }) == a.size() / 2);
  BOOST_TEST(same(a.subspan(0, n / 2), rv::iota(0, n) | rv::stride(2)));
  BOOST_TEST(same(b.subspan(0, n / 2), rv::iota(0, n) | rv::stride(2) | rv::transform(complement)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_shifted_overlap_goes_through_a_temporary, B, back_ends) {
  const auto values = test::random_values<float>(test::scaled(1'000'000, 5000), 0, 99);
  sl::device_vector<float> x(values);
  const std::size_t count = sl::compact(B::policy, x, x.subspan(40), test::below{90});
  BOOST_TEST(same(x.subspan(40, count), values | rv::filter(test::below{90})));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_surplus_is_refused_and_never_written, B, back_ends) {
  const sl::device_vector<std::uint8_t> x(5000, 1);
  for (const std::size_t room : {0, 1, 130, 4999}) {
    sl::device_vector<std::uint8_t> out(5010, 9);
    BOOST_CHECK_EXCEPTION(sl::compact(B::policy, x, out.subspan(3, room), test::below{2}), sl::shape_error,
                          test::mentions({"compact", "5000", std::to_string(room)}));
    BOOST_TEST(std::cmp_equal(std::ranges::count(sl::to_host(out), 9), 5010 - room));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(filters_fuse_with_transforms_and_matrices, B, back_ends) {
  const auto values = test::random_values<std::int16_t>(std::size_t{41} * 67);
  const sl::device_matrix<std::int16_t> m(41, 67, values);
  const auto spread = [] SLUICE_FN(int v) { return test::triple{v, -v, 1}; };
  const auto chain =
      sl::compact(test::is_odd{}) | sl::transform(test::twice{}) | sl::compact(test::below{90}) | sl::transform(spread);
  BOOST_TEST(same(sl::to_host(B::policy, m | chain), values | rv::filter(test::is_odd{}) |
                                                         rv::transform(test::twice{}) | rv::filter(test::below{90}) |
                                                         rv::transform(spread)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(elements_that_the_kernels_cannot_move, B, back_ends) {
  const auto wrap = [] SLUICE_FN(int v) { return test::with_copy(v); };
  auto x = views::iota(0, 1000) | sl::transform(wrap) | sl::to<sl::device_vector>(B::policy);
  BOOST_TEST(sl::compact(B::policy, x, x, [] SLUICE_FN(const test::with_copy& w) { return w.value % 2 != 0; }) == 500U);
  BOOST_TEST(sl::to_host(x)[499].value == 999);
}

BOOST_AUTO_TEST_CASE(every_form_gives_the_same) {
  const sl::device_vector<float> x{1, 7, 2, 8};
  constexpr test::below keep{5};
  sl::device_vector<float> out(4);
  const auto wrote_both = [&](std::size_t count) {
    return same(std::exchange(out, sl::device_vector<float>(4)), {1, 2, 0, 0}) && count == 2;
  };
  BOOST_TEST(wrote_both(x | sl::compact(keep) | sl::into(out)));
  BOOST_TEST(wrote_both(sl::compact(keep)(x, out)));
  BOOST_TEST(wrote_both(sl::copy_if(x.begin(), x.end(), out.begin(), keep) - out.begin()));

  std::vector<float> host(2);
  BOOST_TEST(sl::copy(sl::compact(x, keep), host) == 2U);
  BOOST_TEST(same(host, {1, 2}));
}

BOOST_AUTO_TEST_SUITE_END()
