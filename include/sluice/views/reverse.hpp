// The elements from last to first.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

struct reverse_map : position_map {
  static constexpr run runs = run::reversed;

  index_t last;

  SLUICE_DEVICE index_t operator()(index_t i) const { return last - i; }
  SLUICE_DEVICE cell operator()(cell at) const { return {at.row, last - at.col}; }
};

struct reverse_fn {
  static constexpr step_traits traits{.name = "reverse", .kind = step_kind::lazy, .lifts = lifting::own};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <device_range R> static auto view(R&& range) {
    auto elements = as_flat_view(std::forward<R>(range));
    const index_t length = elements.extent();
    return remap_view(std::move(elements), reverse_map{{}, length - 1}, length);
  }

  template <grid_view V> static auto view_rows(V rows) {
    const shape extent = rows.extent();
    return remap_view(as_sized_view(std::move(rows)), reverse_map{{}, extent.cols - 1}, extent);
  }

  SLUICE_USAGE("x | sl::views::reverse")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | reverse` yields the elements from last to first.
inline constexpr detail::algorithm<detail::reverse_fn> reverse{};

} // namespace SLUICE_NAMESPACE::views
