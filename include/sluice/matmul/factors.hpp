// The two sides of a matrix product, and whether their shapes fit.
#pragma once

#include <sluice/matmul/product.hpp>
#include <sluice/views/transpose.hpp>

namespace SLUICE_NAMESPACE::detail {

template <factor_side Side, lazy_view V> auto as_factor(V view) {
  if constexpr (grid_view<V>) {
    return view;
  } else if constexpr (Side == factor_side::right) {
    return transposed(as_factor<factor_side::left>(std::move(view)));
  } else {
    const shape row{1, view.extent()};
    return reshape(std::move(view), row);
  }
}

/// One matrix's part of a side of a batch, which is `stacked` long.
inline index_t part_of_batch(const char* who, shape all, index_t stacked, index_t batches) {
  if (batches == 0 ? stacked != 0 : stacked % batches != 0) {
    bad_shape(who, "a matrix of ", all, " does not divide into a batch of ", batches);
  }
  return batches == 0 ? 0 : stacked / batches;
}

/// The shape of one matrix of a batch.
template <grid_view V> shape shape_in_batch(const char* who, const V& view, index_t batches) {
  const shape all = view.extent();
  const index_t each = part_of_batch(who, all, V::traits.column_major ? all.cols : all.rows, batches);
  return V::traits.column_major ? shape{all.rows, each} : shape{each, all.cols};
}

/// The shape of the whole result. Throws `shape_error` unless `a` and `b` can be multiplied.
template <class A, class B> shape product_shape(const char* who, const A& a, const B& b, index_t batches) {
  const shape left = shape_in_batch(who, a, batches);
  const shape right = shape_in_batch(who, b, batches);
  if (left.cols != right.rows && batches != 0) {
    bad_shape(who, "cannot multiply ", left, " by ", right, ": the first has ", left.cols, " columns, the second ",
              right.rows, " rows");
  }
  return checked_shape(who, batches * left.rows, right.cols);
}

} // namespace SLUICE_NAMESPACE::detail
