// Each of Thrust's names against Thrust itself, on the host, with the same arguments.
#include "support/twins.hpp"

#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform_reduce.h>

namespace {

/// Its call is not const.
struct odd {
  int two = 2;
  SLUICE_FN bool operator()(int v) { return v % two != 0; } // NOLINT(readability-make-member-function-const)
};

struct same_half {
  SLUICE_FN bool operator()(int a, int b) const { return a / 2 == b / 2; }
};

struct by_magnitude {
  SLUICE_FN bool operator()(int a, int b) const { return a * a < b * b; }
};

struct seven {
  SLUICE_FN int operator()() const { return 7; }
};

struct increment {
  SLUICE_FN void operator()(int& v) const { ++v; }
};

using test::twice;
using maximum = cuda::maximum<>;
using minus = cuda::std::minus<>;

/// An output with `[]` and nothing else to write through.
struct indexed_only {
  using value_type = void;
  using reference = void;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = sl::device_vector<int>::iterator::iterator_category;

  struct proxy {
    int* element;
    SLUICE_FN void operator=(int v) const { *element = -v; } // NOLINT(*-assign-operator)
  };
  int* first;

  SLUICE_FN proxy operator[](difference_type i) const { return {first + i}; }
  SLUICE_FN indexed_only operator+(difference_type n) const { return {first + n}; }
};

/// Counts how often it has been assigned, which a copy of its bytes would not.
struct tracked {
  int value = 0;
  int assignments = 0;

  tracked() = default;
  SLUICE_FN tracked(const tracked& other) : value(other.value) {}
  SLUICE_FN tracked& operator=(const tracked& other) { // NOLINT(*-self-assignment)
    value = other.value;
    ++assignments;
    return *this;
  }
  SLUICE_FN ~tracked() { value = -1; }
  SLUICE_FN friend bool operator==(const tracked& a, const tracked& b) { return a.value == b.value; }
};

} // namespace

BOOST_AUTO_TEST_SUITE(compat_suite)

BOOST_AUTO_TEST_CASE(copying_and_filling) {
  CHECK_TWINS(copy, ALL(x), AT(out));
  CHECK_TWINS(copy_n, AT(x), v.x.size() / 2, AT(out));
  CHECK_TWINS(uninitialized_copy, ALL(x), AT(out));
  CHECK_TWINS(uninitialized_copy_n, AT(x), v.x.size(), AT(out));
  CHECK_TWINS(fill, ALL(x), v.out[0]);
  CHECK_TWINS(fill_n, AT(out), v.x.size(), 3);
  CHECK_TWINS(uninitialized_fill, ALL(x), 3);
  CHECK_TWINS(uninitialized_fill_n, AT(out), v.x.size(), 3);
  CHECK_TWINS(for_each, ALL(x), increment{});
  CHECK_TWINS(for_each_n, AT(x), v.x.size() / 2, increment{});
  CHECK_TWINS(generate, ALL(x), seven{});
  CHECK_TWINS(generate_n, AT(out), v.x.size(), seven{});
  CHECK_TWINS(sequence, ALL(x));
  CHECK_TWINS(sequence, ALL(x), 5, -3);
  CHECK_TWINS(tabulate, ALL(x), twice{});
  CHECK_TWINS(swap_ranges, ALL(x), AT(places));
  CHECK_TWINS(reverse, ALL(places));
  CHECK_TWINS(reverse_copy, ALL(places), AT(out));
}

BOOST_AUTO_TEST_CASE(transforming_and_replacing) {
  CHECK_TWINS(transform, ALL(x), AT(out), twice{});
  CHECK_TWINS(transform, ALL(x), AT(y), AT(out), minus{});
  CHECK_TWINS(transform_if, ALL(x), AT(out), twice{}, odd{});
  CHECK_TWINS(transform_if, ALL(x), AT(y), AT(x), twice{}, odd{});
  CHECK_TWINS(transform_if, ALL(x), AT(y), AT(places), AT(out), minus{}, odd{});
  CHECK_TWINS(adjacent_difference, ALL(x), AT(x));
  CHECK_TWINS(replace, ALL(x), 3, 50);
  CHECK_TWINS(replace_if, ALL(x), test::is_odd{}, 50);
  CHECK_TWINS(replace_if, ALL(x), AT(places), test::is_odd{}, 50);
  CHECK_TWINS(replace_copy, ALL(x), AT(out), 3, 50);
  CHECK_TWINS(replace_copy_if, ALL(x), AT(out), test::is_odd{}, 50);
  CHECK_TWINS(replace_copy_if, ALL(x), AT(places), AT(out), test::is_odd{}, 50);
  CHECK_TWINS(gather, ALL(places), AT(x), AT(out));
  CHECK_TWINS(gather_if, ALL(places), AT(y), AT(x), AT(out));
  CHECK_TWINS(scatter, ALL(x), AT(places), AT(out));
  CHECK_TWINS(scatter_if, ALL(x), AT(places), AT(y), AT(out), odd{});
}

