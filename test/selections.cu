// top_k, bottom_k, nth_smallest and quantiles, and what they and others do with a lazy product.
#include <sluice/sluice.hpp>

#include "support/ordering.hpp"
#include "support/policies.hpp"
#include "support/types.hpp"

namespace {
namespace selections {

template <class T> using entries = std::vector<sl::indexed<T>>;

/// The first k of the stable sort, with empty places up to `room`.
template <class T, class Less = test::nans_last>
entries<T> first_of(const std::vector<T>& values, std::size_t k, Less less = {}, std::size_t room = 0) {
  entries<T> first;
  for (const sl::index_t i : test::stable_order(values, less) | std::views::take(k)) {
    first.push_back({i, values[i]});
  }
  first.resize(std::max(room, first.size()), {-1, T{}});
  return first;
}

template <class Actual, class T> bool same_entries(const Actual& actual, const entries<T>& expected) {
  return std::ranges::equal(sl::to_host(actual), expected, [](const auto& a, const auto& b) {
    return a.index == b.index &&
           std::ranges::equal(std::as_bytes(std::span(&a.value, 1)), std::as_bytes(std::span(&b.value, 1)));
  });
}

template <class T> std::vector<T> part_of(const std::vector<T>& all, std::size_t first, std::size_t last) {
  return {all.begin() + static_cast<std::ptrdiff_t>(first), all.begin() + static_cast<std::ptrdiff_t>(last)};
}

std::vector<int> odd_ones(std::vector<int> values) {
  std::erase_if(values, std::not_fn(test::is_odd{}));
  return values;
}

template <class T> void append(entries<T>& all, const entries<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

struct by_x {
  SLUICE_FN bool operator()(const test::triple& a, const test::triple& b) const { return a.x < b.x; }
};

struct value_of {
  SLUICE_FN int operator()(const sl::indexed<int>& found) const { return found.value; }
};

struct counted {
  unsigned* calls;
  SLUICE_FN int operator()(int v) const {
    test::count_call(calls);
    return v;
  }
};

/// A product's element, and a term for its column.
struct with_bias {
  const int* bias;
  SLUICE_FN int operator()(sl::index_t /*row*/, sl::index_t col, int dot) const { return bias[col] - dot; }
};

struct counting_product {
  unsigned* calls;
  SLUICE_FN int operator()(int a, int b) const {
    test::count_call(calls);
    return a * b;
  }
};

const std::size_t long_size = test::scaled(test::keep_small() ? 160'001 : 2'000'003, 9'001);

} // namespace selections
} // namespace

BOOST_AUTO_TEST_SUITE(selections_suite)

using selections::first_of;
using selections::part_of;
using selections::same_entries;
using test::same;

BOOST_AUTO_TEST_CASE_TEMPLATE(the_first_k_of_random_ordered_and_equal_inputs, B, test::back_ends) {
  const auto random = test::awkward_floats<float>(selections::long_size);
  const auto plain = test::random_values<float>(random.size(), -30'000, 30'000);
  for (const auto& values : {random, plain, test::stably_sorted(plain), test::stably_sorted(plain, std::greater<>{}),
                             std::vector(random.size(), 2.F)}) {
    const sl::device_vector<float> x(values);
    const auto greatest = first_of(values, 129, test::nans_first{});
    for (const std::size_t k : {0, 1, 24, 100, 128, 129}) {
      BOOST_TEST_INFO_SCOPE("k = " << k);
      BOOST_TEST(same_entries(sl::top_k(B::policy, x, k), part_of(greatest, 0, k)));
    }
    BOOST_TEST(same_entries(x.subspan(1, 2000) | sl::top_k(B::policy, 5000),
                            first_of(part_of(values, 1, 2001), 5000, test::nans_first{})));
  }
}

BOOST_AUTO_TEST_CASE(a_large_k_is_right_whether_or_not_a_sample_tells) {
  const std::size_t n = test::scaled(2'000'003, 20'003);
  const auto random = test::random_values<float>(n, -30'000, 30'000);
  auto contrary = random; // The sample holds only the least elements.
  for (std::uint32_t run = 0; run < n / 512; ++run) {
    contrary[sl::detail::sampled_from_run(run, 9)] = -INFINITY;
  }
  for (const auto& values : {random, contrary, std::vector(n, 2.F), test::stably_sorted(random)}) {
    BOOST_TEST(same_entries(sl::top_k(sl::device_vector<float>(values), 150), first_of(values, 150, std::greater<>{})));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_and_columns_of_any_length, B, test::back_ends) {
  for (const std::size_t cols : {1, 5, 33, 64, 200, 1000, 5000, 70'001}) {
    if (test::simulated && cols > 5000) {
      continue;
    }
    const std::size_t rows = (test::scaled(40'000, 700) / cols) + 2;
    const auto values = test::awkward_floats<float>(rows * cols);
    const sl::device_matrix<float> m(rows, cols, values);
    for (const std::size_t k : {2, 10, 50, 140}) {
      BOOST_TEST_INFO_SCOPE(k << " of " << cols);
      selections::entries<float> expected;
      for (std::size_t row = 0; row < rows; ++row) {
        selections::append(expected, first_of(part_of(values, row * cols, (row + 1) * cols), k));
      }
      const auto found = m | sl::per_row(B::policy, sl::bottom_k(k));
      BOOST_TEST((found.rows() == rows && same_entries(found, expected)));
      if constexpr (!B::policy.wants_fallback || !test::on_gpu) {
        const auto turned = m | sl::views::transpose | sl::to<sl::device_matrix>();
        BOOST_TEST(same_entries(turned | sl::per_col(sl::bottom_k(k)) | sl::views::transpose, expected));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_filter_is_passed_once_and_indices_count_its_survivors, B, test::back_ends) {
  const auto values = test::random_values<int>(selections::long_size, -5'000, 5'000);
  const sl::device_vector<int> x(values);
  sl::device_vector<unsigned> calls(1);
  const auto odd = x | sl::transform(selections::counted{calls.data()}) | sl::compact(test::is_odd{});
  for (const std::size_t k : {1, 100, 300}) {
    calls[0] = 0;
    BOOST_TEST(same(odd | sl::bottom_k(B::policy, k), first_of(selections::odd_ones(values), k)));
    BOOST_TEST(calls[0] == values.size());
  }
}

BOOST_AUTO_TEST_CASE(too_few_survivors_leave_a_shorter_list_or_empty_places) {
  const sl::device_vector<int> x{4, 7, 2, 3, 6, 8};
  const auto odd = x | sl::compact(test::is_odd{});
  const selections::entries<int> two{{1, 3}, {0, 7}};
  BOOST_TEST(same(sl::bottom_k(odd, 3), two));
  std::vector evens(500, 2);
  BOOST_TEST(sl::bottom_k(sl::device_vector<int>(evens) | sl::compact(test::is_odd{}), 300).empty());
  evens[9] = 7;
  evens[400] = 3;
  BOOST_TEST(same(sl::bottom_k(sl::device_vector<int>(evens) | sl::compact(test::is_odd{}), 300), two));
  BOOST_TEST(sl::bottom_k(x.subspan(0, 0) | sl::compact(test::is_odd{}), 3).empty());

  const sl::stream stream;
  sl::device_vector<sl::indexed<int>> out(3, {9, 9});
  BOOST_TEST(sl::bottom_k(sl::async(stream), odd, out, 3).get() == 2U);
  BOOST_TEST(same(out, {two[0], two[1], {9, 9}}));
  const auto padded = sl::bottom_k(sl::async(stream), odd, 3);
  stream.wait();
  BOOST_TEST(same(padded, {two[0], two[1], {-1, 0}}));

  const auto rows = x | sl::views::as_matrix(2, 3);
  BOOST_TEST(same(rows | sl::per_row(sl::compact(test::is_odd{}) | sl::bottom_k(2) | sl::count), {1, 1}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(filtered_segments_of_any_lengths, B, test::back_ends) {
  const int total = static_cast<int>(test::scaled(300'003, 9'003));
  const auto values = test::random_values<int>(total, -500, 500);
  const sl::device_vector<int> x(values);
  for (const auto& ends :
       {test::random_offsets(total / 10, 100), test::skewed_offsets(total), std::vector{2, 2, total - 1}}) {
    for (const std::size_t k : {3, 40, 130}) {
      BOOST_TEST_INFO_SCOPE(k << " of " << ends.size() - 1 << " segments");
      selections::entries<int> expected;
      for (std::size_t s = 0; s + 1 < ends.size(); ++s) {
        selections::append(
            expected, first_of(selections::odd_ones(part_of(values, ends[s], ends[s + 1])), k, std::greater<>{}, k));
      }
      BOOST_TEST(
          same(x | sl::per_segment(B::policy, sl::device_vector<int>(ends), sl::compact(test::is_odd{}) | sl::top_k(k)),
               expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(later_steps_take_each_list) {
  const sl::device_vector<int> x{4, 7, 2, 3, 6, 8};
  const auto best_two = sl::top_k(2) | sl::transform(selections::value_of{}) | sl::sum;
  BOOST_TEST(same(x | sl::per_segment(sl::device_vector<int>{0, 1, 1, 6}, best_two), {4, 0, 15}));
  BOOST_TEST(same(x | sl::views::as_matrix(2, 3) | sl::per_row(best_two), {11, 14}));
}

BOOST_AUTO_TEST_CASE(any_element_is_selected_by_a_comparison) {
  std::vector<test::triple> values;
  for (const int key : test::random_values<int>(selections::long_size / 4, 0, 3'000)) {
    values.push_back({key, static_cast<int>(values.size()), 0});
  }
  const sl::device_vector<test::triple> x(values);
  for (const std::size_t k : {1, 70, 200}) {
    BOOST_TEST(
        same(sl::top_k(x, k, selections::by_x{}), first_of(values, k, [](auto a, auto b) { return a.x > b.x; })));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_nth_smallest_is_that_of_the_sort, B, test::back_ends) {
  const auto values = test::awkward_floats<double>(selections::long_size);
  const auto sorted = test::stably_sorted(values);
  const sl::device_vector<double> x(values);
  for (const std::size_t n : {std::size_t{0}, values.size() / 3, values.size() / 2}) {
    BOOST_TEST(sl::nth_smallest(B::policy, x, n) == sorted[n]);
  }
  BOOST_TEST(std::isnan(x | sl::nth_smallest(B::policy, values.size() - 1)));
  BOOST_TEST(test::same_bytes(x, values));
  BOOST_CHECK_EXCEPTION(sl::nth_smallest(B::policy, x.subspan(0, 3), 3), sl::shape_error,
                        test::mentions({"nth_smallest", "only 3 elements", "position 3"}));
}

BOOST_AUTO_TEST_CASE(ranks_are_found_wherever_the_elements_near_them_lie) {
  const std::size_t n = test::scaled(test::on_gpu && !test::keep_small() ? 6'000'011 : 100'003, 9'001);
  std::mt19937_64 random(1);
  std::vector<std::int64_t> values(n);
  for (const std::size_t period : {n, std::size_t{1} << 12U}) { // The middle values crowd into some warps' batches.
    for (std::size_t i = 0; i < n; ++i) {
      values[i] = static_cast<std::int64_t>(random()) / (i % period < period / 7 ? std::int64_t{1} << 30U : 1);
    }
    BOOST_TEST(sl::nth_smallest(sl::device_vector<std::int64_t>(values), n / 2) == test::stably_sorted(values)[n / 2]);
  }
}

BOOST_AUTO_TEST_CASE(the_nth_smallest_of_survivors_and_of_groups) {
  const sl::device_vector<int> x{4, 7, -2, -3, 6, 9};
  const auto odd = x | sl::compact(test::is_odd{});
  BOOST_TEST(sl::nth_smallest(odd, 1) == 7);
  BOOST_CHECK_EXCEPTION(sl::nth_smallest(odd, 3), sl::shape_error, test::mentions({"only 3 elements"}));
  BOOST_TEST(sl::nth_smallest(x, 1, std::greater<>{}) == 7);

  const auto m = x | sl::views::as_matrix(2, 3);
  BOOST_TEST(same(m | sl::per_row(sl::nth_smallest(1) | sl::transform(test::twice{})), {8, 12}));
  BOOST_TEST(same(m | sl::per_col(sl::nth_smallest(0)), {-3, 6, -2}));
  const sl::device_vector<int> offsets{0, 2, 6};
  BOOST_TEST(same(x | sl::per_segment(offsets, sl::nth_smallest(1)), {7, -2}));
  BOOST_TEST(same(x | sl::per_segment(offsets, sl::compact(test::is_odd{}) | sl::nth_smallest(0)), {7, -3}));
  BOOST_CHECK_EXCEPTION(x | sl::per_segment(offsets, sl::nth_smallest(2)), sl::shape_error,
                        test::mentions({"only 2 elements"}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(quantiles_interpolate_between_the_nearest_ranks, B, test::back_ends) {
  const auto values = test::random_values<float>(selections::long_size, -1'000'000, 1'000'000);
  const auto sorted = test::stably_sorted(part_of(values, 1, values.size()));
  const sl::device_vector<float> x(values);
  for (const int steps : {2, 8, 64}) { // The levels are exact, so that any right formula gives the same bits.
    std::vector<double> levels;
    std::vector<double> expected;
    for (int step = steps; step >= 0; --step) {
      const double at = levels.emplace_back(static_cast<double>(step) / steps) * static_cast<double>(sorted.size() - 1);
      const double low = sorted[static_cast<std::size_t>(at)];
      expected.push_back(low + ((sorted[static_cast<std::size_t>(std::ceil(at))] - low) * (at - std::floor(at))));
    }
    BOOST_TEST(same(sl::quantiles(B::policy, x.subspan(1), levels), expected));
  }
}

BOOST_AUTO_TEST_CASE(quantiles_of_few_odd_or_no_elements) {
  const sl::device_vector<int> x{1, 2, 3, 4, 11};
  BOOST_TEST(same(x | sl::compact(test::is_odd{}) | sl::quantiles({0.25, 0.75, 1}), {2., 7., 11.}));
  BOOST_TEST(sl::quantiles(x, {}).empty());
  sl::device_vector<float> out(1);
  const sl::stream stream;
  sl::quantiles(sl::async(stream), x, out, {0.5});
  stream.wait();
  BOOST_TEST(out[0] == 3.F);

  using floats = sl::device_vector<float>;
  const auto median = [](const floats& of) { return sl::to_host(sl::quantiles(of, {0.5})).at(0); };
  BOOST_TEST((std::isnan(median({})) && std::isnan(median({1, 2, -NAN}))));
  BOOST_TEST((median({1, INFINITY}) == INFINITY && median({-INFINITY, 1}) == -INFINITY));
  for (const double level : {-0.1, 50., double{NAN}}) {
    BOOST_CHECK_EXCEPTION(sl::quantiles(x, {level}), sl::shape_error, test::mentions({"quantiles", "not from 0 to 1"}));
  }
}

BOOST_AUTO_TEST_CASE(the_first_k_of_a_product_in_any_order_of_scores) {
  const std::size_t rows = test::scaled(test::on_gpu ? 300 : 20, 3);
  const std::size_t cols = test::scaled(test::keep_small() ? 20'011 : 70'001, 4'500);
  const std::size_t depth = test::scaled(24, 2);
  const auto left = test::random_values<std::int8_t>(rows * depth, -9, 9);
  const auto right = test::random_values<std::int8_t>(cols * depth, -9, 9);
  const sl::device_matrix<std::int8_t> q(rows, depth, left);
  const sl::device_matrix<std::int8_t> x(cols, depth, right);
  const auto across_lines = x | sl::views::transpose | sl::to<sl::device_matrix>();

  const int all = static_cast<int>(cols);
  const std::vector<std::function<int(int)>> biases{
      [](int) { return 0; }, [](int col) { return -10'000 * col; }, [](int col) { return col % 16 * 10'000; },
      [&](int col) { // Every sample holds only the worst.
        const auto at = static_cast<std::uint32_t>(col);
        const auto is_in = [&](int bits) { return sl::detail::sampled_from_run(at >> bits, bits) == at; };
        return is_in(4) || is_in(8) || is_in(12) ? all * 100 : 0;
      }};
  for (const auto& bias_of : biases) {
    std::vector<int> bias;
    std::ranges::transform(std::views::iota(0, all), std::back_inserter(bias), bias_of);
    std::vector<selections::entries<int>> best;
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<int> scores = bias;
      for (std::size_t i = 0; i < cols * depth; ++i) {
        scores[i / depth] -= left[(row * depth) + (i % depth)] * right[i];
      }
      best.push_back(first_of(scores, 130));
    }
    const sl::device_vector<int> stored(bias);
    const auto scored = sl::views::transform_indexed(selections::with_bias{stored.data()});
    for (const std::size_t k : {1, 2, 10, 128, 130}) {
      BOOST_TEST_INFO_SCOPE("k = " << k << ", with a bias of " << bias[1]);
      selections::entries<int> expected;
      for (const auto& list : best) {
        selections::append(expected, part_of(list, 0, k));
      }
      BOOST_TEST(same(sl::views::matmul(q, sl::views::transpose(x)) | scored | sl::per_row(sl::bottom_k(k)), expected));
      if (k == 10) {
        const auto turned = sl::views::transpose(sl::pitched_view<const std::int8_t>(across_lines.view()));
        BOOST_TEST(
            same(sl::views::matmul(q, sl::views::transpose(turned)) | scored | sl::per_row(sl::bottom_k(k)), expected));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_large_product_is_never_stored, *boost::unit_test::precondition([](auto unit) {
                       return test::on_gpu && test::at_full_size(unit);
                     })) {
  const sl::device_matrix<std::int8_t> q(1024, 16, 1);
  const sl::device_matrix<std::int8_t> x(1 << 20, 16, 1);
  const sl::device_vector<int> bias(x.rows());
  const auto scores =
      sl::views::matmul(q, sl::views::transpose(x)) | sl::views::transform_indexed(selections::with_bias{bias.data()});
  test::counting_resource memory;
  const auto found = scores | sl::per_row(sl::on(nullptr).memory(memory), sl::bottom_k(100));
  BOOST_TEST((found(1023, 99) == sl::indexed<int>{99, -16}));
  BOOST_TEST(memory.most_live < std::size_t{100} << 20U);
}

BOOST_AUTO_TEST_CASE(what_cannot_fuse_with_a_product_multiplies_it_once) {
  constexpr unsigned side = 32;
  const sl::device_matrix<int> a(side, side, test::random_values<int>(side * side, -9, 9));
  const auto stored = sl::matmul(a, a);
  sl::device_vector<unsigned> calls(1);
  const auto lazy = sl::views::matmul(a, a, sl::semiring{std::plus<>{}, selections::counting_product{calls.data()}, 0});
  const auto calls_for = [&](const auto& use) {
    calls[0] = 0;
    BOOST_TEST(same(use(lazy), sl::to_host(use(stored))));
    return calls[0].get();
  };
  const unsigned once = calls_for([](const auto& m) { return m | sl::to<sl::device_matrix>(); });
  BOOST_TEST(calls_for([](const auto& m) { return sl::quantiles(m, {0.5}); }) == once);
  BOOST_TEST(calls_for([](const auto& m) { return sl::top_k(m, 200); }) == once);
  BOOST_TEST(calls_for([](const auto& m) { return m | sl::per_row(sl::reduce_then(sl::sum, std::plus<>{})); }) == once);
  BOOST_TEST(calls_for([](const auto& m) { return m | sl::per_row(sl::compact(test::is_odd{}) | sl::top_k(3)); }) ==
             once);
  BOOST_TEST(calls_for([](const auto& m) { return m | sl::views::reverse | sl::inclusive_scan; }) == once);
  BOOST_TEST(calls_for([](const auto& m) {
               return sl::views::zip(m, m) | sl::transform(std::plus<>{}) | sl::per_row(sl::sum);
             }) == 2 * once);
  BOOST_TEST(calls_for([](const auto& m) { return m | sl::views::take(2) | sl::to<sl::device_vector>(); }) == 2 * side);
}

BOOST_AUTO_TEST_SUITE_END()
