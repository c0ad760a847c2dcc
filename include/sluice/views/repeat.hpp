// One value, many times.
#pragma once

#include <sluice/detail/views/all.hpp>
#include <sluice/detail/views/generate.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> struct constant {
  using value_type = T;
  static constexpr bool ignores_position = true;
  T value;

  template <class At> SLUICE_DEVICE T operator()(At /*at*/) const { return value; }
};

template <class T, class Extent> auto everywhere(const T& value, Extent extent) {
  return generate_view(constant<T>{value}, extent);
}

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
