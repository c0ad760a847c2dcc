// Thrust's algorithms beside their twins in sluice, on pointers.
#include "twins.hpp"

#include <thrust/count.h>
#include <thrust/inner_product.h>

namespace bench {
namespace {

struct negative {
  SLUICE_FN bool operator()(int v) const { return v < 0; }
};
struct not_negative {
  SLUICE_FN bool operator()(int v) const { return v >= 0; }
};
struct flip_in_place {
  SLUICE_FN void operator()(int& v) const { v ^= 1; }
};
struct seven {
  SLUICE_FN int operator()() const { return 7; }
};

#define ON_KERNELS(name, ...) v.ratios_on_kernels.push_back(TWINS(x, "", name, __VA_ARGS__))
#define ON_THRUST(name, ...) TWINS(x, " (by Thrust)", name, __VA_ARGS__)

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

  TWINS(random, "", sort, out, out + n);
  TWINS(random, "", stable_sort_by_key, out, out + half, out + half);
  ON_THRUST(merge, sorted, sorted + half, sorted, sorted + half, out);
  ON_THRUST(partition_copy, x, x + half, out, out + half, odd{});
  ON_THRUST(set_union, sorted, sorted + half, sorted + 99, sorted + half, out);
  ON_THRUST(shuffle, out, out + n, thrust::default_random_engine(1));
});

} // namespace
} // namespace bench
