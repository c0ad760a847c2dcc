// A product as the back ends see it: two stored operands, and what becomes of each sum.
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

/// The matrices of a batch follow each other with no gap.
template <class T> struct operand {
  const T* data;
  index_t pitch;
  index_t lines;
  index_t depth;
  layout order;

  [[nodiscard]] SLUICE_FN bool along_depth() const { return order == layout::along_depth; }

  /// One matrix as it lies in memory.
  [[nodiscard]] SLUICE_FN shape stored() const { return along_depth() ? shape{lines, depth} : shape{depth, lines}; }

  [[nodiscard]] SLUICE_FN const T* address(index_t matrix, index_t line, index_t k) const {
    const cell at = along_depth() ? cell{line, k} : cell{k, line};
    return advance_bytes(data, ((matrix * stored().rows) + at.row) * pitch) + at.col;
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

/// The destination, with the scale and the epilogue. Either may be `absent`.
template <class C, class Scale, class Epilogue> struct product_output {
  using value_type = C;

  pitched_view<C> c;
  Scale scaling;
  mutable Epilogue f;

  [[nodiscard]] SLUICE_DEVICE bool reads_c() const {
    if constexpr (std::same_as<Scale, absent>) {
      return false;
    } else {
      return scaling.beta != decltype(scaling.beta){};
    }
  }

  /// What to store at `at`. A caller that has asked `reads_c` for a whole tile passes the answer as a constant.
  template <class Acc> [[nodiscard]] SLUICE_DEVICE C finish(cell at, const Acc& sum) const {
    return finish(at, sum, reads_c());
  }
  template <class Acc>
  [[nodiscard]] SLUICE_DEVICE C finish(cell at, const Acc& sum, [[maybe_unused]] bool adds_c) const {
    auto value = times_alpha(sum);
    if constexpr (!std::same_as<Scale, absent>) {
      if (adds_c) {
        value = value + (scaling.beta * convert<decltype(value)>(c(at.row, at.col)));
      }
    }
    if constexpr (std::same_as<Epilogue, absent>) {
      return convert<C>(value);
    } else {
      return convert<C>(f(at.row, at.col, value));
    }
  }

private:
  template <class Acc> [[nodiscard]] SLUICE_DEVICE auto times_alpha(const Acc& sum) const {
    if constexpr (std::same_as<Scale, absent>) {
      return sum;
    } else {
      return scaling.alpha * static_cast<decltype(scaling.alpha)>(sum);
    }
  }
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
