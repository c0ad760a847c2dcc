// One value, many times.
#pragma once

#include <sluice/detail/dispatch.hpp>
#include <sluice/detail/views/generate.hpp>

namespace SLUICE_NAMESPACE::detail {

struct repeat_fn {
  template <std::copy_constructible T, std::integral Count>
  [[nodiscard]] auto operator()(const T& value, Count n) const {
    return everywhere(plain(value), checked_length("repeat", n));
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `repeat(value, n)` yields `value` n times.
inline constexpr detail::repeat_fn repeat{};

} // namespace SLUICE_NAMESPACE::views
