// An `mdspan` of rank 3 as a sequence that remembers its axes, for the few definitions that look at them.
#pragma once

#include <sluice/detail/views/mdspan.hpp>

#include <array>

namespace SLUICE_NAMESPACE::detail {

template <class T> struct volume_map : identity_map {
  T* data;
  std::array<index_t, 3> lengths;
  std::array<index_t, 3> strides;
};

template <class V> inline constexpr bool is_volume_view = false;
template <class Base, class T> inline constexpr bool is_volume_view<remap_view<Base, volume_map<T>, index_t>> = true;

template <class V>
concept volume = is_volume_view<std::remove_cvref_t<V>>;

template <strided_mdspan M> auto volume_of(const M& from) {
  const auto each = [](auto of_axis) {
    return std::array{static_cast<index_t>(of_axis(0)), static_cast<index_t>(of_axis(1)),
                      static_cast<index_t>(of_axis(2))};
  };
  const auto elements = view_of_mdspan(from);
  const volume_map<typename M::element_type> axes{{},
                                                  from.data_handle(),
                                                  each([&](int axis) { return from.extent(axis); }),
                                                  each([&](int axis) { return from.stride(axis); })};
  return remap_view(elements, axes, elements.extent());
}

/// The view that it would be to any other definition.
template <class R> decltype(auto) without_axes(R& range) {
  if constexpr (volume<R>) {
    return range.base();
  } else {
    return range;
  }
}

} // namespace SLUICE_NAMESPACE::detail
