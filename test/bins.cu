// reduce_by_index, histogram, run_length_encode and top_k.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/run_length_encode.hpp>
#include <sluice/algorithms/top_k.hpp>
#include <sluice/views.hpp>

#include <cmath>
#include <span>

using test::back_ends;
using test::mentions;
using test::same;
using ints = sl::device_vector<int>;
namespace views = sl::views;

namespace {

struct add_triples {
  SLUICE_FN test::triple operator()(test::triple a, test::triple b) const { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
};

struct odd_value {
  SLUICE_FN bool operator()(int /*key*/, int value) const { return value % 2 != 0; }
};

} // namespace

BOOST_AUTO_TEST_SUITE(bins_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(values_reach_their_bins_however_many_and_skewed, B, back_ends) {
  const std::size_t n = test::keep_small() ? 9001 : 300'001;
  const auto values = test::random_values<int>(n + 1, -9, 9);
  for (const int bins : {1, 7, 1000, 50'000}) {
    BOOST_TEST_INFO_SCOPE(bins << " bins");
    auto keys = test::random_values<int>(n, -bins, bins - 1);
    std::ranges::for_each(keys, [](int& key) { key = std::max(key, 0); });
    std::vector<float> sums(bins, 1);
    std::vector<int> greatest_odd(bins, -20);
    std::vector<std::size_t> counts(bins);
    std::vector<test::triple> triples(n);
    std::vector<test::triple> triple_sums(bins);
    for (std::size_t i = 0; i < n; ++i) {
      sums[keys[i]] += static_cast<float>(values[i]);
      greatest_odd[keys[i]] = std::max(greatest_odd[keys[i]], values[i] % 2 != 0 ? values[i] : -20);
      ++counts[keys[i]];
      triples[i] = {values[i], 1, -values[i]};
      triple_sums[keys[i]] = add_triples{}(triple_sums[keys[i]], triples[i]);
    }

    const ints k(keys);
    const ints v(values.begin(), values.end() - 1);
    sl::device_vector<float> float_out(bins, 1);
    sl::reduce_by_index(B::policy, k, v, float_out);
    BOOST_TEST(same(float_out, sums));
    ints int_out(bins, -20);
    views::zip(k, v) | sl::compact(odd_value{}) | sl::reduce_by_index(B::policy, int_out, cuda::maximum<>{});
    BOOST_TEST(same(int_out, greatest_odd));
    BOOST_TEST(same(k | sl::histogram(B::policy, bins), counts));
    sl::device_vector<test::triple> triple_out(bins);
    sl::reduce_by_index(B::policy, k, sl::device_vector(triples), triple_out, add_triples{});
    BOOST_TEST(same(triple_out, triple_sums));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_key_out_of_range_is_named_and_never_written, B, back_ends) {
  for (const std::size_t n : {2, 3000}) {
    for (const int stray : {-1, 4}) {
      ints keys(n, 3);
      keys[1] = stray;
      sl::device_vector<float> framed(6);
      const auto out = framed.subspan(1, 4);
      BOOST_CHECK_EXCEPTION(sl::reduce_by_index(B::policy, std::as_const(keys), std::as_const(keys), out),
                            sl::shape_error, mentions({"reduce_by_index", "key " + std::to_string(stray), "4 bins"}));
      BOOST_TEST(same(framed, {0, 0, 0, 0, 3 * static_cast<float>(n - 1), 0}));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_key_combines_a_whole_row) {
  const sl::device_matrix<int> rows{{1, 2}, {3, 4}, {5, 6}};
  sl::device_matrix<int> out(2, 2);
  sl::reduce_by_index(ints{1, 0, 1}, rows, out);
  BOOST_TEST(same(out, {3, 4, 6, 8}));
  BOOST_CHECK_EXCEPTION(sl::reduce_by_index(ints{1, 2, 1}, rows, out), sl::shape_error, mentions({"key 2", "2 bins"}));
  BOOST_CHECK_EXCEPTION(sl::reduce_by_index(ints{1, 0}, rows, out), sl::shape_error, mentions({"2 keys", "3 x 2"}));
}

BOOST_AUTO_TEST_CASE(histograms_and_run_lengths) {
  sl::device_vector<std::size_t> counts(4, 9);
  sl::histogram(sl::device_vector<float>{-1, 0, 0.24F, 0.25F, 0.99F, 1, NAN}, counts, 0, 1);
  BOOST_TEST(same(counts, {2, 1, 0, 1}));
  BOOST_CHECK_THROW(sl::histogram(sl::device_vector<float>{1}, counts, 1, 1), sl::shape_error);
  const auto bytes = views::random<std::uint8_t>(1, 70'000) | sl::to<sl::device_vector>();
  BOOST_TEST(std::cmp_equal(sl::histogram(bytes, 256)[200].get(), std::ranges::count(sl::to_host(bytes), 200)));

  const auto [values, lengths] = ints{4, 4, 4, 1, 4, 4} | sl::run_length_encode;
  BOOST_TEST(same(values, {4, 1, 4}));
  BOOST_TEST(same(lengths, {3, 1, 2}));
}

BOOST_AUTO_TEST_CASE(top_k_puts_nans_first_and_takes_the_zeros_as_equal) {
  const auto indices = [](const auto& found) {
    return sl::to_host(found) | std::views::transform([](auto each) { return each.index; });
  };
  const sl::device_vector<float> x{-0.F, -NAN, -INFINITY, 0.F, INFINITY, NAN};
  BOOST_TEST(std::ranges::equal(indices(sl::top_k(x, 5)), std::vector{1, 5, 4, 0, 3}));
  const sl::device_vector<std::int64_t> wide{-5, INT64_MIN, 2, INT64_MAX, -3};
  BOOST_TEST(std::ranges::equal(indices(wide | sl::compact(test::is_odd{}) | sl::top_k(2)), std::vector{1, 2}));
}

BOOST_AUTO_TEST_SUITE_END()
