// The first elements of a range.
#pragma once

#include <sluice/views/all.hpp>

namespace SLUICE_NAMESPACE::detail {

struct take_fn : view_definition {
  static constexpr const char* name = "take";
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <device_range R> static auto view(R&& range, std::integral auto n) {
    auto elements = as_flat_view(std::forward<R>(range));
    const index_t length = elements.extent();
    const index_t taken = at_most(name, n, length);
    return slice(std::move(elements), 0, taken);
  }

  template <grid_view V> static auto view_rows(V rows, std::integral auto n) {
    const index_t taken = at_most(name, n, rows.extent().cols);
    return slice_rows(as_sized_view(rows), 0, taken);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write x | sl::views::take(count)");
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | take(n)` yields the first n elements, or all if there are fewer.
inline constexpr detail::algorithm<detail::take_fn> take{};

} // namespace SLUICE_NAMESPACE::views
