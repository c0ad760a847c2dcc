// Sorts elements that lie side by side, whole or in groups, by the means that suits them.
#pragma once

#include <sluice/algorithms/count_if.hpp>
#include <sluice/detail/algorithms/offsets.hpp>
#include <sluice/detail/merge_path.hpp>
#include <sluice/detail/order.hpp>
#include <sluice/detail/radix.hpp>
#include <sluice/views/zip.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/merge_sort.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Rows of one length, or if there are offsets, segments. An element outside every segment is a group of its own.
struct sorted_groups {
  using offsets_type = segment_offsets<memory_view<span<index_t>>>;

  divider cols;
  offsets_type offsets{memory_view(span<index_t>()), 0};
  const index_t* landmarks = nullptr;

  [[nodiscard]] index_t common_length() const { return landmarks == nullptr ? cols.divisor() : 0; }

  [[nodiscard]] SLUICE_DEVICE interval<> around(index_t i) const {
    if (landmarks == nullptr) {
      const index_t first = i - cols.split(i).col;
      return {first, first + cols.divisor()};
    }
    const index_t* nearest = landmarks + (i / segment_landmarks<offsets_type>::step);
    const index_t passed = offsets.passed(i, nearest[0], nearest[1]);
    return passed > 0 && passed <= offsets.count ? interval<>{offsets[passed - 1], offsets[passed]}
                                                 : interval<>{i, i + 1};
  }
};

/// Orders pairs of a key and a value.
template <class Less> struct by_key {
  mutable Less less;

  template <class Pair> SLUICE_DEVICE bool operator()(const Pair& a, const Pair& b) const {
    return less(std::as_const(cuda::std::get<0>(a)), std::as_const(cuda::std::get<0>(b)));
  }
};

template <class Call, class View, class Less, class Groups>
void merge_sort(const Call& running, const View& elements, const View& spare, const Less& less, const Groups& groups) {
  run_merge_sort(back_end<View::traits.blocked>(running), elements, spare, less, groups);
}

/// Sorts each group of the keys.
template <class Call, class Key, class Less, class Groups>
void sort_groups(const Call& running, span<Key> keys, const Less& less, const Groups& groups) {
  if (keys.size() > 1) {
    const auto spare = buffer<Key>::scratch(running, extent_of(keys));
    merge_sort(running, memory_view(keys), memory_view(spare.view()), order_of<Key>(less), groups);
  }
}

/// Sorts between each two offsets, which have been checked. They are read first, so they may lie among the keys.
template <class Call, class Key, class Offsets, class Less>
void sort_segments(const Call& running, span<Key> keys, const Offsets& given, const Less& less) {
  using offsets_type = sorted_groups::offsets_type;
  const auto stored = buffer<index_t>::scratch(running, given.count + 1);
  const offsets_type offsets{memory_view(stored.view()), given.count};
  write(running, given.view, offsets.view);
  const auto landmarks =
      buffer<index_t>::scratch(running, segment_landmarks<offsets_type>::needed_for(extent_of(keys)));
  find_landmarks(running, offsets, landmarks.view());
  sort_groups(running, keys, less, sorted_groups{divider(), offsets, landmarks.data()});
}

/// Sorts the keys, and with `values`, moves each with its key. Each comes as a pair of itself and room for a copy.
template <class Call, class Key, class Order, class... Value>
void merge_with_room(const Call& running, const Order& order, std::pair<span<Key>, span<Key>> keys,
                     std::pair<span<Value>, span<Value>>... values) {
  if constexpr (sizeof...(Value) == 0) {
    merge_sort(running, memory_view(keys.first), memory_view(keys.second), order, one_group{});
  } else {
    merge_sort(running, views::zip(keys.first, values.first...), views::zip(keys.second, values.second...),
               by_key<Order>{order}, one_group{});
  }
}

/// The same by the quickest means.
template <class Call, class Key, class Order, class... Value>
void sort_with_room(const Call& running, const Order& order, std::pair<span<Key>, span<Key>> keys,
                    std::pair<span<Value>, span<Value>>... values) {
  // A radix sort orders NaNs by their bits, and only the host can choose another.
  if constexpr (!SLUICE_COMPILES_FOR_GPU || !radix_sortable<Key, Order> || (has_nan<Key> && Call::is_async)) {
    merge_with_room(running, order, keys, values...);
  } else if constexpr (has_part<part::radix_sort, Call>) {
    if constexpr (has_nan<Key>) {
      if (count_if_fn::run(running, keys.first, is_nan{}) != 0) {
        merge_with_room(running, order, keys, values...);
        return;
      }
    }
    run_radix_sort(running, order, keys, values...);
  }
}

template <class Call, class Key, class Less, class... Value>
void sort_adjacent(const Call& running, span<Key> keys, const Less& less, span<Value>... values) {
  if (const index_t size = extent_of(keys); size > 1) {
    sort_with_room(running, order_of<Key>(less), std::pair(keys, buffer<Key>::scratch(running, size).view()),
                   std::pair(values, buffer<Value>::scratch(running, size).view())...);
  }
}

/// Ascending, in fewer launches than a radix sort.
template <class Call, class Key, class... Value>
void sort_by_merging(const Call& running, span<Key> keys, span<Value>... values) {
  if (const index_t size = extent_of(keys); size > 1) {
    merge_with_room(running, default_order{}, std::pair(keys, buffer<Key>::scratch(running, size).view()),
                    std::pair(values, buffer<Value>::scratch(running, size).view())...);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
