// A range without its first elements.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

struct drop_fn {
  static constexpr step_traits traits{.name = "drop", .kind = step_kind::lazy, .lifts = lifting::own};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <device_range R> static auto view(R&& range, std::integral auto n) {
    auto elements = as_flat_view(std::forward<R>(range));
    const index_t length = elements.extent();
    const index_t dropped = at_most(traits.name, n, length);
    return slice(std::move(elements), dropped, length - dropped);
  }

  template <grid_view V> static auto view_rows(V rows, std::integral auto n) {
    const index_t dropped = at_most(traits.name, n, rows.extent().cols);
    return slice_rows(as_sized_view(rows), dropped, rows.extent().cols - dropped);
  }

  SLUICE_USAGE("x | sl::views::drop(count)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | drop(n)` yields all but the first n elements, or none if there are fewer.
inline constexpr detail::algorithm<detail::drop_fn> drop{};

} // namespace SLUICE_NAMESPACE::views
