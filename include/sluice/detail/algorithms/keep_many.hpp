// The first k elements of each group, for a k of over `most_kept`.
#pragma once

#include <sluice/detail/algorithms/keep_few.hpp>
#include <sluice/detail/algorithms/lift.hpp>
#include <sluice/detail/algorithms/select_by_radix.hpp>
#include <sluice/detail/algorithms/sort_records.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/select_rows.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// The first k of each group of some sorted entries.
template <class T, class Groups> struct leading_entries {
  using value_type = indexed<T>;
  const indexed<T>* sorted;
  Groups groups;

  SLUICE_DEVICE indexed<T> operator()(cell at) const {
    const group_place place = groups[at.row];
    return at.col < place.length ? sorted[place.origin + at.col] : no_element<T>();
  }
};

template <class T> auto view_of_lists(const best_lists<T>& lists, index_t count) {
  return memory_view(pitched_view<indexed<T>>(lists.entries, static_cast<std::size_t>(count),
                                              static_cast<std::size_t>(lists.k),
                                              pitch{static_cast<std::size_t>(lists.pitch)}));
}

/// Sorts each group of the entries, and copies its first k to its list.
template <class Call, class T, class Order, class Groups>
void keep_leading(const Call& running, span<indexed<T>> entries, const Order& order, const Groups& groups,
                  const best_lists<T>& lists) {
  merge_sort(running, memory_view(entries), by_entry<Order>{order}, groups);
  const shape extent{groups.count(), lists.k};
  write(running, generate_view<leading_entries<T, Groups>, shape, 1>({entries.data(), groups}, extent),
        view_of_lists(lists, extent.rows));
}

/// An element with its index in its group.
template <class In, class Groups> struct entry_in_group {
  using T = element_t<In>;
  using value_type = indexed<T>;
  In in;
  Groups groups;

  SLUICE_DEVICE indexed<T> operator()(index_t i) const {
    slot<indexed<T>> entry;
    entry.set(no_element<T>());
    if (groups.covers(i)) {
      if_kept(in, in.template fetch<1>(i, 1)[0],
              [&](const T& element) { entry.set({i - groups.around(i).first, element}); });
    }
    return entry.value;
  }
};

struct count_entry {
  template <class T> SLUICE_DEVICE index_t operator()(const indexed<T>& entry) const {
    return entry.index >= 0 ? 1 : 0;
  }
};

/// Takes the running count of all survivors, and makes each entry's index its rank among those of its group.
template <class T, class Groups> struct renumber_survivors {
  indexed<T>* entries;
  const index_t* counted;
  Groups groups;

  SLUICE_DEVICE void operator()(index_t i, index_t up_to_it) const {
    if (const index_t first = groups.around(i).first; entries[i].index >= 0) {
      entries[i].index = up_to_it - 1 - (first > 0 ? counted[first - 1] : 0);
    }
  }
};

/// For any elements, order and groups of a flat view: it sorts them all.
template <class Call, class In, class Order, class Groups>
void keep_by_sorting(const Call& running, const In& in, const Order& order, const Groups& groups,
                     const best_lists<element_t<In>>& lists) {
  using T = element_t<In>;
  const index_t size = in.extent();
  const auto entries = buffer<indexed<T>>::scratch(running, size);
  const auto room = memory_view(entries.view());
  write(running, search_each(entry_in_group<In, Groups>{in, groups}, size), room);
  if constexpr (In::traits.filtered) {
    const auto counted = buffer<index_t>::scratch(running, size);
    const memory_view counts(counted.view());
    scan_into<scan_kind::inclusive>(running, transform_view(room, count_entry{}), fold_reducer<index_t, addition>{},
                                    counts);
    write(running, counts,
          sink_view<index_t, renumber_survivors<T, Groups>, 1>({entries.data(), counted.data(), groups}, size));
    if (lists.seen != nullptr) { // Only a whole range asks for it.
      running.copy(lists.seen, counted.data() + size - 1, sizeof(index_t));
    }
  }
  keep_leading(running, entries.view(), order, groups, lists);
}

/// Fills a list for each row, each segment, or a flat view as one group. The view is not empty, and groups of one
/// length have at least k elements.
template <class Call, class In, class Order, class Groups>
void keep_many(const Call& running, const In& in, const Order& order, const Groups& groups,
               const best_lists<element_t<In>>& lists) {
  using T = element_t<In>;
  if constexpr (std::same_as<Groups, ragged_groups>) {
    keep_by_sorting(running, in, order, groups, lists);
  } else if constexpr (!selectable_by_radix<T, Order> || (In::traits.filtered && grid_view<In>)) {
    keep_by_sorting(running, flat(in), order, equal_groups({groups.count(), groups.common_length()}), lists);
  } else if constexpr (In::traits.filtered) {
    const auto found = buffer<indexed<T>>::scratch(running, lists.k);
    select_survivors(running, in, order, found.view(), lists.seen);
    keep_leading(running, found.view(), order, equal_groups({1, lists.k}), lists);
  } else if constexpr (In::traits.tees) { // It may be read only once.
    const auto stored = buffer<T>::scratch(running, count_of(in.extent()));
    const auto copy = addressed_like(memory_view(stored.view()), in.extent());
    write(running, in, copy);
    keep_many(running, copy, order, groups, lists);
  } else {
    const shape extent{groups.count(), groups.common_length()};
    const auto found = buffer<indexed<T>>::scratch(running, extent.rows * lists.k);
    const bool by_rows = grid_view<In> && extent.cols <= std::min<index_t>(INT32_MAX, extent.rows << 14U);
    if constexpr (grid_view<In>) {
      if (by_rows) { // There are enough of them for a warp each.
        run_select_rows(back_end<In::traits.blocked>(running), in, order, lists.k, found.data());
      }
    }
    for (index_t row = 0; !by_rows && row < extent.rows; ++row) {
      select_by_radix(running, slice(flat(in), row * extent.cols, extent.cols), order,
                      found.view().subspan(static_cast<std::size_t>(row * lists.k), static_cast<std::size_t>(lists.k)));
    }
    keep_leading(running, found.view(), order, equal_groups({extent.rows, lists.k}), lists);
  }
}

/// Fills a list for each group, with any k from 1 up.
template <class Call, class In, class Order, class Groups>
void keep_first(const Call& running, const In& given, const Order& order, const Groups& groups,
                const best_lists<element_t<In>>& lists) {
  const auto in = readable(running, given);
  lists.k <= most_kept ? keep_few(running, in.view, order, groups, lists)
                       : keep_many(running, in.view, order, groups, lists);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
