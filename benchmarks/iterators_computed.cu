// Counting, constant, transform and discard iterators.
#include "iterators.hpp"

namespace bench {
namespace {

const suite iterators_computed("iterators_computed", [] {
  operands v;
  const int* x = v.x.data();
  const int* sorted = v.sorted.data();
  int* out = v.out.data();
  const thrust::counting_iterator<int> zero(0);
  const thrust::discard_iterator<> nowhere;

  reading(v, "counting", zero);
  reading(v, "constant", thrust::constant_iterator<int>(1));
  reading(v, "transform", thrust::make_transform_iterator(x, flip{}));
  const auto rows = thrust::make_transform_iterator(zero, row_of{1000});
  ROW("computed keys", reduce_by_key, rows, rows + half, x, nowhere, out);
  ROW("computed keys", exclusive_scan_by_key, rows, rows + half, x, out);
  ROW("to discard", copy_if, x, x + half, nowhere, odd{});
  ROW("to discard", unique_by_key_copy, sorted, sorted + half, x, nowhere, out);
  summarise("through computed iterators", v.ratios_on_kernels);
});

} // namespace
} // namespace bench
