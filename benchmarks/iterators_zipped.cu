// Zip iterators.
#include "iterators.hpp"

namespace bench {
namespace {

using cuda::std::get;

struct pair_product {
  template <class Pair> SLUICE_FN int operator()(const Pair& pair) const { return get<0>(pair) * get<1>(pair); }
};
struct first_is_odd {
  template <class Tuple> SLUICE_FN bool operator()(const Tuple& members) const { return get<0>(members) % 2 != 0; }
};
struct add_to_last {
  template <class Triple> SLUICE_FN void operator()(Triple members) const {
    get<2>(members) = get<0>(members) + get<1>(members);
  }
};
struct add_pairs {
  using pair = cuda::std::tuple<int, int>;
  SLUICE_FN pair operator()(const pair& a, const pair& b) const {
    return {get<0>(a) + get<0>(b), get<1>(a) + get<1>(b)};
  }
};

const suite iterators_zipped("iterators_zipped", [] {
  operands v;
  const int* x = v.x.data();
  const int* sorted = v.sorted.data();
  int* out = v.out.data();
  const thrust::counting_iterator<int> zero(0);
  const thrust::discard_iterator<> nowhere;
  const auto near = sl::views::iota(0, half) | sl::transform(nearby{}) | sl::to<sl::device_vector>();
  const auto pairs = thrust::make_zip_iterator(x, x + half);
  const auto rows = thrust::make_transform_iterator(zero, row_of{1000});
  const auto pairs_out = thrust::make_zip_iterator(out, out + half);
  const auto triples = thrust::make_zip_iterator(x, sorted, out);

  reading(v, "transform of a zip", thrust::make_transform_iterator(pairs, pair_product{}));
  ROW("zip", copy, pairs, pairs + half, pairs_out);
  ROW("zip", for_each, triples, triples + half, add_to_last{});
  ROW("zip", transform, pairs, pairs + half, out, pair_product{});
  ROW("zip", transform_reduce, pairs, pairs + half, pair_product{}, 0, maximum{});
  ROW("zip, one member read", count_if, triples, triples + half, first_is_odd{});
  ROW("zip", copy_if, pairs, pairs + half, pairs_out, first_is_odd{});
  ROW("zip", remove_if, pairs_out, pairs_out + half, first_is_odd{});
  ROW("zip", stable_partition, pairs_out, pairs_out + half, first_is_odd{});
  ROW("zip", unique, pairs_out, pairs_out + half);
  ROW("zip", inclusive_scan, pairs, pairs + half, pairs_out, add_pairs{});
  ROW("zip of keys", reduce_by_key, thrust::make_zip_iterator(sorted, rows),
      thrust::make_zip_iterator(sorted, rows) + half, x, nowhere, out);
  ROW("zip", gather, near.data(), near.data() + half, pairs, pairs_out);
  const int eighth = half / 4;
  const auto values = thrust::make_zip_iterator(out + eighth, out + half);
  v.ratios_on_kernels.push_back(TWINS(random, ", zip", sort, pairs_out, pairs_out + eighth));
  v.ratios_on_kernels.push_back(TWINS(random, ", zip of values", stable_sort_by_key, out, out + eighth, values));
  summarise("through zipped iterators", v.ratios_on_kernels);
});

} // namespace
} // namespace bench
