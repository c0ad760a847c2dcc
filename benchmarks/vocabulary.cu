// Thrust's algorithms beside their twins in sluice, with the same arguments, on about 1 GiB of int32.
#include "data.hpp"

#include <sluice/compat.hpp>

#include <thrust/count.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

constexpr int n = static_cast<int>(gibibyte / sizeof(int)) - 1002;
constexpr int half = n / 8 * 4;

struct odd {
  SLUICE_FN bool operator()(int v) const { return v % 2 != 0; }
};
struct negative {
  SLUICE_FN bool operator()(int v) const { return v < 0; }
};
struct not_negative {
  SLUICE_FN bool operator()(int v) const { return v >= 0; }
};
struct flip {
  SLUICE_FN int operator()(int v) const { return v ^ 1; }
};
struct flip_in_place {
  SLUICE_FN void operator()(int& v) const { v ^= 1; }
};
struct seven {
  SLUICE_FN int operator()() const { return 7; }
};
struct small {
  SLUICE_FN int operator()(int v) const { return v & 7; }
};
struct scattered {
  SLUICE_FN int operator()(sl::index_t i) const { return static_cast<int>(i * 1'000'003 % half); }
};
struct starts_run {
  SLUICE_FN int operator()(int v) const { return (v & 0xF00) == 0 ? 1 : 0; }
};
struct hash_at {
  const int* data;
  SLUICE_FN std::uint64_t operator()(int i) const {
    return random_at<std::uint64_t>{static_cast<unsigned>(data[i])}(i);
  }
};

/// `x` is random and from 0 to 7, `sorted` has runs of about 16, and `places` is a permutation of half the length.
struct operands {
  sl::device_vector<int> random = random_vector<int>(n);
  sl::device_vector<int> x = random | sl::transform(small{}) | sl::to<sl::device_vector>();
  sl::device_vector<int> sorted = random | sl::transform(starts_run{}) | sl::inclusive_scan(std::plus<>{});
  sl::device_vector<int> places = sl::views::iota(half) | sl::transform(scattered{}) | sl::to<sl::device_vector>();
  sl::device_vector<int> out = sl::device_vector<int>(n);
  std::vector<double> ratios_on_kernels;

  template <class Result> std::int64_t number_for(const Result& result) const {
    if constexpr (std::is_arithmetic_v<Result>) {
      return static_cast<std::int64_t>(result);
    } else if constexpr (std::is_pointer_v<Result>) {
      return reinterpret_cast<std::intptr_t>(result);
    } else {
      return number_for(result.first) ^ (number_for(result.second) / 2);
    }
  }

  /// A call's result, and a hash of all that it may write.
  template <class Call> std::pair<std::int64_t, std::uint64_t> outcome(Call call) const {
    std::int64_t result = 0;
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
    } else {
      result = number_for(call());
    }
    const thrust::counting_iterator<int> zero(0);
    return {result, thrust::transform_reduce(thrust::device, zero, zero + n, hash_at{out.data()}, std::uint64_t{0},
                                             cuda::std::plus<>{})};
  }

  /// `out` starts as a copy of `start`.
  template <class Ours, class Theirs>
  double compare_twins(const std::string& work, const sl::device_vector<int>& start, Ours ours, Theirs theirs) {
    const auto restore = [&] { sl::copy(start, out); };
    const auto check = [&] {
      restore();
      const auto expected = outcome(theirs);
      restore();
      return outcome(ours) == expected;
    };
    return compare({work, ours, {{"Thrust", theirs}}, check, restore});
  }
};

#define TWINS(start, label, name, ...)                                                                                 \
  v.compare_twins(                                                                                                     \
      #name label, v.start, [&] { return sl::name(thrust::device, __VA_ARGS__); },                                     \
      [&] { return thrust::name(thrust::device, __VA_ARGS__); })
#define ON_KERNELS(name, ...) v.ratios_on_kernels.push_back(TWINS(x, "", name, __VA_ARGS__))
#define ON_THRUST(name, ...) TWINS(x, " (by Thrust)", name, __VA_ARGS__)

using maximum = cuda::maximum<>;

