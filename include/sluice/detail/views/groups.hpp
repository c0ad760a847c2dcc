// The groups that are sorted or selected from, each on its own.
//
// They have a `count()`. `groups[g]` gives the place of one, and `at(place.origin, i)` the position of its element i.
// Those of a flat view also provide what detail/merge_path.hpp lists.
#pragma once

#include <sluice/detail/merge_path.hpp>
#include <sluice/detail/views/memory.hpp>
#include <sluice/detail/views/segment_places.hpp>

namespace SLUICE_NAMESPACE::detail {

struct group_place {
  index_t origin;
  index_t length;
};

struct matrix_rows {
  shape extent;

  [[nodiscard]] SLUICE_FN index_t count() const { return extent.rows; }
  [[nodiscard]] index_t common_length() const { return extent.cols; }
  SLUICE_DEVICE group_place operator[](index_t row) const { return {row, extent.cols}; }
  SLUICE_DEVICE static cell at(index_t row, index_t col) { return {row, col}; }
};

struct flat_groups : unsorted_groups {
  SLUICE_DEVICE static index_t at(index_t origin, index_t i) { return origin + i; }
};

/// The rows of a matrix that has been flattened.
struct equal_groups : flat_groups {
  index_t rows;
  divider cols;

  explicit equal_groups(shape extent) : rows(extent.rows), cols(extent.cols) {}

  [[nodiscard]] SLUICE_FN index_t count() const { return rows; }
  [[nodiscard]] index_t common_length() const { return cols.divisor(); }
  SLUICE_DEVICE group_place operator[](index_t row) const { return {row * cols.divisor(), cols.divisor()}; }

  [[nodiscard]] SLUICE_DEVICE interval<> around(index_t i) const {
    const index_t first = i - cols.split(i).col;
    return {first, first + cols.divisor()};
  }
};

/// Segments. An element outside all of them is a group of its own.
struct ragged_groups : flat_groups {
  using offsets_type = segment_offsets<memory_view<span<index_t>>>;
  static constexpr index_t flag_step = 1024;

  offsets_type offsets;
  const index_t* landmarks;
  index_t longest_sorted = 0;
  const bool* unsorted = nullptr; ///< For each `flag_step` elements: whether a longer segment has any of them.

  [[nodiscard]] SLUICE_FN index_t count() const { return offsets.count; }
  static index_t common_length() { return 0; }
  SLUICE_DEVICE group_place operator[](index_t s) const { return {offsets[s], offsets[s + 1] - offsets[s]}; }

  [[nodiscard]] SLUICE_DEVICE bool covers(index_t i) const { return i >= offsets[0] && i < offsets[offsets.count]; }

  /// The segment that holds element i, which is -1 or `count()` if none does.
  [[nodiscard]] SLUICE_DEVICE index_t holding(index_t i) const {
    const index_t* nearest = landmarks + (i / segment_landmarks<offsets_type>::step);
    return offsets.passed(i, nearest[0], nearest[1]) - 1;
  }

  [[nodiscard]] SLUICE_DEVICE interval<> around(index_t i) const {
    const index_t s = holding(i);
    return s >= 0 && s < offsets.count ? interval<>{offsets[s], offsets[s + 1]} : interval<>{i, i + 1};
  }

  [[nodiscard]] SLUICE_DEVICE index_t sorted_length() const { return longest_sorted; }
  [[nodiscard]] SLUICE_DEVICE bool is_sorted(interval<> part) const {
    bool sorted = unsorted != nullptr;
    for (index_t flag = part.first / flag_step; sorted && flag * flag_step < part.last; ++flag) {
      sorted = !unsorted[flag];
    }
    return sorted;
  }
};

} // namespace SLUICE_NAMESPACE::detail
