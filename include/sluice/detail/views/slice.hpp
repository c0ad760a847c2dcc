// A run of adjacent elements of a view: what `take` and `drop` return.
#pragma once

#include <sluice/detail/views/flatten.hpp>
#include <sluice/detail/views/memory.hpp>
#include <sluice/detail/views/remap.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Skips elements of a flat view, or columns of a two-dimensional one.
struct skip_map : position_map {
  static constexpr run runs = run::adjacent;

  index_t skipped;
  index_t kept;

  template <class At> SLUICE_DEVICE At operator()(At at) const { return at + skipped; }

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const {
    base.touches([&](region touched) {
      if (!grid_view<Base> && touched.is_linear()) {
        touched.start += skipped * touched.element_bytes;
        touched.pitch = touched.row_bytes = kept * touched.element_bytes;
      } else if (grid_view<Base> || skipped > 0) {
        touched.in_order = false;
      }
      visit(touched);
    });
  }
};

/// Elements `first` to `first + count` of a flat view, which has that many.
template <lazy_view V> auto slice(V view, index_t first, index_t count) {
  return remap_view<V, skip_map, index_t>(std::move(view), {{}, first, count}, count);
}

template <class T> auto slice(memory_view<span<T>> view, index_t first, index_t count) {
  return memory_view(view.memory().subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count)));
}

/// The same columns of every row.
template <grid_view V> auto slice_rows(V view, index_t first, index_t count) {
  const shape extent{view.extent().rows, count};
  return remap_view<V, skip_map, shape>(std::move(view), {{}, first, count}, extent);
}

} // namespace SLUICE_NAMESPACE::detail
