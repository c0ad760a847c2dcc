// The kinds of range that sluice tells apart.
#pragma once

#include <sluice/core/config.hpp>

#include <concepts>
#include <ranges>
#include <type_traits>

namespace SLUICE_NAMESPACE {
namespace detail {

template <class R>
concept own_range = requires { typename std::remove_cvref_t<R>::is_device_range; };

/// Thrust's device containers, known by the wrapped pointer that `data()` returns.
template <class R>
concept thrust_container = requires(R& range) {
  requires std::is_pointer_v<decltype(range.data().get())>;
  range.size();
};

/// An `mdspan` over a plain pointer, in a strided layout. Known by its members, so that no header is needed.
template <class R>
concept strided_mdspan = requires(const std::remove_cvref_t<R>& range) {
  typename std::remove_cvref_t<R>::extents_type;
  requires std::is_pointer_v<std::remove_cvref_t<decltype(range.data_handle())>>;
  requires std::is_lvalue_reference_v<typename std::remove_cvref_t<R>::reference>;
  requires std::remove_cvref_t<R>::is_always_strided();
};

template <class V>
concept lazy_view = requires { std::remove_cvref_t<V>::traits.pack_size; };

/// A `bit_mask` or a `bit_span`.
template <class R>
concept bit_range = requires { typename std::remove_cvref_t<R>::is_bit_range; };

/// Values that kernels can hold in registers and move as bytes.
template <class T>
concept plain_value = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

} // namespace detail

/// Elements that live on the device or are computed there: a container, a span, an `mdspan` or a lazy view.
template <class R>
concept device_range = detail::own_range<R> || detail::thrust_container<R> || detail::strided_mdspan<R>;

/// Any other range. Only `copy` and the containers' constructors take one.
template <class R>
concept host_range = !device_range<R> && std::ranges::input_range<R>;

/// A view that drops elements, and so has no size and no random access.
template <class R>
concept filtered_range = device_range<R> && std::remove_cvref_t<R>::traits.filtered;

/// A device range whose length is known.
template <class R>
concept sized_device_range = device_range<R> && !filtered_range<R>;

/// A device range with rows and columns.
template <class R>
concept matrix_range = sized_device_range<R> && requires(R& range) {
  range.rows();
  range.cols();
};

/// What a container can hold. Its elements are copied and moved as bytes and never destroyed.
template <class T>
concept device_element = std::is_object_v<T> && std::copy_constructible<T> && std::is_trivially_destructible_v<T>;

/// The element type of a device range.
template <device_range R> using element_t = typename std::remove_cvref_t<R>::value_type;

} // namespace SLUICE_NAMESPACE
