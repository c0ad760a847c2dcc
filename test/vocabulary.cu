// The range and pipe forms of the STL's names. compat.cu checks their results at length, through the iterator forms.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <cmath>

using test::back_ends;
using test::is_odd;
using test::mentions;
using test::same;
using ints = sl::device_vector<int>;
namespace views = sl::views;

namespace {

/// Runs of about `length`, against a loop.
template <class B, class Key, class Value, class Op>
void check_runs(int length, auto make_key, auto make_value, Op op) {
  for (const std::size_t n :
       {std::size_t{1}, std::size_t{129}, test::scaled(test::keep_small() ? 70'001 : 1'500'001, 9'001)}) {
    BOOST_TEST_INFO_SCOPE("runs of " << length << ", n = " << n);
    std::vector<Key> keys;
    std::vector<Key> each_key;
    std::vector<Value> values;
    std::vector<Value> inclusive;
    std::vector<Value> exclusive;
    std::vector<Value> totals;

    const Value init = make_value(5);
    for (const int dice : test::random_values<int>(n, 0, length - 1)) {
      values.push_back(make_value(static_cast<int>(values.size() % 97)));
      if (keys.empty() || dice == 0) {
        each_key.push_back(make_key(static_cast<int>(each_key.size() % 100)));
        exclusive.push_back(init);
        totals.push_back(values.back());
      } else {
        exclusive.push_back(static_cast<Value>(op(init, totals.back())));
        totals.back() = static_cast<Value>(op(totals.back(), values.back()));
      }
      keys.push_back(each_key.back());
      inclusive.push_back(totals.back());
    }
    const sl::device_vector<Key> k(keys);
    const sl::device_vector<Value> v(values);
    sl::device_vector<Key> keys_out(each_key.size());
    sl::device_vector<Value> out(n);
    const cuda::std::equal_to<> equal;
    sl::inclusive_scan_by_key(B::policy, k, v, out, equal, op);
    BOOST_TEST(same(out, inclusive));
    sl::exclusive_scan_by_key(B::policy, k, v, out, init, equal, op);
    BOOST_TEST(same(out, exclusive));
    out.resize(sl::reduce_by_key(B::policy, k, v, keys_out, out, equal, op));
    BOOST_TEST(same(keys_out, each_key));
    BOOST_TEST(same(out, totals));
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(vocabulary_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(searches_stop_early_and_count_survivors, B, back_ends) {
  sl::device_vector<unsigned> calls(1);
  unsigned* counter = calls.data();
  const auto is_wanted = [counter] SLUICE_FN(sl::index_t i) {
    test::count_call(counter);
    return i >= 700;
  };
  BOOST_TEST(sl::find_if(B::policy, views::iota(std::size_t{1} << 40U), is_wanted) == 700);
  BOOST_TEST(calls[0] <= 1U << 22U);

  constexpr int far = test::on_gpu ? 40'000'001 : 40'001;
  const auto odd_numbers = views::iota(0, far + 5) | sl::compact(is_odd{});
  BOOST_TEST((odd_numbers | sl::find(B::policy, far)) == far / 2);
  BOOST_TEST((odd_numbers | sl::find(B::policy, 4)) == -1);
  BOOST_TEST((odd_numbers | sl::all_of(B::policy, is_odd{})));
}

BOOST_AUTO_TEST_CASE(reductions_pipe_and_lift) {
  sl::device_matrix<int> m{{2, 5, -6}, {4, 4, 8}};
  BOOST_TEST(same(m | sl::per_row(sl::find_if(is_odd{})), {1, -1}));
  BOOST_TEST(same(m | sl::per_row(sl::none_of(is_odd{})), {false, true}));
  BOOST_TEST((m | sl::count(4)) == 2U);
  BOOST_TEST((m | sl::transform_reduce(test::twice{}, 1)) == 35);
  const auto [least, greatest] = m | sl::minmax_element(std::greater<>{});
  BOOST_TEST((least == sl::indexed<int>{5, 8} && greatest == sl::indexed<int>{2, -6}));
}

BOOST_AUTO_TEST_CASE(two_inputs_must_be_as_long) {
  ints x{1, 2, 3};
  ints y{1, 2, 4};
  BOOST_TEST((x | sl::equal(x)));
  BOOST_TEST(sl::mismatch(x, y) == 2);
  BOOST_TEST((x | sl::mismatch(x)) == -1);
  BOOST_TEST(sl::inner_product(x, y) == 17);
  BOOST_TEST((x | sl::inner_product(y, 3)) == 20);
  const auto shorter = y.subspan(1);
  BOOST_CHECK_EXCEPTION(sl::equal(x, shorter), sl::shape_error, mentions({"equal", "2", "3"}));
  BOOST_CHECK_EXCEPTION(sl::scatter(x, shorter, y), sl::shape_error, mentions({"scatter", "2", "3"}));
  BOOST_CHECK_EXCEPTION(sl::inclusive_scan_by_key(x, shorter, y), sl::shape_error, mentions({"by_key", "2", "3"}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(runs_and_partitions_in_place_at_every_edge, B, back_ends) {
  for (const std::size_t n : test::edge_sizes()) {
    BOOST_TEST_INFO_SCOPE("n = " << n);
    auto values = test::random_values<int>(n, 0, 3);
    std::iota(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(n / 2), 4); // Nothing moves at first.
    ints x(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    x.resize(x | sl::unique(B::policy));
    BOOST_TEST(same(x, values));

    const auto evens = std::ranges::stable_partition(values, is_odd{});
    BOOST_TEST(sl::partition(B::policy, x, is_odd{}) == values.size() - evens.size());
    BOOST_TEST(same(x, values));
    x.resize(sl::remove_if(B::policy, x, is_odd{}));
    BOOST_TEST(same(x, evens));
  }
}

BOOST_AUTO_TEST_CASE(unique_may_overwrite_what_its_elements_are_computed_from) {
  const int n = test::simulated ? 5000 : 1 << 20;
  auto x = views::iota(0, n) | sl::to<sl::device_vector>();
  BOOST_TEST(sl::unique(x | sl::transform([] SLUICE_FN(int v) { return v + 1; }), x) == x.size());
  BOOST_TEST(same(x, std::views::iota(1, n + 1)));
}

BOOST_AUTO_TEST_CASE(rewriting_in_place_or_to_a_destination) {
  ints x{1, 4, 9, 16};
  ints out(4);
  BOOST_TEST(same(x | sl::adjacent_difference, {1, 3, 5, 7}));
  BOOST_TEST(sl::partition(is_odd{})(x, out) == 2U);
  BOOST_TEST(same(out, {1, 9, 4, 16}));
  BOOST_TEST(sl::replace(x, out, 4, 0) == 4U);
  BOOST_TEST(same(out, {1, 0, 9, 16}));
  x | sl::replace_if(is_odd{}, 0);
  sl::scatter(ints{3, 2, 1, 0})(x, x);
  BOOST_TEST(same(x, {16, 0, 4, 0}));
  sl::device_vector<float> floats(4);
  sl::replace(x, floats, 0, 0.5F);
  BOOST_TEST(same(floats, {16, 0.5F, 4, 0.5F}));
  sl::device_matrix<int> one_column(4, 1);
  BOOST_CHECK_THROW(sl::adjacent_difference(views::as_matrix(x, 2, 2), one_column), sl::shape_error);
  const auto too_short = out.subspan(1);
  BOOST_CHECK_THROW(sl::partition(x, too_short, is_odd{}), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(folds_by_key_keep_the_order_in_runs_of_any_length, B, back_ends) {
  const auto byte = [](int v) { return static_cast<std::uint8_t>(v); };
  const auto triple = [](int v) { return test::triple{1, v, 2}; };
  for (const int length : {1, 3, 200, 30'000}) {
    check_runs<B, test::triple, test::affine>(length, triple, test::to_affine{}, test::then{});
    check_runs<B, std::uint8_t, std::uint8_t>(length, byte, byte, cuda::std::plus<std::uint8_t>{});
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(folds_by_key_widen_and_stay_within_their_destinations, B, back_ends) {
  ints keys{7, 7, 2, 7, 7, 7};
  ints values{1, 2, 3, 1 << 30, 1 << 30, 1 << 30};
  const auto [each_key, sums] = keys | sl::reduce_by_key(B::policy, values);
  BOOST_TEST(same(each_key, {7, 2, 7}));
  BOOST_TEST(same(sums, {3, 3, std::int64_t{3} << 30}));
  BOOST_TEST(same(sl::exclusive_scan_by_key(B::policy, keys, values), {0, 1, 0, 0, 1 << 30, std::int64_t{2} << 30}));

  sl::device_vector<std::int64_t> out(3, -1);
  const auto too_short = out.subspan(0, 2);
  BOOST_CHECK_EXCEPTION(sl::reduce_by_key(B::policy, keys, values, keys, too_short), sl::shape_error,
                        mentions({"reduce_by_key", "2", "3"}));
  BOOST_TEST(out[2] == -1);
}

BOOST_AUTO_TEST_CASE(sorted_ranges) {
  ints a{1, 3, 3, 5};
  const auto b = views::iota(2, 5);
  BOOST_TEST(same(a | sl::merge(b), {1, 2, 3, 3, 3, 4, 5}));
  ints exact(1);
  BOOST_TEST(sl::set_intersection(b)(a, exact) == 1U);
  BOOST_TEST(same(exact, {3}));
  const auto none = exact.subspan(1);
  BOOST_CHECK_EXCEPTION(sl::set_intersection(a, b, none), sl::shape_error, mentions({"set_intersection", "0", "1"}));

  const sl::device_vector<float> sorted{1, 3, 3, NAN};
  const sl::device_vector<float> needles{0, 3, 4, NAN};
  BOOST_TEST(same(sl::lower_bound(sorted, needles), {0, 1, 3, 3}));
  BOOST_TEST(same(sorted | sl::binary_search(needles), {false, true, false, true}));
}

BOOST_AUTO_TEST_CASE(a_shuffle_is_a_permutation_that_its_seed_decides) {
  const auto numbers = views::iota(0, 100) | sl::to<sl::device_vector>();
  std::array<ints, 3> shuffled{numbers, numbers, numbers};
  shuffled[0] | sl::shuffle(0);
  shuffled[1] | sl::shuffle(0);
  shuffled[2] | sl::shuffle(1);
  BOOST_TEST((shuffled[0] == shuffled[1] && shuffled[0] != shuffled[2] && shuffled[0] != numbers));
  BOOST_TEST(std::ranges::is_permutation(sl::to_host(shuffled[0]), sl::to_host(numbers)));
}

BOOST_AUTO_TEST_SUITE_END()
