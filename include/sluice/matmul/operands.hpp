// Turns the views that a user multiplies into stored operands.
#pragma once

#include <sluice/detail/views/overlap.hpp>
#include <sluice/matmul/factors.hpp>
#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether this file can compile kernels or Thrust. A plain C++ file in the CUDA build cannot.
#if SLUICE_COMPILES_FOR_GPU || defined(SLUICE_HOST)
#define SLUICE_COMPILES_ALGORITHMS 1
#else
#define SLUICE_COMPILES_ALGORITHMS 0
#endif

template <class Why> void require_back_ends() {
  static_assert(SLUICE_COMPILES_ALGORITHMS || never<Why>,
                "sluice: a plain C++ file can multiply stored or transposed matrices of one built-in type, with scale, "
                "precision and batch; for anything else, compile it with nvcc");
}

// The memory under a view that is nothing but memory.
template <class Memory> auto memory_of(const memory_view<Memory>& view) { return view.memory(); }
template <class Memory, class Extent> auto memory_of(const remap_view<memory_view<Memory>, owning_map, Extent>& view) {
  return view.base().memory();
}

template <class V>
concept stored_view = requires(const V& view) { memory_of(view); };

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// One side of a product, with its memory if that is a temporary.
template <class V> struct held_factor {
  V view;
  buffer<typename V::value_type> storage;
};

template <class V> bool is_layout_left(const V& /*view*/) { return false; }
template <class T> bool is_layout_left(const transposed_view<memory_view<pitched_view<T>>>& view) {
  return view.map().is_layout_left;
}

/// The kernels take a column-major batch side by side. This makes one of those whose matrices lie one below the other.
template <class V> held_factor<V> unstacked(const call& /*running*/, const V& view, index_t /*batches*/) {
  return {view, {}};
}
template <class T>
auto unstacked(const call& running, const transposed_view<memory_view<pitched_view<T>>>& view, index_t batches) {
  using V = std::remove_cvref_t<decltype(view)>;
  if (!is_layout_left(view)) {
    return held_factor<V>{view, {}};
  }
  const pitched_view<T> from = view.base().memory();
  const auto length =
      static_cast<std::size_t>(part_of_batch(running.name(), view.extent(), view.extent().rows, batches));
  auto storage = buffer<std::remove_const_t<T>>::scratch(running, static_cast<index_t>(from.size()));
  const pitched_view to(storage.data(), static_cast<std::size_t>(batches) * from.rows(), length);
  for (std::size_t matrix = 0; matrix < static_cast<std::size_t>(batches); ++matrix) {
    copy_rows<std::remove_const_t<T>>(running, from.block(0, matrix * length, from.rows(), length),
                                      to.block(matrix * from.rows(), 0, from.rows(), length));
  }
  return held_factor<V>{transposed(memory_view(pitched_view<T>(to))), std::move(storage)};
}

/// The two sides as matrices. A `layout_left` batch may lie either way, and the depths say which.
template <class A, class B> auto factors_of(const call& running, A& a, B& b, index_t batches) {
  auto left = as_factor<factor_side::left>(as_view(a));
  auto right = as_factor<factor_side::right>(as_view(b));
  const bool side_by_side = left.extent().cols * (decltype(left)::traits.column_major ? 1 : batches) ==
                            right.extent().rows * (decltype(right)::traits.column_major ? batches : 1);
  if (batches <= 1 || side_by_side) {
    return std::pair(held_factor<decltype(left)>{left, {}}, held_factor<decltype(right)>{right, {}});
  }
  return std::pair(unstacked(running, left, batches), unstacked(running, right, batches));
}

/// The rows of a view in memory. A lazy view is evaluated, and memory that `written` overlaps is copied.
template <class Call, grid_view V> auto rows_in_memory(const Call& running, const V& view, const regions& written) {
  using T = typename V::value_type;
  struct result {
    pitched_view<const T> rows;
    buffer<T> storage;
  };
  if constexpr (stored_view<V>) {
    if (overlap_of(view, written) == overlap::none) {
      return result{memory_of(view), {}};
    }
  }
  const index_t stride = round_up(view.extent().cols, pack_size_of<T>);
  auto storage = buffer<T>::scratch(running, view.extent().rows * stride);
  pitched_view<T> rows(storage.data(), view.rows(), view.cols(), pitch{static_cast<std::size_t>(stride) * sizeof(T)});
  if constexpr (stored_view<V>) {
    copy_rows<T>(running, memory_of(view), rows);
  } else {
    require_back_ends<V>();
    store(running, view, rows);
  }
  return result{rows, std::move(storage)};
}

template <factor_side Side, class Call, grid_view V>
held_operand<typename V::value_type> hold_operand(const Call& running, const V& view, index_t batches,
                                                  const regions& written) {
  constexpr bool turned = V::traits.column_major;
  auto [rows, storage] = [&] {
    if constexpr (turned) {
      return rows_in_memory(running, transposed(view), written);
    } else {
      return rows_in_memory(running, view, written);
    }
  }();
  const shape each = shape_in_batch(running.name(), view, batches);
  const layout order = (Side == factor_side::left) != turned ? layout::along_depth : layout::across_lines;
  return {{rows.data(), static_cast<index_t>(rows.pitch()), Side == factor_side::left ? each.rows : each.cols,
           Side == factor_side::left ? each.cols : each.rows, order},
          std::move(storage)};
}

/// Calls `use(product)` with two views as stored operands that lie clear of `written`.
template <class Call, class A, class B, class Use>
auto with_product(const Call& running, const A& a, const B& b, index_t batches, const regions& written, Use use) {
  const auto left = hold_operand<factor_side::left>(running, a, batches, written);
  const auto right = hold_operand<factor_side::right>(running, b, batches, written);
  return use(product<typename A::value_type, typename B::value_type>{left, right, batches});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