const suite vocabulary("vocabulary", [] {
  operands v;
  const int* x = v.x.data();
  const int* sorted = v.sorted.data();
  const int* places = v.places.data();
  int* out = v.out.data();

  ON_KERNELS(adjacent_difference, x, x + n, out);
  ON_KERNELS(all_of, x, x + n, not_negative{});
  ON_KERNELS(any_of, x, x + n, negative{});
  ON_KERNELS(copy, sorted, sorted + n, out);
  ON_KERNELS(copy_if, x, x + n, out, odd{});
  ON_KERNELS(count, x, x + n, 3);
  ON_KERNELS(count_if, x, x + n, odd{});
  ON_KERNELS(equal, x, x + half, out);
  ON_KERNELS(exclusive_scan, x, x + n, out);
  ON_KERNELS(exclusive_scan_by_key, sorted, sorted + half, x, out);
  ON_KERNELS(fill, out, out + n, 3);
  ON_KERNELS(find, x, x + n, 9);
  ON_KERNELS(find_if, x, x + n, negative{});
  ON_KERNELS(for_each, out, out + n, flip_in_place{});
  ON_KERNELS(gather, places, places + half, x, out);
  ON_KERNELS(gather_if, places, places + half, x, sorted, out, odd{});
  ON_KERNELS(generate, out, out + n, seven{});
  ON_KERNELS(inclusive_scan, x, x + n, out);
  ON_KERNELS(inclusive_scan_by_key, sorted, sorted + half, x, out);
  ON_KERNELS(inner_product, x, x + half, x + half, std::int64_t{0});
  ON_KERNELS(is_partitioned, x, x + n, not_negative{});
  ON_KERNELS(is_sorted, sorted, sorted + n);
  ON_KERNELS(lower_bound, sorted, sorted + half, sorted + (half / 2), sorted + (half / 2) + half, out);
  ON_KERNELS(max_element, x, x + n);
  ON_KERNELS(minmax_element, x, x + n);
  ON_KERNELS(mismatch, x, x + half, out);
  ON_KERNELS(reduce, x, x + n, 0, maximum{});
  ON_KERNELS(reduce_by_key, sorted, sorted + half, x, out, out + half);
  ON_KERNELS(remove_copy, x, x + n, out, 3);
  ON_KERNELS(remove_if, out, out + n, odd{});
  ON_KERNELS(replace, out, out + n, 3, 4);
  ON_KERNELS(replace_copy_if, x, x + n, out, odd{}, 4);
  ON_KERNELS(reverse, out, out + n);
  ON_KERNELS(reverse_copy, x, x + n, out);
  ON_KERNELS(scatter, x, x + half, places, out);
  ON_KERNELS(scatter_if, x, x + half, places, x + half, out, odd{});
  ON_KERNELS(sequence, out, out + n);
  ON_KERNELS(stable_partition, out, out + n, odd{});
  ON_KERNELS(swap_ranges, out, out + half, out + half);
  ON_KERNELS(transform, x, x + n, out, flip{});
  ON_KERNELS(transform_if, x, x + n, out, flip{}, odd{});
  ON_KERNELS(transform_inclusive_scan, x, x + n, out, flip{}, maximum{});
  ON_KERNELS(transform_reduce, x, x + n, flip{}, 0, maximum{});
  ON_KERNELS(unique, out, out + n);
  ON_KERNELS(unique_by_key_copy, sorted, sorted + half, x, out, out + half);
  ON_KERNELS(unique_count, x, x + n);
  summarise("on sluice's kernels", v.ratios_on_kernels);

  TWINS(random, " (by CUB)", sort, out, out + n);
  TWINS(random, " (by CUB)", stable_sort_by_key, out, out + half, out + half);
  ON_THRUST(merge, sorted, sorted + half, sorted, sorted + half, out);
  ON_THRUST(partition_copy, x, x + half, out, out + half, odd{});
  ON_THRUST(set_union, sorted, sorted + half, sorted + 99, sorted + half, out);
  ON_THRUST(shuffle, out, out + n, thrust::default_random_engine(1));

  const auto fancy = thrust::make_transform_iterator(x, flip{});
  TWINS(x, ", fancy iterator", reduce, fancy, fancy + n, 0, maximum{});
  TWINS(x, ", fancy iterator", copy_if, fancy, fancy + n, out, odd{});
  TWINS(x, ", fancy iterator", inclusive_scan, fancy, fancy + n, out);
  TWINS(x, " of maxima, fancy iterator", inclusive_scan, fancy, fancy + n, out, maximum{});
});

} // namespace
} // namespace bench
