// Each element of a matrix, with its row and column, through a function.
#pragma once

#include <sluice/detail/views/generate.hpp>
#include <sluice/views/transform.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

struct transform_indexed_fn {
  static constexpr step_traits traits{.name = "transform_indexed", .kind = step_kind::lazy};
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <device_range R, std::invocable<const index_t&, const index_t&, const element_t<R>&> F>
  static auto view(R&& range, F f) {
    auto cells = as_grid_view(as_sized_view(std::forward<R>(range)));
    const shape extent = cells.extent();
    auto indexed = zip_views(traits.name, generate_view(row_number{}, extent), generate_view(col_number{}, extent),
                             std::move(cells));
    return transform_view(std::move(indexed), std::move(f));
  }

  SLUICE_USAGE("m | sl::views::transform_indexed(f), with f(row, col, value)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `m | transform_indexed(f)` is the matrix of `f(row, col, value)`.
inline constexpr detail::algorithm<detail::transform_indexed_fn> transform_indexed{};

} // namespace SLUICE_NAMESPACE::views
