// A range without its first elements.
#pragma once

#include <sluice/detail/views/all.hpp>

namespace SLUICE_NAMESPACE::detail {

struct drop_fn : view_definition {
  static constexpr const char* name = "drop";
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <device_range R> static auto view(R&& range, std::integral auto n) {
    auto elements = as_flat_view(std::forward<R>(range));
    const index_t length = elements.extent();
    const index_t dropped = at_most(name, n, length);
    return slice(std::move(elements), dropped, length - dropped);
  }

  template <grid_view V> static auto view_rows(V rows, std::integral auto n) {
    const index_t dropped = at_most(name, n, rows.extent().cols);
    return slice_rows(as_sized_view(rows), dropped, rows.extent().cols - dropped);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write x | sl::views::drop(count)");
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | drop(n)` yields all but the first n elements, or none if there are fewer.
inline constexpr detail::algorithm<detail::drop_fn> drop{};

} // namespace SLUICE_NAMESPACE::views
