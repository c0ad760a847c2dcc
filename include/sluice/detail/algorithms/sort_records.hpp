// Finds the order of some elements without moving them, by sorting a small record of each.
#pragma once

#include <sluice/detail/algorithms/sort_stored.hpp>
#include <sluice/views/gather.hpp>
#include <sluice/views/iota.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Makes the records. Their key is the element's code, or if it has none, the element.
template <class T, class Order, class Index, class Groups = one_group> struct record_maker {
  static constexpr bool has_code = coded<T, Order>;
  using record = sort_record<std::conditional_t<has_code, code_for<T, Order>, T>, Index>;

  Order order;
  Groups groups;

  SLUICE_DEVICE record operator()(index_t position, const T& element) const {
    if constexpr (has_code) {
      return {groups.covers(position) ? code_of(order, element) : code_for<T, Order>{}, static_cast<Index>(position)};
    } else {
      return {element, static_cast<Index>(position)};
    }
  }

  [[nodiscard]] auto order_of_records() const {
    if constexpr (has_code) {
      return by_record_key<code_order<code_bits<T, Order>>>{};
    } else {
      return by_record_key<Order>{order};
    }
  }
};

/// The records, in whichever copy their sort has left them.
template <class Record> struct sorted_records {
  using value_type = Record;

  const Record* home;
  const Record* spare;
  const bool* left_in_spare;

  SLUICE_DEVICE Record operator()(index_t i) const { return (*left_in_spare ? spare : home)[i]; }
};

struct index_of_record {
  template <class Record> SLUICE_DEVICE index_t operator()(const Record& record) const {
    return static_cast<index_t>(record.index);
  }
};

/// Calls `use(records)`, with a view of the records of a flat view in their order. It is not empty.
/// `keep(records, room)` is to write the first to the second. That is the one time that `in` is read.
template <class Call, class In, class Order, class Groups, class Keep, class Use>
void with_sorted_records(const Call& running, const In& in, const Order& order, const Groups& groups, Keep keep,
                         Use use) {
  using T = element_t<In>;
  const index_t size = in.extent();
  const auto with_index_of = [&]<class Index>(Index /*type*/, auto sort) {
    const record_maker<T, Order, Index, Groups> make{order, groups};
    using Record = typename decltype(make)::record;
    const auto room = buffer<Record>::scratch(running, size);
    const auto spare = buffer<Record>::scratch(running, size);
    const auto left_in_spare = buffer<bool>::scratch(running, 1);
    running.set_bytes(left_in_spare.data(), 0, 1);
    const memory_view home(room.view());
    const memory_view other(spare.view());
    keep(transform_view(views::zip(views::iota(size), in), make), home);
    sort(stored_sort<memory_view<span<Record>>>{home, home, true, &other, left_in_spare.data()},
         make.order_of_records());
    use(generate_view<sorted_records<Record>, index_t, 2>({room.data(), spare.data(), left_in_spare.data()}, size));
  };
  const auto by_any_means = [&](const auto& work, const auto& less) { sort_stored(running, work, less, groups); };
  if constexpr (sizeof(typename record_maker<T, Order, std::uint32_t>::record) ==
                sizeof(typename record_maker<T, Order, index_t>::record)) {
    with_index_of(index_t{}, by_any_means); // It takes no more room.
  } else if (size <= UINT32_MAX) {
    with_index_of(std::uint32_t{}, by_any_means);
  } else { // Too rare to compile all the sorts for.
    with_index_of(index_t{}, [&](const auto& work, const auto& less) {
      merge_sort(running, work.home, *work.spare, less, groups);
    });
  }
}

template <class Call, class In, class Order, class Groups, class Use>
void with_sorted_records(const Call& running, const In& in, const Order& order, const Groups& groups, Use use) {
  with_sorted_records(
      running, in, order, groups, [&](const auto& records, const auto& room) { write(running, records, room); }, use);
}

/// An element that is read from anywhere in fewer accesses, if rounding its size up costs little.
template <class T>
struct alignas(std::max<std::size_t>(alignof(T), (sizeof(T) + 15) / 16 * 64 <= 5 * sizeof(T) ? 16 : 1)) padded {
  T element;
};

struct unpadded {
  template <class T> SLUICE_DEVICE T operator()(const padded<T>& kept) const { return kept.element; }
};

/// Stores an element's record by the way. A zip of destinations would not write the copies in whole sectors.
template <class Maker, class T> struct copy_and_record {
  Maker make;
  typename Maker::record* records;

  SLUICE_DEVICE padded<T> operator()(index_t position, const T& element) const {
    replace(records[position], make(position, element));
    return {element};
  }
};

/// Sorts stored elements, and moves each once. In place, that is from a copy that is made with the records.
template <class Call, class View, class Order, class Groups>
void sort_through_records(const Call& running, const stored_sort<View>& work, const Order& order,
                          const Groups& groups) {
  using T = element_t<View>;
  const auto room = buffer<padded<T>>::scratch(running, work.in_place ? work.home.extent() : 0);
  const memory_view copy(room.view());
  const auto keep = [&](const auto& records, const auto& to) {
    const copy_and_record<std::remove_cvref_t<decltype(records.function())>, T> both{records.function(),
                                                                                     to.memory().data()};
    work.in_place ? write(running, transform_view(records.base(), both), copy) : write(running, records, to);
  };
  with_sorted_records(running, work.source, order, groups, keep, [&](const auto& records) {
    const transform_view positions(records, index_of_record{});
    work.in_place ? write(running, transform_view(gather_view(copy, positions), unpadded{}), work.home)
                  : write(running, gather_view(work.source, positions), work.home);
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
