// The elements whose flag is set.
#pragma once

#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/stencil.hpp>

namespace SLUICE_NAMESPACE::detail {

struct select_fn {
  static constexpr step_traits traits{.name = "select", .kind = step_kind::lazy, .binds_a_range = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (index_range<Args> && ...);

  template <device_range R, index_range Flags> static auto view(R&& range, Flags&& flags) {
    return stencilled(traits.name, std::forward<R>(range), std::forward<Flags>(flags), as_is{});
  }

  SLUICE_USAGE("x | sl::views::select(flags), with a bit mask or a device range of bools or integers")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | select(flags)` yields the elements whose flag is true, in order. It is a `filtered_range`.
/// Throws `shape_error` unless there is a flag for each element.
inline constexpr detail::algorithm<detail::select_fn> select{};

} // namespace SLUICE_NAMESPACE::views