BOOST_AUTO_TEST_CASE(reducing_and_searching) {
  CHECK_TWINS(reduce, ALL(x), -50, maximum{});
  CHECK_TWINS(transform_reduce, ALL(x), twice{}, -50, maximum{});
  CHECK_TWINS(inner_product, ALL(x), AT(y), 3);
  CHECK_TWINS(count, ALL(x), 3);
  CHECK_TWINS(count_if, ALL(x), odd{});
  CHECK_TWINS(min_element, ALL(y));
  CHECK_TWINS(max_element, ALL(y), by_magnitude{});
  CHECK_TWINS(minmax_element, ALL(y));
  CHECK_TWINS(find, ALL(sorted), 8);
  CHECK_TWINS(find, ALL(sorted), 99);
  CHECK_TWINS(find_if, ALL(x), odd{});
  CHECK_TWINS(find_if_not, ALL(sorted), odd{});
  CHECK_TWINS(all_of, ALL(out), odd{});
  CHECK_TWINS(any_of, ALL(x), odd{});
  CHECK_TWINS(none_of, ALL(x), odd{});
  CHECK_TWINS(equal, ALL(x), AT(y));
  CHECK_TWINS(mismatch, ALL(x), AT(y));
  CHECK_TWINS(is_sorted, ALL(sorted));
  CHECK_TWINS(is_sorted_until, ALL(x));
  CHECK_TWINS(is_partitioned, ALL(x), odd{});
  CHECK_TWINS(is_partitioned, ALL(out), odd{});
  CHECK_TWINS(partition_point, ALL(out), odd{});
  CHECK_TWINS(lower_bound, ALL(sorted), ALL(y), AT(out));
  CHECK_TWINS(upper_bound, ALL(sorted), ALL(y), AT(out));
  CHECK_TWINS(binary_search, ALL(sorted_too), ALL(y), AT(out));
  CHECK_TWINS(lower_bound, ALL(sorted), 3);
  CHECK_TWINS(equal_range, ALL(sorted), 3);
}

BOOST_AUTO_TEST_CASE(scanning) {
  CHECK_TWINS(inclusive_scan, ALL(x), AT(out), 4, maximum{});
  CHECK_TWINS(exclusive_scan, ALL(x), AT(x), 4);
  CHECK_TWINS(transform_inclusive_scan, ALL(x), AT(out), twice{}, maximum{});
  CHECK_TWINS(transform_exclusive_scan, ALL(x), AT(out), twice{}, 4, maximum{});
  CHECK_TWINS(inclusive_scan_by_key, ALL(x), AT(y), AT(x));
  CHECK_TWINS(exclusive_scan_by_key, ALL(x), AT(y), AT(y), 4, same_half{}, maximum{});
  CHECK_TWINS(reduce_by_key, ALL(x), AT(y), AT(out), AT(out_too), same_half{});
}

BOOST_AUTO_TEST_CASE(selecting) {
  CHECK_TWINS(copy_if, ALL(x), AT(out), odd{});
  CHECK_TWINS(copy_if, ALL(places), AT(x), AT(out), odd{});
  CHECK_TWINS(remove_copy, ALL(x), AT(out), 3);
  CHECK_TWINS(remove_copy_if, ALL(x), AT(out), odd{});
  CHECK_TWINS(remove_copy_if, ALL(places), AT(x), AT(out), odd{});
  CHECK_TWINS(unique_copy, ALL(x), AT(out), same_half{});
  CHECK_TWINS(unique_count, ALL(x));
  CHECK_TWINS(unique_by_key_copy, ALL(x), AT(y), AT(out), AT(out_too));
  CHECK_TWINS(stable_partition, ALL(y), odd{});
  CHECK_TWINS(stable_partition, ALL(places), AT(x), odd{});
  CHECK_TWINS(stable_partition_copy, ALL(y), AT(out), AT(out_too), odd{});
  CHECK_TWINS(partition_copy, ALL(y), AT(out), AT(out_too), odd{});

  // These leave what is past their result unspecified, so they are given nothing to drop but the last elements.
  CHECK_TWINS(remove, ALL(sorted), 9);
  CHECK_TWINS(remove_if, ALL(out), odd{});
  CHECK_TWINS(remove_if, ALL(x), AT(out), odd{});
  CHECK_TWINS(unique, ALL(out), same_half{});
  CHECK_TWINS(unique_by_key, ALL(out), AT(out_too));
  CHECK_TWINS(partition, ALL(out), odd{});
}

