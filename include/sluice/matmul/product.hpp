// A product as the back ends see it: two stored operands, and a fold of its rows. output.hpp has its destinations.
#pragma once

#include <sluice/matmul/algebra.hpp>
#include <sluice/memory/buffer.hpp>
#include <sluice/memory/pitched_view.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Which way memory runs in an operand. A "line" is a row of A or a column of B, and its length is the "depth".
enum class layout : std::uint8_t {
  along_depth,  ///< A as stored, or a transposed B.
  across_lines, ///< B as stored, or a transposed A.
  either        ///< For a kernel to say that it reads both.
};

/// A vector is a row on the left of a product, and a column on the right.
enum class factor_side : std::uint8_t { left, right };

template <class T> struct operand {
  const T* data;
  index_t pitch;
  index_t lines;
  index_t depth;
  layout order;
  index_t matrix_pitch = stored().rows * pitch; ///< From one matrix of a batch to the next. With 0, they all share one.

  [[nodiscard]] bool is_shared() const { return matrix_pitch == 0; }
  [[nodiscard]] index_t matrices(index_t batches) const { return is_shared() ? 1 : batches; }

  /// Whether every stored row starts on so many bytes.
  [[nodiscard]] bool is_aligned(index_t bytes = 16) const {
    return (reinterpret_cast<std::uintptr_t>(data) | pitch | matrix_pitch) % bytes == 0;
  }

  [[nodiscard]] SLUICE_FN bool along_depth() const { return order == layout::along_depth; }

  /// One matrix as it lies in memory.
  [[nodiscard]] SLUICE_FN shape stored() const { return along_depth() ? shape{lines, depth} : shape{depth, lines}; }

  [[nodiscard]] SLUICE_FN const T* address(index_t matrix, index_t line, index_t k) const {
    const cell at = along_depth() ? cell{line, k} : cell{k, line};
    return advance_bytes(data, (matrix * matrix_pitch) + (at.row * pitch)) + at.col;
  }
};

/// An operand, with its memory if that is a temporary.
template <class T> struct held_operand : operand<T> {
  buffer<T> storage;
};

template <class A, class B = A> struct product {
  operand<A> a;
  operand<B> b;
  index_t batches;

  /// Of one result in the batch.
  [[nodiscard]] SLUICE_FN shape extent() const { return {a.lines, b.lines}; }
  [[nodiscard]] SLUICE_FN index_t depth() const { return a.depth; }
  [[nodiscard]] index_t size() const { return batches * count_of(extent()); }
};

/// What a product feeds instead of being stored: each row of `element(row, col, sum)` is folded by `reducer`.
template <class Element, class Reducer> struct row_fold {
  using state = typename Reducer::state;

  Element element;
  Reducer reducer;

  /// What a row adds to the positions that the reducer is told: 0 if each row counts from its own start.
  index_t row_positions = 0;

  [[nodiscard]] SLUICE_DEVICE index_t position(cell at) const { return (at.row * row_positions) + at.col; }

  template <class Acc> [[nodiscard]] SLUICE_DEVICE state lift(cell at, const Acc& sum) const {
    return reducer.lift(element(at.row, at.col, sum), position(at));
  }
};

/// Each row's states, one for each run of columns, as `[run][row]`.
template <class State> struct folded_runs {
  buffer<State> states;
  index_t runs;
};

} // namespace SLUICE_NAMESPACE::detail
