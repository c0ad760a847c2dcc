// A vector repeated as every row, or as every column, of a matrix.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

struct same_in_every_row : position_map {
  static constexpr run runs = run::adjacent;
  static constexpr bool writable = false;
  static constexpr const char* name = "broadcast_row";

  static shape extent(index_t length, std::integral auto rows) { return checked_shape(name, rows, length); }
  SLUICE_DEVICE index_t operator()(cell at) const { return at.col; }
};

struct same_in_every_col : position_map {
  static constexpr run runs = run::repeated;
  static constexpr bool writable = false;
  static constexpr const char* name = "broadcast_col";

  static shape extent(index_t length, std::integral auto cols) { return checked_shape(name, length, cols); }
  SLUICE_DEVICE index_t operator()(cell at) const { return at.row; }
};

// Turned over, each is the other.
template <class V> auto transposed(remap_view<V, same_in_every_row, shape> view) {
  return remap_view(view.base(), same_in_every_col{}, turned(view.extent()));
}
template <class V> auto transposed(remap_view<V, same_in_every_col, shape> view) {
  return remap_view(view.base(), same_in_every_row{}, turned(view.extent()));
}

template <class Map> struct broadcast_fn {
  static constexpr step_traits traits{.name = Map::name, .kind = step_kind::lazy};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <device_range R> static auto view(R&& range, std::integral auto copies) {
    auto vector = as_flat_view(std::forward<R>(range));
    const shape extent = Map::extent(vector.extent(), copies);
    return remap_view(std::move(vector), Map{}, extent);
  }

  SLUICE_USAGE("sl::views::broadcast_row(vector, rows) or broadcast_col(vector, cols)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `broadcast_row(vector, rows)` is the matrix whose every row is `vector`.
inline constexpr detail::algorithm<detail::broadcast_fn<detail::same_in_every_row>> broadcast_row{};

/// `broadcast_col(vector, cols)` is the matrix whose every column is `vector`.
inline constexpr detail::algorithm<detail::broadcast_fn<detail::same_in_every_col>> broadcast_col{};

} // namespace SLUICE_NAMESPACE::views
