// per_bin, per_key and distinct.
#include "support/policies.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <cmath>
#include <map>
#include <ranges>

namespace {
namespace keys {

using test::back_ends;
using test::mentions;
using test::same;
using floats = sl::device_vector<float>;
using ints = sl::device_vector<int>;
using cuda::std::tuple;
namespace views = sl::views;

struct first {
  template <class Key, class Value> SLUICE_FN Key operator()(const Key& key, const Value& /*value*/) const {
    return key;
  }
};
struct itself {
  template <class T> SLUICE_FN T operator()(const T& element) const { return element; }
};
struct odd_value {
  template <class Key> SLUICE_FN bool operator()(const Key& /*key*/, int value) const { return value % 2 != 0; }
};
struct add_members {
  SLUICE_FN test::triple operator()(test::triple a, test::triple b) const { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
};
struct powers {
  SLUICE_FN test::triple operator()(int v) const { return {1, v, v * v}; }
};
struct sum_of_squares {
  SLUICE_FN int operator()(const sl::moments_of<double>& all) const {
    const double mean_square = all.variance() + (all.mean * all.mean);
    return all.count == 0 ? 0 : static_cast<int>(std::lround(mean_square * static_cast<double>(all.count)));
  }
};
struct in_huge {
  SLUICE_FN test::huge operator()(int v) const { return {{v}}; }
  SLUICE_FN test::huge operator()(const test::huge& a, const test::huge& b) const { return {{a.at[0] + b.at[0]}}; }
  SLUICE_FN int operator()(const test::huge& total) const { return total.at[0]; }
};
struct spread {
  SLUICE_FN std::uint64_t operator()(int number) const { return static_cast<std::uint64_t>(number) << 37U; }
};
struct multiplied {
  int factor;
  SLUICE_FN int operator()(int v) const { return v * factor; }
};
enum class colour : std::int8_t { red = -1, green, blue };

const auto value = views::elements<1>;
const auto value_sum = value | sl::sum;

/// Each branch is a word, so that many bins take atomics.
const auto in_words = value | sl::fanout(sl::count, sl::sum, sl::minimum, sl::compact(test::below{0}) | sl::maximum);

/// These take locks, and one has no identity.
const auto in_structs = value | sl::fanout(sl::moments | sl::transform(sum_of_squares{}),
                                           sl::transform(powers{}) | sl::reduce(test::triple{5, 0, 0}, add_members{}));

/// What those give for some values.
struct group {
  tuple<std::size_t, std::int64_t, int, int> words{0, 0, INT_MAX, INT_MIN};
  tuple<int, test::triple> structs{0, {5, 0, 0}};

  void add(int v) {
    auto& [count, sum, least, greatest_negative] = words;
    words = {count + 1, sum + v, std::min(least, v), v < 0 ? std::max(greatest_negative, v) : greatest_negative};
    auto& [squares, sums] = structs;
    structs = {squares + (v * v), add_members{}(sums, powers{}(v))};
  }
};

template <class Groups, class Member> auto each(const Groups& groups, Member member) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Member, const typename Groups::value_type&>>> all;
  std::ranges::transform(groups, std::back_inserter(all), member);
  return all;
}

/// Checks `distinct` and sums by key against a map.
template <class Policy, class Key> void check_sums(Policy policy, const std::vector<Key>& keys) {
  const auto values = test::random_values<int>(keys.size(), -9, 9);
  std::map<Key, std::int64_t> sums;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    sums[keys[i]] += values[i];
  }
  const auto expected_keys = each(sums, [](const auto& entry) { return entry.first; });
  const sl::device_vector<Key> k(keys);
  const auto [found, totals] = views::zip(k, ints(values)) | sl::per_key(policy, first{}, value_sum);
  BOOST_TEST(same(found, expected_keys));
  BOOST_TEST(same(totals, each(sums, [](const auto& entry) { return entry.second; })));
  BOOST_TEST(same(sl::distinct(policy, k), expected_keys));
}

template <class F> auto generated(std::size_t n, F key_at) {
  std::vector<decltype(key_at(n))> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    keys[i] = key_at(i);
  }
  return keys;
}

