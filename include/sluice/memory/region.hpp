// The bytes that a range occupies, and whether two such sets meet.
#pragma once

#include <sluice/memory/pitched_view.hpp>

namespace SLUICE_NAMESPACE::detail {

struct region {
  const char* start = nullptr;
  index_t rows = 0;
  index_t row_bytes = 0;
  index_t pitch = 0;
  index_t element_bytes = 0;

  /// Whether element i of the view that reports this region is element i of the region.
  bool in_order = true;

  /// Whether it is only read even when the view is written, as a gather's indices are.
  bool read_only = false;

  region() = default;

  /// Rows with no padding between them count as one.
  template <class T>
  explicit region(pitched_view<T> memory)
      : start(reinterpret_cast<const char*>(memory.data())), rows(static_cast<index_t>(memory.rows())),
        row_bytes(static_cast<index_t>(memory.cols() * sizeof(T))), pitch(static_cast<index_t>(memory.pitch())),
        element_bytes(sizeof(T)) {
    if (rows == 1 || pitch == row_bytes) {
      pitch = row_bytes *= rows;
      rows = 1;
    }
  }

  /// Whether the view's element i is at `start + i * element_bytes`.
  [[nodiscard]] bool is_linear() const { return in_order && rows == 1; }
};

/// False only if the two share no byte. Exact for blocks of one matrix.
bool may_overlap(const region& a, const region& b);

/// Whether each element that is written lies exactly on the element that it is made from.
bool coincide(const region& read, const region& written);

} // namespace SLUICE_NAMESPACE::detail
