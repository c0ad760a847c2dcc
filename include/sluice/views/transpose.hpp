// Rows as columns.
#pragma once

#include <sluice/detail/views/gaps.hpp>
#include <sluice/views/filter.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class V>
concept holds_transposed = grid_view<V> && V::traits.column_major;

// Transposing sinks through element-wise views and cancels a transpose below them. So a kernel can read
// a column-major view with wide loads, by reading its transpose.
template <grid_view V> auto transposed(V view) {
  const shape extent = turned(view.extent());
  return transposed_view<V>(std::move(view), {}, extent);
}

template <class V> V transposed(transposed_view<V> view) { return view.base(); } // NOLINT(*-value-param): as the others

template <holds_transposed Base, class F> auto transposed(transform_view<Base, F> view) {
  return transform_view(transposed(view.base()), view.function());
}

template <holds_transposed Base, class Keep> auto transposed(filter_view<Base, Keep> view) {
  return filter_view(transposed(view.base()), view.predicate());
}

template <holds_transposed Base> auto transposed(gaps_view<Base> view) { return gaps_view(transposed(view.base())); }

template <class Each, class... Bases>
  requires(holds_transposed<Bases> || ...)
auto transposed(zip_view<shape, Each, Bases...> view) {
  return view.with_bases([](const Bases&... bases) { return zip_views("transpose", transposed(bases)...); });
}

/// Column-major throughout. A zip of both kinds is column-major whichever way it is turned.
template <class V>
concept is_better_transposed = holds_transposed<V> && !holds_transposed<decltype(transposed(std::declval<V>()))>;

struct transpose_fn {
  static constexpr step_traits traits{.name = "transpose", .kind = step_kind::lazy};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <device_range R> static auto view(R&& range) {
    return transposed(as_grid_view(as_sized_view(std::forward<R>(range))));
  }

  SLUICE_USAGE("sl::views::transpose(matrix)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `transpose(m)` is the matrix whose element (i, j) is `m`'s element (j, i).
inline constexpr detail::algorithm<detail::transpose_fn> transpose{};

} // namespace SLUICE_NAMESPACE::views
