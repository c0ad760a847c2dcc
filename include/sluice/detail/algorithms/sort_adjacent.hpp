// Sorts elements that lie side by side, whole or in groups: directly if they are small, and else through records.
#pragma once

#include <sluice/detail/algorithms/sort_records.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class View, class Order, class Groups>
void sort_any_size(const Call& running, const stored_sort<View>& work, const Order& order, const Groups& groups) {
  using T = element_t<View>;
  if constexpr (coded<T, Order> && sizeof(T) > largest_sorted_directly &&
                sizeof(T) > sizeof(sort_record<code_for<T, Order>, index_t>)) {
    sort_through_records(running, work, order, groups);
  } else {
    sort_stored(running, work, order, groups);
  }
}

/// Sorts each group of the keys.
template <class Call, class Key, class Less, class Groups>
void sort_groups(const Call& running, span<Key> keys, const Less& less, const Groups& groups) {
  if (keys.size() > 1) {
    const memory_view all(keys);
    sort_any_size(running, stored_sort<memory_view<span<Key>>>{all, all}, order_of<Key>(less), groups);
  }
}

/// Sorts the keys, and with `values`, moves each with its key.
template <class Call, class Key, class Less, class... Value>
void sort_adjacent(const Call& running, span<Key> keys, const Less& less, span<Value>... values) {
  if (keys.size() <= 1 || try_cub_sort(running, order_of<Key>(less), keys, values...)) {
    return;
  }
  if constexpr (sizeof...(Value) == 0) {
    sort_groups(running, keys, less, one_group{});
  } else {
    auto pairs = views::zip(keys, values...);
    sort_any_size(running, stored_sort<decltype(pairs)>{pairs, pairs},
                  by_first<order_t<Key, Less>>{order_of<Key>(less)}, one_group{});
  }
}

/// Leaves `from` as it is. `to` is as long, and shares no memory with it.
template <class Call, class T, class Less>
void sort_into(const Call& running, span<const T> from, span<T> to, const Less& less) {
  if constexpr (Call::uses_fallback) {
    running.copy(to.data(), from.data(), to.size() * sizeof(T));
    sort_adjacent(running, to, less);
  } else if (!to.empty()) {
    const memory_view source(span(const_cast<T*>(from.data()), from.size())); // All copies are of one type.
    sort_any_size(running, stored_sort<memory_view<span<T>>>{source, memory_view(to), false}, order_of<T>(less),
                  one_group{});
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
