// A batch whose matrices are the planes of an `mdspan` of rank 3, and a side that they all share.
#pragma once

#include <sluice/detail/views/volume.hpp>
#include <sluice/matmul/operands.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class V> struct shared_factor {
  using value_type = typename V::value_type;
  V view;
};

template <factor_side Side, class R> auto as_batch_factor(R& range) {
  if constexpr (volume<R>) {
    return range;
  } else {
    return shared_factor<decltype(as_factor<Side>(as_view(range)))>{as_factor<Side>(as_view(range))};
  }
}

template <volume V> index_t matrices_in(const V& side) { return side.map().lengths[0]; }
template <class V> index_t matrices_in(const shared_factor<V>& /*side*/) { return 1; }

template <volume V> shape shape_in_batch(const char* /*who*/, const V& side, index_t /*batches*/) {
  return {side.map().lengths[1], side.map().lengths[2]};
}
template <class V> shape shape_in_batch(const char* /*who*/, const shared_factor<V>& side, index_t /*batches*/) {
  return side.view.extent();
}

/// How many products two sides make. One with a single matrix is shared.
template <class A, class B> index_t batch_of(const char* who, const A& a, const B& b) {
  if (matrices_in(a) != matrices_in(b) && matrices_in(a) != 1 && matrices_in(b) != 1) {
    bad_shape(who, "cannot multiply a batch of ", matrices_in(a), " matrices by one of ", matrices_in(b));
  }
  return matrices_in(a) == 1 ? matrices_in(b) : matrices_in(a);
}

/// Whether the elements along axis `fast` are adjacent, in lines that do not overlap.
template <class T> bool lies_in_lines(const volume_map<T>& axes, std::size_t fast) {
  return (axes.strides.at(fast) == 1 || axes.lengths.at(fast) == 1) &&
         axes.strides.at(3 - fast) >= axes.lengths.at(fast) && axes.strides[0] >= 0;
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <factor_side Side, class Call, class V>
auto hold_operand(const Call& running, const shared_factor<V>& side, index_t /*batches*/, const regions& written) {
  auto held = hold_operand<Side>(running, side.view, 1, written);
  held.matrix_pitch = 0;
  return held;
}

/// It is copied only if neither its rows nor its columns are contiguous, or the result overlaps it.
template <factor_side Side, class Call, volume V>
held_operand<element_t<V>> hold_operand(const Call& running, const V& side, index_t /*batches*/,
                                        const regions& written) {
  constexpr index_t size = sizeof(element_t<V>);
  const auto& axes = side.map();
  const auto [count, rows, cols] = axes.lengths;
  const bool by_rows = lies_in_lines(axes, 2);
  held_operand<element_t<V>> held{{axes.data, axes.strides.at(by_rows ? 1 : 2) * size,
                                   Side == factor_side::left ? rows : cols, Side == factor_side::left ? cols : rows,
                                   (Side == factor_side::left) == by_rows ? layout::along_depth : layout::across_lines,
                                   axes.strides[0] * size},
                                  {}};
  if ((!by_rows && !lies_in_lines(axes, 1)) || overlap_of(side, written) != overlap::none) {
    held = hold_operand<Side>(running, reshape(side.base(), {count * rows, cols}), count, written);
  }
  held.matrix_pitch = count == 1 ? 0 : held.matrix_pitch;
  return held;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
