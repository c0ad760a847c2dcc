// The rows at given indices.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Indices> struct gather_rows_map : position_map {
  static constexpr run runs = run::adjacent;

  Indices indices;

  SLUICE_DEVICE cell operator()(cell at) const { return {static_cast<index_t>(read(indices, at.row)), at.col}; }
  template <class Base> SLUICE_DEVICE static void check([[maybe_unused]] const Base& base, [[maybe_unused]] cell to) {
    SLUICE_CHECK_INDEX(row, to.row, base.extent().rows);
  }

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const {
    touches_out_of_order(base, visit);
    touches_as_indices(indices, [&](region touched) {
      touched.in_order = false;
      visit(touched);
    });
  }
};

struct gather_rows_fn {
  static constexpr step_traits traits{.name = "gather_rows", .kind = step_kind::lazy, .binds_a_range = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (index_range<Args> && ...);

  template <device_range R, index_range Indices> static auto view(R&& range, Indices&& indices) {
    auto rows = as_grid_view(as_sized_view(std::forward<R>(range)));
    auto picked = as_flat_view(std::forward<Indices>(indices));
    const shape extent = checked_shape(traits.name, picked.extent(), rows.extent().cols);
    return remap_view(std::move(rows), gather_rows_map<decltype(picked)>{{}, std::move(picked)}, extent);
  }

  SLUICE_USAGE("m | sl::views::gather_rows(indices), with a device range of integers")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `m | gather_rows(indices)` is the matrix whose row i is row `indices[i]` of `m`. Only SLUICE_CHECKED tests them.
inline constexpr detail::algorithm<detail::gather_rows_fn> gather_rows{};

} // namespace SLUICE_NAMESPACE::views
