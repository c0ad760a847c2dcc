// A sequence as rows and columns.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

struct row_major_map : order_keeping_map {
  index_t cols;

  SLUICE_DEVICE index_t operator()(cell at) const { return (at.row * cols) + at.col; }
  template <class Base> static bool rows_adjoin(const Base& /*base*/) { return true; }
};

/// The first elements of a flat view, which has enough of them, in the shape `extent`.
template <lazy_view V> auto reshape(V view, shape extent) {
  return remap_view<V, row_major_map, shape>(std::move(view), {{}, extent.cols}, extent);
}

template <class T> auto reshape(memory_view<span<T>> view, shape extent) {
  return memory_view(pitched_view<T>(view.memory().data(), static_cast<std::size_t>(extent.rows),
                                     static_cast<std::size_t>(extent.cols)));
}

/// `view` with positions of the same kind as those of `extent`, which holds no more elements.
template <lazy_view V, class Extent> auto addressed_like(V view, Extent extent) {
  if constexpr (std::same_as<Extent, index_t>) {
    return flat(std::move(view));
  } else if constexpr (grid_view<V>) {
    return view;
  } else {
    return reshape(std::move(view), extent);
  }
}

struct as_matrix_fn {
  static constexpr step_traits traits{.name = "as_matrix", .kind = step_kind::lazy};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 2 && counts<Args...>;

  template <device_range R> static auto view(R&& range, std::integral auto rows, std::integral auto cols) {
    auto elements = as_flat_view(std::forward<R>(range));
    const shape extent = checked_shape(traits.name, rows, cols);
    if (count_of(extent) != elements.extent()) {
      bad_shape(traits.name, elements.extent(), " elements do not make a matrix of ", extent);
    }
    return reshape(std::move(elements), extent);
  }

  SLUICE_USAGE("x | sl::views::as_matrix(rows, cols)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | as_matrix(rows, cols)` lays out exactly `rows * cols` elements row by row.
inline constexpr detail::algorithm<detail::as_matrix_fn> as_matrix{};

} // namespace SLUICE_NAMESPACE::views
