// Each element with its index.
#pragma once

#include <sluice/views/iota.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

struct enumerate_fn {
  static constexpr step_traits traits{.name = "enumerate", .kind = step_kind::lazy, .lifts = lifting::own};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <device_range R> static auto view(R&& range) {
    auto elements = as_sized_view(std::forward<R>(range));
    const index_t count = count_of(elements.extent());
    return zip_views(traits.name, iota_fn{}(count), std::move(elements));
  }

  template <grid_view V> static auto view_rows(V rows) {
    const shape extent = rows.extent();
    return zip_views(traits.name, generate_view(col_number{}, extent), as_sized_view(std::move(rows)));
  }

  SLUICE_USAGE("x | sl::views::enumerate")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | enumerate` yields tuples of an `index_t` and the element there.
inline constexpr detail::algorithm<detail::enumerate_fn> enumerate{};

} // namespace SLUICE_NAMESPACE::views