BOOST_AUTO_TEST_CASE(sorting_and_merging) {
  CHECK_TWINS(sort, ALL(places));
  CHECK_TWINS(sort_by_key, ALL(places), AT(x));
  CHECK_TWINS(stable_sort, ALL(places));
  CHECK_TWINS(stable_sort_by_key, ALL(places), AT(x));
  CHECK_TWINS(merge, ALL(sorted), ALL(sorted_too), AT(out));
  CHECK_TWINS(set_union, ALL(sorted), ALL(sorted_too), AT(out));
  CHECK_TWINS(set_difference_by_key, ALL(sorted), ALL(sorted_too), AT(x), AT(out_too) + v.x.size(), AT(out),
              AT(out_too));
#if !SLUICE_COMPILES_FOR_GPU // These reach Thrust as those above do, and nvcc takes long over each.
  CHECK_TWINS(set_intersection, ALL(sorted), ALL(sorted_too), AT(out));
  CHECK_TWINS(set_difference, ALL(sorted), ALL(sorted_too), AT(out));
  CHECK_TWINS(set_symmetric_difference, ALL(sorted), ALL(sorted_too), AT(out));
  CHECK_TWINS(merge_by_key, ALL(sorted), ALL(sorted), AT(x), AT(y), AT(out), AT(out_too));
  CHECK_TWINS(set_union_by_key, ALL(sorted), ALL(sorted), AT(x), AT(y), AT(out), AT(out_too));
  CHECK_TWINS(set_intersection_by_key, ALL(sorted), ALL(sorted_too), AT(x), AT(out), AT(out_too));
  CHECK_TWINS(set_symmetric_difference_by_key, ALL(sorted), ALL(sorted), AT(x), AT(y), AT(out), AT(out_too));
  CHECK_TWINS(shuffle_copy, ALL(places), AT(out), thrust::default_random_engine(5));
#endif
  CHECK_TWINS(shuffle, ALL(places), thrust::default_random_engine(5));
}

BOOST_AUTO_TEST_CASE(thrusts_policies_say_where_pointers_are) {
  sl::device_vector<int> x{1, 2, 3};
  BOOST_TEST(sl::count_if(thrust::device, x.data(), x.data() + 3, odd{}) == 2);
  const auto over_pointers = thrust::make_transform_iterator(x.data(), twice{});
  BOOST_TEST(sl::reduce(thrust::device, over_pointers, over_pointers + 3) == 12);
  BOOST_TEST(sl::reduce(sl::on(nullptr), over_pointers, over_pointers + 3) == 12);
  sl::device_vector<int*> pointers(2);
  sl::fill(pointers.begin(), pointers.end(), x.data());
  BOOST_TEST(pointers[1].get() == x.data());
  int host[] = {3, 1, 2};
  sl::sort(thrust::host, host, host + 3);
  BOOST_TEST(sl::is_sorted(thrust::seq, host, host + 3));
  sl::fill_n(host, 2, 9);
  BOOST_TEST((sl::copy_n(host, 3, x.begin()) == x.end()));
  BOOST_TEST(test::same(x, {9, 9, 3}));
#if SLUICE_COMPILES_FOR_GPU
  cudaStream_t stream = nullptr;
  BOOST_REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  BOOST_TEST(sl::detail::own_policy(thrust::cuda::par.on(stream)).stream == stream);
  BOOST_TEST(sl::count_if(thrust::cuda::par_nosync.on(stream), x.data(), x.data() + 3, odd{}) == 3);
  BOOST_REQUIRE(cudaStreamDestroy(stream) == cudaSuccess);
#endif
}

BOOST_AUTO_TEST_CASE(fancy_iterators_and_bare_outputs) {
  const thrust::counting_iterator<int> zero(0);
  const auto doubled = thrust::make_transform_iterator(zero, twice{});
  BOOST_TEST((sl::find(doubled, doubled + 9, 6) - doubled) == 3);

  const thrust::device_vector<int> keys(std::vector{1, 1, 2, 1});
  sl::device_vector<int> out(4);
  sl::reduce_by_key(keys.begin(), keys.end(), doubled, thrust::make_discard_iterator(), out.begin());
  BOOST_TEST(test::same(out, {2, 4, 6, 0}));
  sl::inclusive_scan(doubled, doubled + 4, out.begin(), 1, std::plus<>{});
  BOOST_TEST(test::same(out, {1, 3, 7, 13}));
  sl::transform(keys.begin(), keys.end(), indexed_only{out.data()}, twice{});
  BOOST_TEST(test::same(out, {-2, -2, -4, -2}));
  sl::inclusive_scan(keys.begin(), keys.end(), indexed_only{out.data()});
  BOOST_TEST(test::same(out, {-1, -2, -4, -5}));
  BOOST_TEST(sl::copy_if(keys.begin(), keys.end(), indexed_only{out.data()}, odd{}).first == out.data() + 3);
}

BOOST_AUTO_TEST_CASE(elements_with_their_own_copying_are_assigned) {
  tracked five;
  five.value = 5;
  thrust::device_vector<tracked> from(3);
  thrust::device_vector<tracked> to(3);
  sl::fill(from.begin(), from.end(), five);
  sl::copy(from.begin(), from.end(), to.begin());
  sl::copy(from.begin(), from.end(), to.begin());
  BOOST_TEST(sl::count(to.begin(), to.end(), five) == 3);
  BOOST_TEST(sl::count_if(to, [] SLUICE_FN(const tracked& t) { return t.value == 5; }) == 3U);
  sl::device_vector<int> counts(3);
  sl::for_each(sl::views::zip(to, counts), [] SLUICE_FN(tracked & t, int& count) { count = t.assignments; });
  BOOST_TEST(test::same(counts, {2, 2, 2}));
}

BOOST_AUTO_TEST_SUITE_END()
