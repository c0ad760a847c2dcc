// Any view as adjacent elements, for the sorts and for the algorithms that go to Thrust.
#pragma once

#include <sluice/algorithms/to.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class V, class T>
concept is_span_of = one_of<V, memory_view<span<T>>, memory_view<span<const T>>>;

/// Calls `change(span)` with a copy of a view's elements, and then writes that to `out`, whose extent is the same.
template <class Call, class V, class Change, class Out>
void through_copy(const Call& running, const V& view, Change change, const Out& out) {
  const auto copy = buffer<element_t<V>>::scratch(running, count_of(view.extent()));
  const auto elements = addressed_like(memory_view(copy.view()), view.extent());
  write(running, view, elements);
  change(copy.view());
  write(running, elements, out);
}

/// Calls `change(span)` with the elements of a writable view side by side, copying them out and back if need be.
template <class Call, class V, class Change>
void with_adjacent_elements(const Call& running, const V& view, Change change) {
  using T = element_t<V>;
  if constexpr (std::same_as<V, memory_view<span<T>>>) {
    change(view.memory());
  } else {
    if constexpr (std::same_as<V, memory_view<pitched_view<T>>>) {
      if (view.rows_adjoin()) {
        change(span(view.memory().data(), view.size()));
        return;
      }
    }
    through_copy(running, view, change, view);
  }
}

/// Returns `use(span)` with the elements of a range side by side, storing them first if need be.
template <class Call, device_range R, class Use> auto with_adjacent_input(const Call& running, R& range, Use use) {
  using T = element_t<R>;
  const auto view = as_view(range);
  if constexpr (is_span_of<view_t<R&>, T>) {
    return use(span<const T>(view.memory()));
  } else {
    const auto stored = to_vector(running, view);
    return then_settle(running, [&] { return use(stored.view()); });
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
