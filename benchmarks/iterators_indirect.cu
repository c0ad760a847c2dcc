// Permutation and reverse iterators, and output transforms.
#include "iterators.hpp"

namespace bench {
namespace {

template <class O> void writing(operands& v, const char* kind, O to) {
  const int* x = v.x.data();
  const int* sorted = v.sorted.data();
  ROW(kind, transform, x, x + half, to, flip{});
  ROW(kind, copy_if, x, x + half, to, odd{});
  ROW(kind, exclusive_scan, x, x + half, to);
  ROW(kind, inclusive_scan_by_key, sorted, sorted + half, x, to);
  ROW(kind, reduce_by_key, sorted, sorted + half, x, v.out.data() + half, to);
}

const suite iterators_indirect("iterators_indirect", [] {
  operands v;
  const int* x = v.x.data();
  int* out = v.out.data();
  const auto near = sl::views::iota(0, half) | sl::transform(nearby{}) | sl::to<sl::device_vector>();

  reading(v, "permutation", thrust::make_permutation_iterator(x, near.data()));
  reading(v, "reverse", thrust::make_reverse_iterator(x + half));
  writing(v, "to a transform", thrust::make_transform_output_iterator(out, flip{}));
  writing(v, "to a permutation", thrust::make_permutation_iterator(out, near.data()));
  writing(v, "to a reverse", thrust::make_reverse_iterator(out + half));
  summarise("through indirect iterators", v.ratios_on_kernels);
});

} // namespace
} // namespace bench