BOOST_AUTO_TEST_SUITE(keys_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(any_reduction_reaches_its_bin_or_key_however_many_and_skewed, B, back_ends) {
  const std::size_t n = test::keep_small() ? 7001 : 300'001;
  const auto values = test::random_values<int>(n, -9, 9);
  for (const int bins : {1, 6, 40, 1000, test::keep_small() ? 5000 : 100'000}) {
    BOOST_TEST_INFO_SCOPE(bins << " bins");
    auto keys = test::random_values<int>(n + 1, -bins, bins - 1);
    std::ranges::for_each(keys, [](int& key) { key = std::max(key, 0); });
    std::vector<group> all(bins);
    std::vector<group> odd(bins);
    std::map<int, group> taken;
    for (std::size_t i = 0; i < n; ++i) {
      all[keys[i + 1]].add(values[i]);
      if (values[i] % 2 != 0) {
        odd[keys[i + 1]].add(values[i]);
        taken[keys[i + 1]].add(values[i]);
      }
    }

    const ints k(keys);
    const auto rows = views::zip(k.subspan(1), ints(values));
    const auto odd_rows = rows | sl::compact(odd_value{});
    BOOST_TEST(same(rows | sl::per_bin(B::policy, bins, first{}, in_words), each(all, &group::words)));
    BOOST_TEST(same(odd_rows | sl::per_bin(B::policy, bins, first{}, in_structs), each(odd, &group::structs)));
    BOOST_TEST(same(rows | sl::per_bin(B::policy, bins, first{}, sl::compact(odd_value{}) | sl::count),
                    each(odd, [](const group& g) { return cuda::std::get<0>(g.words); })));

    const auto [found, words] = odd_rows | sl::per_key(B::policy, first{}, in_words);
    BOOST_TEST(same(found, each(taken, [](const auto& entry) { return entry.first; })));
    BOOST_TEST(same(words, each(taken, [](const auto& entry) { return entry.second.words; })));
    BOOST_TEST(same((odd_rows | sl::per_key(B::policy, first{}, in_structs)).second,
                    each(taken, [](const auto& entry) { return entry.second.structs; })));
  }
}

BOOST_AUTO_TEST_CASE(an_empty_bin_holds_the_result_of_nothing) {
  const auto rows = views::zip(ints{2, 0, 2}, floats{1, 8, 4});
  const auto per_bin = [&](const auto& reduction) { return rows | sl::per_bin(3, first{}, reduction); };
  BOOST_TEST(same(per_bin(value | sl::minimum), {8, INFINITY, 1}));
  BOOST_TEST(same(per_bin(value | sl::reduce(10.0F)), {18, 10, 15}));
  BOOST_TEST(same(per_bin(value | sl::reduce(2.0F, std::multiplies<>{})), {16, 2, 8}));
  BOOST_TEST(same(per_bin(value | sl::all_of(test::below{5})), {false, true, true}));
  BOOST_TEST(sl::to_host(per_bin(value | sl::logsumexp))[1] == -INFINITY);
  const auto means = sl::to_host(per_bin(value | sl::mean));
  BOOST_TEST((means[0] == 8 && std::isnan(means[1]) && means[2] == 2.5F));

  BOOST_TEST(same(ints{} | sl::per_bin(2, itself{}, sl::maximum), {INT_MIN, INT_MIN}));
  BOOST_TEST((ints{} | sl::per_bin(0, itself{}, sl::sum)).empty());
  BOOST_TEST((ints{} | sl::per_key(itself{}, sl::sum)).first.empty());
  BOOST_TEST(sl::distinct(ints(5000, 1) | sl::compact(test::below{0})).empty());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_stray_key_is_named_and_the_destination_kept, B, back_ends) {
  ints out(3, 7);
  for (const int stray : {-1, 3}) {
    const ints x{0, stray, 2};
    BOOST_CHECK_EXCEPTION(sl::per_bin(B::policy, x, out, 3, itself{}, sl::sum), sl::shape_error,
                          mentions({"per_bin", "the key " + std::to_string(stray), "3 bins"}));
    BOOST_CHECK_THROW(std::ignore = x | sl::per_bin(B::policy, 3, itself{}, sl::fanout(sl::mean, sl::moments)),
                      sl::shape_error);
  }
  const ints good{0, 1, 2};
  BOOST_CHECK_THROW(std::ignore = good | sl::per_bin(B::policy, 0, itself{}, sl::sum), sl::shape_error);
  BOOST_CHECK_THROW(std::ignore = good | sl::per_bin(B::policy, -1, itself{}, sl::sum), sl::shape_error);
  BOOST_CHECK_THROW(sl::per_bin(B::policy, good, out, 4, itself{}, sl::sum), sl::shape_error);
  BOOST_CHECK_THROW(sl::distinct(B::policy, good, out.subspan(1)), sl::shape_error);
  BOOST_TEST(same(out, {7, 7, 7}));
}

BOOST_AUTO_TEST_CASE(results_go_to_destinations_and_through_last_steps) {
  ints x{1, 2, 2, 0, 1, 2};
  ints kept(3);
  const auto doubled = sl::sum | views::tee(kept) | sl::transform(test::twice{});
  BOOST_TEST(same(x | sl::per_bin(3, itself{}, doubled), {0, 4, 12}));
  BOOST_TEST(same(kept, {0, 2, 6}));
  BOOST_TEST(same((x | sl::per_key(test::is_odd{}, doubled)).second, {12, 4}));
  BOOST_TEST(same(kept, {6, 2, 6}));

  floats means(3);
  BOOST_TEST(sl::per_bin(3, itself{}, sl::fanout(sl::count, sl::mean))(x, views::zip(kept, means)) == 3U);
  BOOST_TEST(same(kept, {1, 2, 3}));
  BOOST_TEST(same(means, {0, 1, 2}));
  sl::device_matrix<int> grid(2, 2);
  sl::per_bin(x, grid, 4, itself{}, sl::sum);
  BOOST_TEST(same(grid, {0, 2, 6, 0}));
  sl::per_bin(x, x, 3, itself{}, sl::count);
  BOOST_TEST(same(x, {1, 2, 3, 0, 1, 2}));
  BOOST_TEST(sl::distinct(x, x) == 4U);
  BOOST_TEST(same(x, {0, 1, 2, 3, 1, 2}));
}

BOOST_AUTO_TEST_CASE(rows_may_be_a_block_and_states_too_large_for_the_kernels) {
  const sl::device_matrix<int> m{{9, 1, 2}, {9, 2, 2}, {9, 0, 1}};
  const auto block = m.block(0, 1, 3, 2);
  const auto large = sl::transform(in_huge{}) | sl::reduce(in_huge{}) | sl::transform(in_huge{});
  BOOST_TEST(same(block | sl::per_bin(4, itself{}, large), {0, 2, 6, 0}));
  BOOST_TEST(same((block | sl::per_key(itself{}, large)).second, {0, 2, 6}));
  BOOST_TEST(same(sl::distinct(block), {0, 1, 2}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(float_sums_keep_growing_past_two_to_the_24, B, back_ends) {
  std::vector<float> values(4097, 1);
  values.front() = 0x1p24F;
  const floats x(values);
  BOOST_TEST(same(x | sl::per_bin(B::policy, 20'000, test::below{0}, sl::sum) | views::take(1), {0x1p24F + 4096}));
}

BOOST_AUTO_TEST_CASE(per_bin_waits_for_nothing_under_async) {
  const ints x{1, 2, 2, 0};
  ints out(3);
  const sl::stream stream;
  const auto run = [&] { sl::per_bin(sl::async(stream), x, out, 3, itself{}, sl::sum); };
  run();
  stream.wait();
  sl::fill(out, 0);
  {
    const test::gate closed(stream);
    run();
  }
  stream.wait();
  BOOST_TEST(same(out, {0, 1, 4}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(keys_in_any_pattern_are_found_whatever_the_sample_suggests, B, back_ends) {
  for (const std::size_t n : {std::size_t{1}, std::size_t{2048}, test::keep_small() ? 9001 : std::size_t{400'001}}) {
    BOOST_TEST_INFO_SCOPE(n << " keys");
    std::mt19937_64 random(n);
    check_sums(B::policy, generated(n, [](std::uint64_t i) { return i; }));
    check_sums(B::policy, generated(n, [](std::uint64_t i) { return i % 1500 << 48U; }));
    check_sums(B::policy, generated(n, [&](std::uint64_t /*i*/) { return std::uint64_t{random()}; }));
    check_sums(B::policy, generated(n, [&](std::uint64_t i) { return random() % 1000 == 0 ? i : UINT64_MAX; }));
    // Common keys hide the rare ones from a sample, so the first table is too small.
    check_sums(B::policy, generated(n, [&](std::uint64_t i) { return random() % 8 == 0 ? i : random() % 300; }));
  }
}

BOOST_AUTO_TEST_CASE(more_keys_than_a_block_holds_are_dealt_into_parts) {
  const std::size_t n = test::on_gpu ? 5'000'001 : 30'001;
  std::mt19937_64 random(n);
  const auto values = test::random_values<int>(n, -9, 9);
  const auto check = [&](const char* pattern, auto number_at) {
    BOOST_TEST_INFO_SCOPE(pattern);
    const auto numbers = generated(n, [&](std::size_t i) { return static_cast<int>(number_at(i)); });
    std::vector<group> all(n);
    for (std::size_t i = 0; i < n; ++i) {
      all[numbers[i]].add(values[i]);
    }
    const ints narrow(numbers);
    const ints v(values);
    BOOST_TEST(same(views::zip(narrow, v) | sl::per_bin(n, first{}, in_structs), each(all, &group::structs)));

    std::vector<int> taken(n);
    std::iota(taken.begin(), taken.end(), 0);
    const auto count_of = [](const group& g) { return cuda::std::get<0>(g.words); };
    std::erase_if(taken, [&](int number) { return count_of(all[number]) == 0; });
    std::erase_if(all, [&](const group& g) { return count_of(g) == 0; });

    BOOST_TEST(same(sl::distinct(narrow), taken));
    const auto rows = views::zip(sl::device_vector<std::uint64_t>(each(numbers, spread{})), v);
    const auto [found, sums] = rows | sl::per_key(first{}, value_sum);
    BOOST_TEST(same(found, each(taken, spread{})));
    BOOST_TEST(same(sums, each(all, [](const group& g) { return cuda::std::get<1>(g.words); })));
    BOOST_TEST(same((rows | sl::per_key(first{}, in_structs)).second, each(all, &group::structs)));
    // Its keys and counts are twice the input, so they go in slices.
    BOOST_TEST(same((narrow | sl::per_key(itself{}, sl::fanout(sl::count, sl::maximum))).second,
                    each(taken, [&, i = 0](int number) mutable { return tuple(count_of(all[i++]), number); })));
  };
  check("even", [&](std::size_t /*i*/) { return random() % (n / 8); });
  check("one is common at the end", [&](std::size_t i) { return i > n / 5 * 4 ? 1 : random() % (n / 40); });
  if (test::simulated || !test::keep_small()) {
    check("few", [&](std::size_t /*i*/) { return random() % (n / 100); });
    check("the sample misses some", [&](std::size_t i) { return random() % 130 == 0 ? i : random() % (n / 110); });
    check("the sample misses many", [&](std::size_t i) { return random() % 12 == 0 ? i : random() % (n / 20); });
    check("all differ", [](std::size_t i) { return i; });
  }
}

BOOST_AUTO_TEST_CASE(large_states_in_many_bins_name_a_stray_key_and_need_no_wait) {
  const int bins = static_cast<int>(test::scaled(50'000, 1000));
  auto keys = generated(3UL * bins, [&](std::size_t i) { return static_cast<int>(i) % bins; });
  ints k(keys);
  const auto rows = views::zip(k, ints(keys.size(), 2));
  group three;
  for (int i = 0; i < 3; ++i) {
    three.add(2);
  }
  sl::device_vector<decltype(three.structs)> out(bins);
  const sl::stream stream;
  const auto run = [&] { sl::per_bin(sl::async(stream), rows, out, bins, first{}, in_structs); };
  run();
  stream.wait();
  sl::fill(out, group{}.structs);
  {
    const test::gate closed(stream);
    run();
  }
  stream.wait();
  BOOST_TEST(same(out, std::vector(bins, three.structs)));

  for (const int stray : {-7, bins}) {
    k[bins] = stray;
    BOOST_CHECK_EXCEPTION(std::ignore = rows | sl::per_bin(bins, first{}, in_structs), sl::shape_error,
                          mentions({"per_bin", "the key " + std::to_string(stray)}));
  }
}

BOOST_AUTO_TEST_CASE(branches_that_share_sums_and_counts_keep_their_own_results) {
  const auto rows = views::zip(ints{1, 0, 1, 1}, ints{3, 8, 4, -1});
  const auto key = views::elements<0>;
  const auto times = [](int factor) { return value | sl::transform(multiplied{factor}) | sl::sum; };
  const auto all =
      sl::fanout(value | sl::mean, value_sum, key | sl::sum, value | sl::reduce(std::int64_t{100}), sl::count,
                 sl::compact(odd_value{}) | sl::count, sl::compact(odd_value{}) | value | sl::mean, times(2), times(3));
  using results = tuple<double, std::int64_t, std::int64_t, std::int64_t, std::size_t, std::size_t, double,
                        std::int64_t, std::int64_t>;
  const std::vector<results> got = sl::to_host(rows | sl::per_bin(3, first{}, all));
  BOOST_TEST((got[1] == results{2, 6, 3, 106, 3, 2, 1, 12, 18}));
  BOOST_TEST((cuda::std::get<3>(got[0]) == 108 && std::isnan(cuda::std::get<6>(got[0]))));
  BOOST_TEST((cuda::std::get<3>(got[2]) == 100 && std::isnan(cuda::std::get<0>(got[2]))));
}

BOOST_AUTO_TEST_CASE(no_key_value_is_reserved) {
  check_sums(test::kernels::policy, std::vector<std::uint64_t>{0, UINT64_MAX, 1, 0, 1ULL << 63U, UINT64_MAX});
  check_sums(test::kernels::policy, std::vector<std::int64_t>{0, INT64_MIN, -1, INT64_MAX, INT64_MIN});
  check_sums(test::kernels::policy, generated(3000, [](std::size_t i) { return static_cast<std::int8_t>(i * 7); }));
  check_sums(test::kernels::policy, std::vector<colour>{colour::blue, colour::red, colour::blue, colour::green});
  check_sums(test::kernels::policy,
             std::vector<tuple<int, unsigned>>{{INT_MIN, 0}, {-1, UINT_MAX}, {INT_MIN, 0}, {-1, 0}});
}

BOOST_AUTO_TEST_CASE(wide_keys_that_share_words_stay_apart) {
  std::mt19937_64 random(1);
  const auto extreme = [&] { return std::array<std::int64_t, 5>{INT64_MIN, -1, 0, 1, INT64_MAX}[random() % 5]; };
  check_sums(test::kernels::policy, generated(test::scaled(100'000, 5000), [&](std::size_t /*i*/) {
               return tuple(extreme(), static_cast<double>(extreme()), static_cast<short>(random() % 50), extreme());
             }));
}

BOOST_AUTO_TEST_CASE(nans_are_one_key_and_so_are_zeros) {
  const auto check = []<class T>(T /*type*/) {
    const sl::device_vector<T> x(std::vector<T>{T(NAN), T(-0.0F), T(INFINITY), T(-NAN), T(0.0F), T(-2.5F), T(NAN)});
    const auto [found, counts] = x | sl::per_key(itself{}, sl::count);
    const auto got = each(sl::to_host(found), [](T key) { return static_cast<float>(key); });
    BOOST_TEST_REQUIRE(same(counts, {1, 2, 1, 3}));
    BOOST_TEST((got[0] == -2.5F && got[1] == 0 && got[2] == INFINITY && std::isnan(got[3])));
  };
  check(0.0F);
  check(0.0);
  check(__half{});

  const auto pairs = views::zip(floats{NAN, 1, NAN, NAN}, ints{2, 5, 1, 2});
  const auto [found, counts] = pairs | sl::per_key(itself{}, sl::count);
  BOOST_TEST(same(found | views::elements<1>, {5, 1, 2}));
  BOOST_TEST(same(counts, {1, 1, 2}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scratch_follows_the_groups_and_stays_within_twice_the_input, B, back_ends) {
  const auto scratch_for = [](std::size_t n, std::uint64_t groups) {
    const sl::device_vector<std::uint64_t> k(generated(n, [&](std::uint64_t i) { return (i % groups) * 977; }));
    test::counting_resource memory;
    const auto found =
        views::zip(k, ints(n, 1)) | sl::per_key(test::by<B>(sl::on(nullptr).memory(memory)), first{}, value_sum);
    BOOST_TEST(found.first.size() == groups);
    return memory.most_live - memory.live;
  };
  for (const std::size_t n : {40'000, 700'000, 4'000'000}) {
    BOOST_TEST_INFO_SCOPE(n << " rows");
    const std::size_t input = n * (sizeof(std::uint64_t) + sizeof(int));
    BOOST_TEST(scratch_for(n, 100) < input / 2);
    BOOST_TEST(scratch_for(n, n / 3) <= 2 * input);
    BOOST_TEST(scratch_for(n, n) <= 2 * input);
    if (test::keep_small()) {
      break;
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace keys
} // namespace
