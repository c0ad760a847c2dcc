// The first elements of a range.
#pragma once

#include <sluice/detail/views/counted.hpp>
#include <sluice/memory/device_value.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> inline constexpr bool is_device_count = false;
template <std::integral T> inline constexpr bool is_device_count<device_value<T>> = true;

/// A `device_value` is borrowed or owned as a container is.
template <class Value> auto as_count_view(Value&& count) {
  const memory_view one(std::as_const(count).view());
  if constexpr (std::is_lvalue_reference_v<Value>) {
    return one;
  } else {
    return remap_view(one, owning_map{{}, shared_owner(std::forward<Value>(count))}, one.extent());
  }
}

struct take_fn {
  static constexpr step_traits traits{
      .name = "take", .kind = step_kind::lazy, .lifts = lifting::own, .binds_a_range = true, .holds = true};
  template <class... Args>
  static constexpr bool binds =
      sizeof...(Args) == 1 &&
      ((counts<Args> || index_range<Args> || is_device_count<std::remove_cvref_t<Args>>) && ...);

  template <class Count> static auto hold(Count&& count) {
    if constexpr (counts<Count>) {
      return count;
    } else if constexpr (device_range<Count>) {
      return as_flat_view(std::forward<Count>(count));
    } else {
      return as_count_view(std::forward<Count>(count));
    }
  }

  template <device_range R, class Count>
    requires(!counts<Count> && binds<Count>)
  static auto view(R&& range, Count&& count) {
    auto one = hold(std::forward<Count>(count));
    if (one.extent() != 1) {
      bad_shape(traits.name, "a count on the device is one element, but this is ", one.extent());
    }
    return counted_view(as_flat_view(std::forward<R>(range)), std::move(one));
  }

  template <device_range R> static auto view(R&& range, std::integral auto n) {
    auto elements = as_flat_view(std::forward<R>(range));
    const index_t length = elements.extent();
    const index_t taken = at_most(traits.name, n, length);
    return slice(std::move(elements), 0, taken);
  }

  template <grid_view V> static auto view_rows(V rows, std::integral auto n) {
    const index_t taken = at_most(traits.name, n, rows.extent().cols);
    return slice_rows(as_sized_view(rows), 0, taken);
  }

  SLUICE_USAGE("x | sl::views::take(count)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | take(n)` yields the first n elements, or all if there are fewer.
/// `n` may be a `device_value` or its view. Then it is read when the elements are, and the result is a
/// `filtered_range`.
inline constexpr detail::algorithm<detail::take_fn> take{};

} // namespace SLUICE_NAMESPACE::views
