// The kernels that size themselves to their elements, on elements of awkward sizes and at awkward addresses.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

BOOST_AUTO_TEST_SUITE(elements_suite)

namespace {

using test::affine;
using test::same;
using test::scaled;

/// `N` members side by side, which add one by one.
template <class T, int N> struct several {
  T at[N];

  several() = default;
  SLUICE_FN explicit several(int seed) {
    for (int m = 0; m < N; ++m) {
      at[m] = static_cast<T>(seed + (7 * m));
    }
  }

  SLUICE_FN friend several operator+(several a, const several& b) {
    for (int m = 0; m < N; ++m) {
      a.at[m] = static_cast<T>(a.at[m] + b.at[m]);
    }
    return a;
  }
  friend bool operator==(const several& a, const several& b) { return std::ranges::equal(a.at, b.at); }
};

using pixel = several<std::uint8_t, 3>;
using particle = several<int, 7>;
using eight_sums = several<double, 8>;

/// The sizes, in rows and columns, of matrices that are square, thin either way, and over several tiles.
std::vector<std::pair<std::size_t, std::size_t>> matrix_shapes() {
  const std::size_t far = scaled(test::keep_small() ? 9'001 : 70'001, 1'501);
  return {{1, 1},     {far, 1},  {far, 3}, {3, far}, {16, 132}, {far / 8, 27}, {far / 16, scaled(300, 36)},
          {131, 257}, {259, 131}};
}

/// A matrix that starts one element into its memory, with `gap` elements after each row that nothing may change.
template <class T> struct padded {
  std::size_t rows, cols, stride;
  std::vector<T> host;
  sl::device_vector<T> device;

  padded(std::size_t height, std::size_t width, std::size_t gap)
      : rows(height), cols(width), stride(width + gap), host(test::random_values<T>(2 + (rows * stride))),
        device(host) {}

  T& operator()(std::size_t row, std::size_t col) { return host[1 + (row * stride) + col]; }
  auto view() { return sl::pitched_view<T>(device.data() + 1, rows, cols, sl::pitch{stride * sizeof(T)}); }
  [[nodiscard]] auto is_as_expected() const { return same(device, host); }

  template <class Visit> void for_each_cell(Visit visit) const {
    for (std::size_t i = 0; i < rows * cols; ++i) {
      visit(i / cols, i % cols);
    }
  }
};

struct doubled {
  template <class T> SLUICE_FN T operator()(const T& v) const { return v + v; }
};

struct starts_odd {
  template <class T> SLUICE_FN bool operator()(const T& v) const { return static_cast<int>(v.at[0]) % 2 != 0; }
};

struct sum_of_members {
  template <class... Ts> SLUICE_FN double operator()(Ts... members) const { return (members + ...); }
};

struct after_total {
  SLUICE_FN std::uint32_t operator()(int v, affine total) const {
    return (total.a * static_cast<std::uint32_t>(v)) + total.b;
  }
  SLUICE_FN std::uint32_t operator()(int v, int weight, affine total) const { return (*this)(v * weight, total); }
};

struct weighted {
  SLUICE_FN affine operator()(int v, int weight) const { return test::to_affine{}(v * weight); }
};

affine fold_of(auto first, auto last) {
  return std::accumulate(first + 1, last, test::to_affine{}(*first),
                         [](affine so_far, int v) { return test::then{}(so_far, test::to_affine{}(v)); });
}

/// Keys below `bins`: even, mostly in one bin, or all in the last two.
std::vector<std::vector<int>> kinds_of_keys(std::size_t size, int bins) {
  std::vector<std::vector<int>> kinds(3, test::random_values<int>(size, 0, bins - 1));
  for (std::size_t i = 0; i < size; ++i) {
    kinds[1][i] = i * i % 7 < 3 ? bins / 2 : kinds[1][i];
    kinds[2][i] = std::max(bins - 1 - (kinds[2][i] % 2), 0);
  }
  return kinds;
}

template <class T, class Op> void check_bins(const std::vector<T>& values, Op op) {
  for (const int bins : {1, 6, static_cast<int>(scaled(1'000, 100)), static_cast<int>(scaled(50'000, 5'000))}) {
    for (const auto& keys : kinds_of_keys(values.size(), bins)) {
      auto expected = test::random_values<T>(bins);
      sl::device_vector<T> out(expected);
      sl::reduce_by_index(sl::device_vector<int>(keys), sl::device_vector<T>(values), out, op);
      for (std::size_t i = 0; i < keys.size(); ++i) {
        expected[keys[i]] = op(expected[keys[i]], values[i]);
      }
      BOOST_TEST(same(out, expected));
    }
  }
}

struct eight_affines {
  affine at[8];
};

struct in_eight_places {
  SLUICE_FN eight_affines operator()(affine f) const { return {f, f, f, f, f, f, f, f}; }
};

struct each_then {
  SLUICE_FN eight_affines operator()(eight_affines a, const eight_affines& b) const {
    for (int m = 0; m < 8; ++m) {
      a.at[m] = test::then{}(a.at[m], b.at[m]);
    }
    return a;
  }
};

} // namespace

using odd_sizes = std::tuple<pixel, particle>;

BOOST_AUTO_TEST_CASE_TEMPLATE(odd_sizes_are_stored_at_any_address_and_pitch, T, odd_sizes) {
  for (const auto& [rows, cols] : matrix_shapes()) {
    for (const std::size_t gap : {0, 1}) {
      padded<T> in(rows, cols, 0);
      padded<T> out(rows, cols, gap);
      sl::transform(in.view(), out.view(), doubled{});
      in.for_each_cell([&](auto i, auto j) { out(i, j) = in(i, j) + in(i, j); });
      BOOST_TEST(out.is_as_expected());
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(odd_sizes_are_compacted_and_scanned, T, odd_sizes) {
  const std::size_t size = scaled(100'003, 3'003);
  padded<T> in(1, size, 0);
  padded<T> out(1, size, 0);
  const sl::span<T> from(in.device.data() + 1, size);
  const sl::span<T> to(out.device.data() + 1, size);

  const T* const end = std::copy_if(&in(0, 0), &in(0, size), &out(0, 0), starts_odd{});
  BOOST_TEST(sl::compact(from, to, starts_odd{}) == static_cast<std::size_t>(end - &out(0, 0)));
  BOOST_TEST(out.is_as_expected());

  std::partial_sum(&in(0, 0), &in(0, size), &out(0, 0));
  sl::inclusive_scan(from, to);
  BOOST_TEST(out.is_as_expected());
}

using transposed_types = std::tuple<std::uint8_t, std::uint16_t, pixel, eight_sums>;

BOOST_AUTO_TEST_CASE_TEMPLATE(any_element_and_shape_is_transposed, T, transposed_types) {
  for (const auto& [rows, cols] : matrix_shapes()) {
    for (const std::size_t gap : {0, 3}) {
      padded<T> in(rows, cols, gap);
      padded<T> out(cols, rows, gap);
      sl::views::transpose(in.view()) | sl::into(out.view());
      in.for_each_cell([&](auto i, auto j) { out(j, i) = in(i, j); });
      BOOST_TEST(out.is_as_expected());
    }
  }
}

using packed_types = std::tuple<std::uint8_t, std::uint16_t, float, double>;

BOOST_AUTO_TEST_CASE_TEMPLATE(aligned_rows_are_transposed_up_to_their_edges, T, packed_types) {
  for (const std::size_t rows : {scaled(256, 64), scaled(259, 67), scaled(270, 78)}) {
    padded<T> in(rows, scaled(261, 69), 2);
    sl::device_matrix<T> out(in.view().cols(), rows);
    sl::views::transpose(in.view()) | sl::into(out);
    std::vector<T> expected(out.size());
    in.for_each_cell([&](auto i, auto j) { expected[(j * rows) + i] = in(i, j); });
    BOOST_TEST(same(out, expected));
  }
}

BOOST_AUTO_TEST_CASE(columns_of_any_shape_are_scanned_in_order) {
  for (const auto& [rows, cols] : matrix_shapes()) {
    for (const std::size_t gap : {0, 1}) {
      padded<int> in(rows, cols, gap);
      const auto scanned =
          in.view() | sl::per_col(sl::transform(test::to_affine{}) | sl::exclusive_scan(affine{5, 1}, test::then{}));
      std::vector<affine> expected(rows * cols, affine{5, 1});
      for (std::size_t i = cols; i < rows * cols; ++i) {
        expected[i] = test::then{}(expected[i - cols], test::to_affine{}(in((i / cols) - 1, i % cols)));
      }
      BOOST_TEST(same(scanned, expected));

      padded<std::uint8_t> bytes(rows, cols, gap);
      sl::per_col(sl::inclusive_scan)(bytes.view(), bytes.view());
      bytes.for_each_cell([&](auto i, auto j) { bytes(i, j) += i > 0 ? bytes(i - 1, j) : 0; });
      BOOST_TEST(bytes.is_as_expected());
    }
  }
}

BOOST_AUTO_TEST_CASE(the_size_limit_is_for_each_column) {
  const auto host = test::random_values<double>(scaled(100'003, 1'003));
  const sl::device_vector<double> x(host);
  const auto nine = sl::views::zip(x, x, x, x, x, x, x, x, x);
  static_assert(!decltype(nine)::traits.blocked);
  BOOST_TEST((nine | sl::transform(sum_of_members{}) | sl::sum) == 9 * std::accumulate(host.begin(), host.end(), 0.0));
}

BOOST_AUTO_TEST_CASE(a_scan_through_a_filter_keeps_order_and_writes_only_survivors) {
  const auto steps = [](int limit) {
    return sl::compact(test::below{limit}) | sl::transform(test::to_affine{}) | sl::inclusive_scan(test::then{});
  };
  const auto host = test::random_values<int>(scaled(3'000'003, 9'003));
  const sl::device_vector<int> x(host);
  for (const int limit : {0, 1, 50, 101}) {
    std::vector<affine> expected;
    for (const int v : host | std::views::filter(test::below{limit})) {
      expected.push_back(expected.empty() ? test::to_affine{}(v) : test::then{}(expected.back(), test::to_affine{}(v)));
    }
    BOOST_TEST(same(x | steps(limit), expected));

    sl::device_vector<affine> out(host.size(), affine{9, 9});
    BOOST_TEST(steps(limit)(x, out) == expected.size());
    expected.resize(host.size(), affine{9, 9});
    BOOST_TEST(same(out, expected));
  }

  sl::device_vector<affine> small(3, affine{9, 9});
  BOOST_CHECK_THROW(steps(50)(x, small), sl::shape_error);
  BOOST_TEST(same(small, std::vector(3, affine{9, 9})));
}

BOOST_AUTO_TEST_CASE(long_rows_with_a_broadcast_operand_are_reduced_then_mapped) {
  for (const std::size_t cols :
       {scaled(1'024, 40), scaled(4'099, 301), scaled(50'001, 2'001), scaled(900'000, 17'000)}) {
    const std::size_t rows = (scaled(2'000'000, 6'000) / cols) + 1;
    padded<int> in(rows, cols, 1);
    const auto weights = test::random_values<int>(cols);
    const sl::device_vector<int> on_device(weights);
    sl::device_vector<affine> totals(rows);
    const auto reduction = sl::transform(weighted{}) | sl::reduce(test::then{}) | sl::views::tee(totals);
    const auto results = sl::views::zip(in.view(), sl::views::broadcast_row(on_device, rows)) |
                         sl::per_row(sl::reduce_then(reduction, after_total{}));

    std::vector<affine> expected_totals;
    std::vector<std::uint32_t> expected;
    in.for_each_cell([&](auto i, auto j) { in(i, j) *= weights[j]; });
    in.for_each_cell([&](auto i, auto j) {
      if (j == 0) {
        expected_totals.push_back(fold_of(&in(i, 0), &in(i, cols)));
      }
      expected.push_back(after_total{}(in(i, j), expected_totals.back()));
    });
    BOOST_TEST(same(results, expected));
    BOOST_TEST(same(totals, expected_totals));
  }
}

BOOST_AUTO_TEST_CASE(segments_of_any_lengths_are_reduced_then_mapped_in_place) {
  for (const int longest : {2, 100, static_cast<int>(scaled(40'000, 5'000))}) {
    std::vector<int> offsets{3};
    for (const int length : test::random_values<int>(scaled(600'000, 20'000) / (longest + 2), 0, longest)) {
      offsets.push_back(offsets.back() + (offsets.size() % 5 == 0 ? length % 3 : length));
    }
    auto host = test::random_values<int>(offsets.back() + 5);
    sl::device_vector<int> x(host);
    const sl::device_vector<int> on_device(offsets);
    sl::device_vector<affine> totals(offsets.size() - 1, affine{9, 9});
    const auto reduction = sl::transform(test::to_affine{}) | sl::reduce(test::then{}) | sl::views::tee(totals);
    sl::per_segment(on_device, sl::reduce_then(reduction, after_total{}))(x, x);

    std::vector<affine> expected(totals.size());
    for (std::size_t s = 0; s < expected.size(); ++s) {
      const auto segment = std::ranges::subrange(host.begin() + offsets[s], host.begin() + offsets[s + 1]);
      expected[s] = segment.empty() ? affine{} : fold_of(segment.begin(), segment.end());
      std::ranges::transform(segment, segment.begin(),
                             [&](int v) { return static_cast<int>(after_total{}(v, expected[s])); });
    }
    BOOST_TEST(same(x, host));
    BOOST_TEST(same(totals, expected));
  }
}

BOOST_AUTO_TEST_CASE(large_values_are_folded_by_key_in_runs_of_any_length) {
  const auto values = test::random_values<int>(scaled(test::keep_small() ? 100'003 : 2'000'003, 9'003));
  const sl::device_vector<int> on_device(values);
  const auto states = on_device | sl::transform(test::to_affine{});
  for (const int longest : {1, 4, 100, static_cast<int>(values.size() / 3)}) {
    const auto lengths = test::random_values<int>(values.size(), 1, longest);
    std::vector<int> keys;
    std::vector<int> expected_keys;
    std::vector<affine> totals;
    std::vector<affine> scanned;
    for (std::size_t run = 0; keys.size() < values.size(); ++run) {
      const std::size_t first = keys.size();
      keys.resize(std::min(values.size(), first + lengths[run]), expected_keys.emplace_back(run % 7));
      for (std::size_t i = first; i < keys.size(); ++i) {
        const affine own = test::to_affine{}(values[i]);
        scanned.push_back(i == first ? own : test::then{}(scanned.back(), own));
      }
      totals.push_back(scanned.back());
    }
    const sl::device_vector<int> by(keys);
    const auto [found_keys, found] = sl::reduce_by_key(by, states, std::equal_to<>{}, test::then{});
    BOOST_TEST(same(found_keys, expected_keys));
    BOOST_TEST(same(found, totals));
    BOOST_TEST(same(sl::inclusive_scan_by_key(by, states, std::equal_to<>{}, test::then{}), scanned));

    const auto wide = states | sl::transform(in_eight_places{});
    const auto last_place = sl::transform([] SLUICE_FN(const eight_affines& each) { return each.at[7]; });
    const auto wide_totals = sl::reduce_by_key(by, wide, std::equal_to<>{}, each_then{}).second;
    BOOST_TEST(same(wide_totals | last_place, totals));
    const auto wide_scanned = sl::inclusive_scan_by_key(by, wide, std::equal_to<>{}, each_then{});
    BOOST_TEST(same(wide_scanned | last_place, scanned));
  }
}

BOOST_AUTO_TEST_CASE(a_stray_key_with_a_large_value_is_reported) {
  const sl::device_vector<particle> values(3, particle(1));
  for (const int bins : {0, 5, 100'000}) {
    sl::device_vector<particle> out(bins, particle(0));
    for (const int key : {-1, bins}) {
      BOOST_CHECK_THROW(sl::reduce_by_index(sl::device_vector<int>{0, key, 0}, values, out), sl::shape_error);
    }
  }
}

BOOST_AUTO_TEST_CASE(large_values_are_combined_into_any_number_of_bins) {
  check_bins(test::random_values<eight_sums>(scaled(test::keep_small() ? 5'003 : 100'003, 703)), std::plus<>{});
  check_bins(test::random_values<several<int, 3>>(scaled(test::keep_small() ? 5'003 : 1'000'003, 1'403)),
             std::plus<>{});
}

BOOST_AUTO_TEST_CASE(no_value_is_taken_for_an_empty_bin) {
  constexpr auto empty_in_shared_memory = 0xFFB6'D1E7U;
  auto values = test::random_values<unsigned>(scaled(test::keep_small() ? 20'003 : 200'003, 2'003), 0, 3);
  std::ranges::replace(values, 2U, empty_in_shared_memory);
  check_bins(values, std::bit_xor<>{});
}

BOOST_AUTO_TEST_CASE(counts_in_half_words_overflow_into_the_destination) {
  // Just too many bins for whole words, and sums that pass 16 bits many times.
  const int bins = static_cast<int>(scaled(65'536, 4'000));
  const auto values =
      test::random_values<unsigned>(scaled(test::keep_small() ? 100'003 : 20'000'003, 8'003), 0, 70'000);
  for (const auto& keys : kinds_of_keys(values.size(), bins)) {
    std::vector<unsigned> expected(bins);
    sl::device_vector<unsigned> out(expected);
    sl::reduce_by_index(sl::device_vector<int>(keys), sl::device_vector<unsigned>(values), out);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      expected[keys[i]] += values[i];
    }
    BOOST_TEST(same(out, expected));
  }
}

BOOST_AUTO_TEST_CASE(narrow_counts_wrap_and_leave_their_neighbours) {
  const int bins = static_cast<int>(scaled(1 << 20, 1 << 14));
  for (const auto& keys : kinds_of_keys(scaled(1 << 18, 1 << 11), bins)) {
    padded<std::uint8_t> out(1, bins, 0);
    sl::histogram(sl::device_vector<int>(keys), sl::span(out.device.data() + 1, bins));
    std::fill(&out(0, 0), &out(0, bins), 0);
    std::ranges::for_each(keys, [&](int key) { ++out(0, key); });
    BOOST_TEST(out.is_as_expected());
  }
}

BOOST_AUTO_TEST_CASE(numbers_on_the_edges_of_even_bins_go_up) {
  for (const int width : {3, 7, 49, 1'000}) {
    std::vector<int> numbers(static_cast<std::size_t>(width * 12));
    std::iota(numbers.begin(), numbers.end(), -width * 6);
    numbers.insert(numbers.end(), {INT32_MIN, INT32_MAX});
    const sl::device_vector<int> x(numbers);
    const std::vector<std::size_t> expected(10, width);
    BOOST_TEST(same(sl::histogram(x, 10, -5 * width, 5 * width), expected));
    BOOST_TEST(same(sl::histogram(x, 10, -5.0 * width, 5.0 * width), expected));
  }
}

BOOST_AUTO_TEST_SUITE_END()
