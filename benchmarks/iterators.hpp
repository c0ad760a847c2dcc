// Thrust's algorithms beside their twins in sluice, through Thrust's iterators. It takes three files, because
// they are slow to compile.
#pragma once

#include "twins.hpp"

#include <thrust/count.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/transform_reduce.h>

namespace bench {

struct larger {
  SLUICE_FN int operator()(int a, int b) const { return a > b ? a : b; }
};
struct row_of {
  int cols;
  SLUICE_FN int operator()(int i) const { return i / cols; }
};
struct nearby {
  SLUICE_FN int operator()(int i) const { return i ^ 5; }
};

#define ROW(label, name, ...) v.ratios_on_kernels.push_back(TWINS(x, ", " + std::string(label), name, __VA_ARGS__))

template <class It> void reading(operands& v, const char* kind, It in) {
  const int* sorted = v.sorted.data();
  int* out = v.out.data();
  ROW(kind, copy, in, in + half, out);
  ROW(kind, reduce, in, in + half, 0, maximum{});
  ROW(std::string(kind) + ", own operator", reduce, in, in + half, 0, larger{});
  ROW(kind, max_element, in, in + half);
  ROW(kind, copy_if, in, in + half, out, odd{});
  ROW(kind, unique_copy, in, in + half, out);
  ROW(kind, adjacent_difference, in, in + half, out);
  ROW(kind, inclusive_scan, in, in + half, out, maximum{});
  ROW(kind, inclusive_scan_by_key, sorted, sorted + half, in, out, cuda::std::equal_to<>{}, maximum{});
  ROW(kind, reduce_by_key, sorted, sorted + half, in, out, out + half, cuda::std::equal_to<>{}, maximum{});
}

} // namespace bench
