// Consecutive integers.
#pragma once

#include <sluice/detail/dispatch.hpp>
#include <sluice/detail/views/generate.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> struct counting_from {
  using value_type = T;
  T first;

  // In unsigned arithmetic, where a range that spans most of T cannot overflow.
  SLUICE_DEVICE T operator()(index_t i) const {
    return static_cast<T>(static_cast<std::uint64_t>(first) + static_cast<std::uint64_t>(i));
  }
};

struct iota_fn {
  template <std::integral Count> [[nodiscard]] auto operator()(Count n) const {
    return generate_view(counting_from<index_t>{0}, checked_length("iota", n));
  }

  template <std::integral A, std::integral B> [[nodiscard]] auto operator()(A first, B last) const {
    // A negative start must not wrap round because the end is a std::size_t.
    using T = std::conditional_t<std::is_signed_v<A> == std::is_signed_v<B>, std::common_type_t<A, B>, index_t>;
    if (static_cast<T>(last) < static_cast<T>(first)) {
      bad_shape("iota", "the end, ", last, ", is before the start, ", first);
    }
    const auto count =
        static_cast<std::uint64_t>(static_cast<T>(last)) - static_cast<std::uint64_t>(static_cast<T>(first));
    return generate_view(counting_from<T>{static_cast<T>(first)}, checked_length("iota", count));
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `iota(n)` yields the `index_t`s 0 to n - 1. `iota(a, b)` yields a to b - 1, in their common type.
inline constexpr detail::iota_fn iota{};

} // namespace SLUICE_NAMESPACE::views
