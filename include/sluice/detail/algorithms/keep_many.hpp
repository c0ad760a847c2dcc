// The first k elements of each group, for a k of over `most_kept`.
#pragma once

#include <sluice/detail/algorithms/keep_few.hpp>
#include <sluice/detail/algorithms/lift.hpp>
#include <sluice/detail/algorithms/radix_select.hpp>
#include <sluice/detail/algorithms/sort_records.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/select_rows.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

struct with_index {
  template <class T> SLUICE_DEVICE indexed<T> operator()(index_t index, const T& value) const { return {index, value}; }
};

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

/// Whether an element comes before a cut's code, or equals it.
template <class Order, class Code> struct compare_with_cut {
  Order order;
  const radix_cut<Code>* cut;
  bool equal;

  template <class T> SLUICE_DEVICE bool operator()(const indexed<T>& entry) const {
    const Code code = code_of(order, entry.value);
    return equal ? code == cut->prefix : code < cut->prefix;
  }
};

/// The earlier elements, and then as many of the equal ones as are wanted.
template <class T, class Code> struct earlier_then_equal {
  using value_type = indexed<T>;
  const radix_cut<Code>* cut;
  const indexed<T>* found; ///< Room for k of each.
  const index_t* total;
  index_t k;

  SLUICE_DEVICE indexed<T> operator()(index_t i) const {
    const index_t count = *total < k ? *total : k;
    const index_t earlier = count - cut->rank - 1;
    return i < count ? found[i < earlier ? i : k + i - earlier] : no_element<T>();
  }
};

struct value_of_entry {
  template <class T> SLUICE_DEVICE T operator()(const indexed<T>& entry) const { return entry.value; }
};

/// Writes the first `out.size()` of a view of entries to `out`, unsorted. Equal ones keep their order.
/// It reads them once for each digit and twice more.
template <class Call, class In, class Order, class T>
void select_entries(const Call& running, const In& entries, const Order& order, span<indexed<T>> out) {
  using Code = code_for<T, Order>;
  const index_t k = extent_of(out);
  const auto ranked = find_ranked(running, transform_view(entries, value_of_entry{}), order, 1, one_rank{k - 1});
  const auto found = buffer<indexed<T>>::scratch(running, 2 * k);
  for (const bool equal : {false, true}) {
    const memory_view room(found.view().subspan(equal ? out.size() : 0, out.size()));
    run_compact(back_end<In::traits.blocked>(running),
                filter_view(entries, compare_with_cut<Order, Code>{order, ranked.cuts, equal}), room, false,
                ranked.counts.data());
  }
  write(running, generate_view(earlier_then_equal<T, Code>{ranked.cuts, found.data(), ranked.total, k}, k),
        memory_view(out));
}

template <class In, class Order> struct sampled_codes {
  using value_type = code_for<element_t<In>, Order>;
  static constexpr int run_bits = 9;
  In in;
  Order order;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    return code_of(order, read(in, index_t{sampled_from_run(static_cast<std::uint32_t>(i), run_bits)}));
  }
};

template <class Order, class Code> struct not_after {
  Order order;
  Code last;

  template <class T> SLUICE_DEVICE bool operator()(index_t /*position*/, const T& element) const {
    return code_of(order, element) <= last;
  }
};

/// The k-th of a sample comes no earlier than the k-th of all. So one compaction leaves a few candidates, among which
/// are all that are wanted. Returns false if the input is too short or too long for that, or there are too many.
template <class Call, class In, class Order, class T>
bool select_through_sample(const Call& running, const In& in, const Order& order, span<indexed<T>> out) {
  using Code = code_for<T, Order>;
  constexpr index_t step = 1 << sampled_codes<In, Order>::run_bits;
  const index_t size = in.extent();
  const index_t room = 2 * step * (extent_of(out) + 16); // Twice as many candidates as are likely.
  if (size / 8 <= room || size > UINT32_MAX) {
    return false;
  }
  const auto sample = buffer<Code>::scratch(running, size / step);
  write(running, search_each(sampled_codes<In, Order>{in, order}, size / step), memory_view(sample.view()));
  const auto ranked = find_ranked(running, memory_view(sample.view()), code_order<code_bits<T, Order>>{}, 1,
                                  one_rank{extent_of(out) - 1});
  const not_after<Order, Code> is_candidate{order, download(running, ranked.cuts).prefix};

  // Their indices alone, and narrow ones, so that the compaction's tiles are as long as they can be.
  const auto indices = buffer<std::uint32_t>::scratch(running, room);
  const transform_view chosen(filter_view(views::zip(views::iota(size), in), is_candidate), get_member<0>{});
  returned<index_t, Call> found_count(running);
  run_compact(back_end<In::traits.blocked>(running), chosen, memory_view(indices.view()), false, found_count.place());
  const index_t count = found_count.get();
  if (count <= room) {
    const auto found = slice(memory_view(indices.view()), 0, count);
    const auto candidates = buffer<indexed<T>>::scratch(running, count);
    write(running, transform_view(views::zip(found, gather_view(in, found)), with_index{}),
          memory_view(candidates.view()));
    select_entries(running, memory_view(candidates.view()), order, out);
  }
  return count <= room;
}

/// The same for a flat view of elements.
template <class Call, class In, class Order, class T>
void select_by_radix(const Call& running, const In& in, const Order& order, span<indexed<T>> out) {
  if constexpr (!Call::is_async) {
    if (select_through_sample(running, in, order, out)) {
      return;
    }
  }
  select_entries(running, transform_view(views::zip(views::iota(in.size()), in), with_index{}), order, out);
}

/// The same behind a filter, whose survivors it stores and counts.
template <class Call, class In, class Order, class T>
void select_survivors(const Call& running, const In& in, const Order& order, span<indexed<T>> out, index_t* seen) {
  const auto survivors = buffer<T>::scratch(running, in.extent());
  const auto count = buffer<index_t>::scratch(running, 1);
  seen = seen != nullptr ? seen : count.data();
  compact_into(running, in, memory_view(survivors.view()), seen);
  const transform_view entries(views::zip(views::iota(in.extent()), survivors.view()), with_index{});
  select_entries(running, counted_by(entries, seen), order, out);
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
