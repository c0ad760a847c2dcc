// Positions and extents in one and two dimensions.
#pragma once

#include <sluice/core/error.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A position in two dimensions. Adding to it moves along the row.
struct cell {
  index_t row;
  index_t col;

  SLUICE_FN friend constexpr cell operator+(cell at, index_t step) { return {at.row, at.col + step}; }
};

struct shape {
  index_t rows;
  index_t cols;

  SLUICE_FN friend constexpr bool operator==(shape a, shape b) { return a.rows == b.rows && a.cols == b.cols; }
};

constexpr shape turned(shape extent) { return {extent.cols, extent.rows}; }

inline std::string to_text(shape extent) { return to_text(extent.rows) + " x " + to_text(extent.cols); }

SLUICE_FN constexpr index_t count_of(index_t length) { return length; }
SLUICE_FN constexpr index_t count_of(shape extent) { return extent.rows * extent.cols; }

SLUICE_FN constexpr index_t ceil_div(index_t a, index_t b) { return (a + b - 1) / b; }
SLUICE_FN constexpr index_t round_up(index_t a, index_t step) { return ceil_div(a, step) * step; }

/// A user's count as an index. One that is negative, or was before it wrapped round, is refused.
template <std::integral Count> SLUICE_FN index_t checked_length(const char* who, Count count) {
  const auto length = static_cast<index_t>(count);
  if (length < 0) {
    bad_shape(who, "the count ", count, " is negative or too large");
  }
  return length;
}

template <std::integral Rows, std::integral Cols> SLUICE_FN shape checked_shape(const char* who, Rows rows, Cols cols) {
  const shape extent{checked_length(who, rows), checked_length(who, cols)};
  if (extent.cols != 0 && extent.rows > INT64_MAX / extent.cols) {
    bad_shape(who, extent, " elements are too many to count");
  }
  return extent;
}

/// Refuses `count` items from `first` on where there are only `size`.
SLUICE_FN inline void check_within(const char* who, const char* items, std::size_t first, std::size_t count,
                                   std::size_t size) {
  if (first > size || count > size - first) {
    bad_shape(who, count, " ", items, " from ", first, " on do not lie within ", size);
  }
}

/// Refuses a destination that cannot take a result of extent `source`.
inline void check_fits(const char* who, index_t source, index_t destination) {
  if (destination < source) {
    bad_shape(who, "the destination holds ", destination, " elements, but ", source, " are to be written");
  }
}
inline void check_fits(const char* who, shape source, index_t destination) {
  check_fits(who, count_of(source), destination);
}
inline void check_fits(const char* who, shape source, shape destination) {
  if (source != destination) {
    bad_shape(who, "the destination is ", destination, ", but the result is ", source);
  }
}
inline void check_fits(const char* who, index_t source, shape destination) {
  if (source != count_of(destination)) {
    bad_shape(who, "the destination is ", destination, ", but the result has ", source, " elements");
  }
}

} // namespace SLUICE_NAMESPACE::detail
