// The element that a sort would put at some position.
#ifndef SLUICE_ALGORITHMS_NTH_SMALLEST_HPP
#define SLUICE_ALGORITHMS_NTH_SMALLEST_HPP

#include <sluice/algorithms/top_k.hpp>
#include <sluice/detail/algorithms/sort_adjacent.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class T, class Order> struct number_of_cut {
  template <class Code> SLUICE_DEVICE T operator()(const radix_cut<Code>& cut) const {
    return number_of<T, Order>(cut.prefix);
  }
};

/// Element n of each group, which has been sorted.
template <class T, class Groups> struct nth_of_sorted {
  using value_type = T;
  const T* sorted;
  Groups groups;
  index_t n;
  fault_reporter too_few;

  SLUICE_DEVICE T operator()(index_t group) const {
    const group_place place = groups[group];
    if (n >= place.length) {
      too_few(place.length);
    }
    return n < place.length ? sorted[place.origin + n] : zero_value<T>();
  }
};

/// The last entry of each list.
template <class T> struct last_of_list {
  using value_type = T;
  best_lists<T> lists;
  fault_reporter too_few;

  SLUICE_DEVICE T operator()(index_t group) const {
    const indexed<T>* list = lists[group].entries;
    if (list[lists.k - 1].index < 0) {
      too_few(first_where(0, lists.k, [&](index_t i) { return list[i].index < 0; }));
    }
    return list[lists.k - 1].value;
  }
};

struct nth_smallest_fn {
  static constexpr step_traits traits{.name = "nth_smallest", .lifts = lifting::own, .reshapes = true};
  template <class... Args> static constexpr bool binds = count_and_function<Args...>;

  template <class Call, device_range In, operator_on<element_t<In>> Less = default_order>
  static auto run(const Call& running, In& in, std::integral auto n, const Less& less = {}) {
    return of_all(running, flat(as_view(in)), destination_of(), n, order_of<element_t<In>>(less));
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Less = default_order>
  static std::size_t run(const Call& running, In& in, Out& out, std::integral auto n, const Less& less = {}) {
    return of_all(running, flat(as_view(in)), destination_of(out), n, order_of<element_t<In>>(less));
  }

  template <class Call, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, each_row /*groups*/, const V& view, const Destination& to, std::integral auto n,
                   const Less& less = {}) {
    return with_output<element_t<V>>(running, never_in_place<>(), to, view.extent().rows, [&](const auto& out) {
      const index_t position = below(n, view.extent().cols);
      if constexpr (V::traits.filtered) {
        write_last_kept(running, view, order_of<element_t<V>>(less), matrix_rows{view.extent()}, position, out);
      } else {
        write_sorted(running, flat(view), order_of<element_t<V>>(less), equal_groups(view.extent()), position, out);
      }
    });
  }

  template <class Call, class Offsets, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, const segment_offsets<Offsets>& offsets, const V& view, const Destination& to,
                   std::integral auto n, const Less& less = {}) {
    return with_output<element_t<V>>(running, never_in_place<>(), to, offsets.count, [&](const auto& out) {
      with_ragged_groups(running, offsets, view.extent(), [&](const ragged_groups& groups) {
        const index_t position = below(n, view.extent());
        if constexpr (V::traits.filtered) {
          write_last_kept(running, view, order_of<element_t<V>>(less), groups, position, out);
        } else {
          write_sorted(running, zero_outside(view, offsets), order_of<element_t<V>>(less), groups, position, out);
        }
      });
    });
  }

  /// Later steps take the results as they take those of a reduction.
  template <class Groups, class V, class Results, class Rest>
  static auto go_on(const Groups& /*groups*/, const V& /*view*/, const Results& results, Rest rest) {
    return rest(row_groups{}, results);
  }

  SLUICE_USAGE("sl::nth_smallest(x, n) or (x, n, less), with a less that takes two elements")

private:
  static constexpr const char* too_few = "there are only {} elements, so none has the position {}";

  static index_t below(std::integral auto n, index_t length) {
    const index_t position = checked_length(traits.name, n);
    if (position >= length) {
      fault{traits.name, too_few, length, position}.throw_if_any();
    }
    return position;
  }

  template <class Call, class V, class Destination, class Order>
  static auto of_all(const Call& running, const V& view, const Destination& to, std::integral auto given,
                     const Order& order) {
    using T = element_t<V>;
    const index_t n = below(given, view.extent());
    auto result = place_for<T>(running, to);
    if constexpr (ordered_as_numbers<T, Order> && !V::traits.tees) {
      const auto ranked = find_ranked(running, view, order, 1, one_rank{n, running.reporter(too_few, n)});
      write(running, transform_view(memory_view(span(ranked.cuts, 1)), number_of_cut<T, Order>{}), result.view());
    } else {
      write_last_kept(running, view, order, equal_groups({1, view.extent()}), n, result.view());
    }
    return result.get();
  }

  template <class Call, class V, class Order, class Groups, class Out>
  static void write_sorted(const Call& running, const V& view, const Order& order, const Groups& groups, index_t n,
                           const Out& out) {
    using T = element_t<V>;
    const auto sorted = buffer<T>::scratch(running, view.extent());
    write(running, view, memory_view(sorted.view()));
    sort_groups(running, sorted.view(), order, groups);
    write(running,
          search_each(nth_of_sorted<T, Groups>{sorted.data(), groups, n, running.reporter(too_few, n)}, groups.count()),
          out);
  }

  template <class Call, class V, class Order, class Groups, class Out>
  static void write_last_kept(const Call& running, const V& view, const Order& order, const Groups& groups, index_t n,
                              const Out& out) {
    const list_room<element_t<V>> room(running, groups.count(), n + 1, false);
    keep_first(running, view, order, groups, room.lists());
    write(running, search_each(last_of_list<element_t<V>>{room.lists(), running.reporter(too_few, n)}, groups.count()),
          out);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `nth_smallest(x, n, less)` gives the element that a sort would put at position n, counted from 0, and leaves `x` as
/// it is. Throws `shape_error` if there is none. It reads numbers once for each 10 bits or so, three times for a float,
/// and gives one NaN and one zero for all. Under `per_row`, `per_col` and `per_segment` it sorts a copy.
inline constexpr detail::algorithm<detail::nth_smallest_fn> nth_smallest{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback.hpp>
#endif
