// Each element with its neighbours.
#pragma once

#include <sluice/detail/views/windows.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Border> inline constexpr bool is_border = std::same_as<Border, border::rule>;
template <class T> inline constexpr bool is_border<border::constant<T>> = true;

/// A border, and perhaps a step.
template <std::size_t Rank, class... Args> inline constexpr bool are_window_options = false;
template <std::size_t Rank, class Border> inline constexpr bool are_window_options<Rank, Border> = is_border<Border>;
template <std::size_t Rank, class Border, std::size_t Axes>
inline constexpr bool are_window_options<Rank, Border, step<Axes>> = is_border<Border> && (Axes == 1 || Axes == Rank);

/// The `extents` of an `mdspan` of rank 3.
template <class E>
concept volume_extents = !device_range<E> && E::rank() == 3;

template <int... Radii> struct windows_fn {
  static constexpr std::size_t rank = sizeof...(Radii);
  static constexpr step_traits traits{
      .name = "windows", .kind = step_kind::lazy, .lifts = lifting::own, .sees_volumes = true};

  template <class First = void, class... Rest>
  static constexpr bool takes = are_window_options<rank, First, Rest...> ||
                                (rank == 3 && volume_extents<First> && are_window_options<rank, Rest...>);
  template <class... Args> static constexpr bool binds = takes<std::remove_cvref_t<Args>...>;

  template <device_range R, class... Options>
    requires are_window_options<rank, Options...>
  static auto view(R&& range, const Options&... options) {
    if constexpr (rank == 1) {
      static_assert(!grid_view<view_t<R>>, "sluice: a matrix needs two radii, as in sl::views::windows<0, 1>(border)");
      auto source = as_flat_view(std::forward<R>(range));
      const auto lengths = last_axes<index_t>(1, source.extent());
      return make<index_t>(std::move(source), lengths, options...);
    } else if constexpr (rank == 2) {
      return view_rows(as_grid_view(as_sized_view(std::forward<R>(range))), options...);
    } else if constexpr (volume<R>) {
      const auto [planes, rows, cols] = range.map().lengths;
      if constexpr (is_memory_view<std::remove_cvref_t<decltype(range.base())>>) {
        return make<index_t>(range.base(), {planes, rows, cols}, options...);
      } else {
        return make<index_t>(range.base().base(), {planes, rows, cols},
                             options...); // Its rows, which saves a division.
      }
    } else {
      static_assert(never<R>, "sluice: three radii need an mdspan of rank 3, or the extents of one, "
                              "as in x | sl::views::windows<1, 1, 1>(u.extents(), border)");
    }
  }

  template <device_range R, volume_extents Extents, class... Options>
    requires(rank == 3 && are_window_options<rank, Options...>)
  static auto view(R&& range, const Extents& extents, const Options&... options) {
    const auto lengths = last_axes<index_t>(1, extents.extent(0), extents.extent(1), extents.extent(2));
    const shape rows =
        checked_shape(traits.name, count_of(checked_shape(traits.name, lengths[0], lengths[1])), lengths[2]);
    auto source = as_flat_view(std::forward<R>(range));
    if (source.extent() != count_of(rows)) {
      bad_shape(traits.name, source.extent(), " elements do not make ", lengths[0], " x ", lengths[1], " x ",
                lengths[2]);
    }
    return make<index_t>(std::move(source), lengths, options...);
  }

  template <grid_view V, class... Options> static auto view_rows(V matrix, const Options&... options) {
    const auto lengths = last_axes<index_t>(1, matrix.extent().rows, matrix.extent().cols);
    return make<shape>(std::move(matrix), lengths, options...);
  }

  SLUICE_USAGE("x | sl::views::windows<radii...>(border) or (border, step), with a border such as sl::border::clamp, "
               "and an sl::step{...} of one distance or one for each radius")

private:
  template <class Extent, class Source, class Border, class... Step>
  static auto make(Source source, triple<index_t> lengths, const Border& outside, const Step&... apart) {
    using T = element_t<Source>;
    using Window = window<T, Radii...>;
    using Stepped = std::bool_constant<sizeof...(Step) == 1>;
    const auto layout = [&](border::rule rule) {
      return window_layout(window_form<Window>{}, lengths, distances(apart...), rule);
    };
    if constexpr (std::same_as<Border, border::rule>) {
      return windows_view<Source, Window, no_constant, Stepped, Extent>(std::move(source), layout(outside), {});
    } else {
      return windows_view<Source, Window, T, Stepped, Extent>(std::move(source), layout(border::clamp),
                                                              static_cast<T>(plain(outside.value)));
    }
  }

  static triple<index_t> distances() { return {1, 1, 1}; }
  template <std::size_t Axes> static triple<index_t> distances(const step<Axes>& apart) {
    triple<index_t> all = distances();
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const index_t distance = apart.along[Axes == 1 ? 0 : axis];
      if (distance <= 0) {
        bad_shape(traits.name, "a step must be at least 1, not ", distance);
      }
      all[static_cast<int>(3 - rank + axis)] = distance;
    }
    return all;
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `m | windows<1, 1>(border)` yields a `window<T, 1, 1>` around each element, and keeps the shape. It takes one radius
/// for a sequence, two for a matrix, and three for an `mdspan` of rank 3, whose `extents()` a lazy input needs before
/// the border. An `sl::step` after the border leaves windows out. Throws `shape_error` for a step of 0.
template <int... Radii>
  requires(sizeof...(Radii) >= 1 && sizeof...(Radii) <= 3 && ((Radii >= 0) && ...))
inline constexpr detail::algorithm<detail::windows_fn<Radii...>> windows{};

} // namespace SLUICE_NAMESPACE::views
