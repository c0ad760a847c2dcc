// The k greatest or least elements, and where they are.
#ifndef SLUICE_ALGORITHMS_TOP_K_HPP
#define SLUICE_ALGORITHMS_TOP_K_HPP

#include <sluice/algorithms/by.hpp>
#include <sluice/algorithms/per_row.hpp>
#include <sluice/detail/algorithms/keep_many.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct is_entry {
  template <class T> SLUICE_DEVICE bool operator()(const indexed<T>& entry) const { return entry.index >= 0; }
};

struct at_most_k {
  index_t k;
  SLUICE_DEVICE std::size_t operator()(index_t seen) const { return static_cast<std::size_t>(seen < k ? seen : k); }
};

template <bool Greatest> struct first_k_fn {
  static constexpr step_traits traits{.name = Greatest ? "top_k" : "bottom_k",
                                      .lifts = lifting::own,
                                      .reads_once = true,
                                      .reshapes = true,
                                      .minds_products = true};
  template <class... Args> static constexpr bool binds = count_and_function<Args...>;

  template <class Call, device_range In, operator_on<element_t<In>> Less = default_order>
  static auto run(const Call& running, In& in, std::integral auto k, const Less& less = {}) {
    return of_all(running, flat(as_view(in)), destination_of(), k, less);
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Less = default_order>
  static auto run(const Call& running, In& in, Out& out, std::integral auto k, const Less& less = {}) {
    return of_all(running, flat(as_view(in)), destination_of(out), k, less);
  }

  template <class Call, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, each_row /*groups*/, const V& view, const Destination& to, std::integral auto k,
                   const Less& less = {}) {
    const shape extent{view.extent().rows, at_most(traits.name, k, view.extent().cols)};
    return with_lists(running, view, to, extent, [&](const auto& lists) {
      keep_first(running, view, order_for<element_t<V>>(less), matrix_rows{view.extent()}, lists);
    });
  }

  template <class Call, class Offsets, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, const segment_offsets<Offsets>& offsets, const V& view, const Destination& to,
                   std::integral auto k, const Less& less = {}) {
    const shape extent = checked_shape(traits.name, offsets.count, k);
    return with_lists(running, view, to, extent, [&](const auto& lists) {
      if (view.extent() == 0) {
        write(running, everywhere(no_element<element_t<V>>(), extent), view_of_lists(lists, extent.rows));
        return;
      }
      with_ragged_groups(running, offsets, view.extent(), [&](const ragged_groups& groups) {
        keep_first(running, view, order_for<element_t<V>>(less), groups, lists);
      });
    });
  }

  /// Later steps take each list as a row, without the places that no element has filled.
  template <class Groups, class V, class Results, class Rest>
  static auto go_on(const Groups& groups, const V& /*view*/, const Results& results, Rest rest) {
    if constexpr (!one_of<Groups, row_groups, col_groups>) {
      return rest(row_groups{}, filter_view(results, is_entry{}));
    } else if constexpr (V::traits.filtered) {
      return rest(groups, filter_view(results, is_entry{}));
    } else {
      return rest(groups, results);
    }
  }

  /// The order of the result.
  template <class T, class Less> static auto order_for(const Less& less) {
    static_assert(operator_on<Less, T>, "sluice: top_k and bottom_k take a less that takes two elements");
    if constexpr (Greatest) {
      return flipped(order_of<T>(less));
    } else {
      return order_of<T>(less);
    }
  }

  /// The one list of a flat view, with the count of its survivors if it is filtered.
  template <class Call, class V, class Less>
  static list_room<element_t<V>> list_of_all(const Call& running, const V& view, index_t k, const Less& less) {
    list_room<element_t<V>> room(running, 1, k, V::traits.filtered);
    if (k > 0) {
      keep_first(running, view, order_for<element_t<V>>(less), equal_groups({1, view.extent()}), room.lists());
    } else if (V::traits.filtered) {
      running.set_bytes(room.lists().seen, 0, sizeof(index_t));
    }
    return room;
  }

  SLUICE_USAGE("sl::top_k(x, k) or (x, k, less), or bottom_k likewise, with a less that takes two elements")

private:
  template <class Call, class V, class Destination, class Less>
  static auto of_all(const Call& running, const V& view, const Destination& to, std::integral auto most,
                     const Less& less) {
    using T = element_t<V>;
    const index_t k = at_most(traits.name, most, view.extent());
    if constexpr (!V::traits.filtered) {
      return with_lists(running, view, to, k, [&](const auto& lists) {
        keep_first(running, view, order_for<T>(less), equal_groups({1, view.extent()}), lists);
      });
    } else {
      const auto room = list_of_all(running, view, k, less);
      const auto deliver = [&](index_t count) {
        const auto found = slice(memory_view(room.entries()), 0, count);
        return with_output<indexed<T>>(running, found, to, count, [&](const auto& out) { write(running, found, out); });
      };
      if constexpr (!Call::is_async) {
        return deliver(std::min(k, download(running, room.lists().seen)));
      } else if constexpr (std::same_as<Destination, new_container>) {
        return deliver(k);
      } else {
        const auto found = slice(memory_view(room.entries()), 0, std::min(k, count_of(to.extent())));
        write(running, counted_by(found, room.lists().seen), flat(to));
        returned<std::size_t, Call> count(running);
        write(running, transform_view(memory_view(span(room.lists().seen, 1)), at_most_k{k}), count.view());
        return count.get();
      }
    }
  }

  /// Calls `fill(lists)`, which are the destination itself if that is rows in memory.
  template <class Call, class V, class Destination, class Extent, class Fill>
  static auto with_lists(const Call& running, const V& view, const Destination& to, Extent extent, Fill fill) {
    using T = element_t<V>;
    const index_t count = count_of(extent);
    shape lists{1, count};
    if constexpr (std::same_as<Extent, shape>) {
      lists = extent;
    }
    return with_output<indexed<T>>(running, never_in_place(view), to, extent, [&]<class Out>(const Out& out) {
      if constexpr (rows_of<Out, indexed<T>>) {
        const auto rows = as_rows(out.memory());
        fill(best_lists<T>{rows.data(), static_cast<index_t>(rows.pitch()), lists.cols});
      } else {
        const list_room<T> room(running, lists.rows, lists.cols, false);
        fill(room.lists());
        write(running, addressed_like(memory_view(room.entries()), extent), out);
      }
    });
  }
};

using top_k_fn = first_k_fn<true>;
using bottom_k_fn = first_k_fn<false>;

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `bottom_k(x, k, less)` gives the first k elements of the stable sort as a vector of `indexed`, or all if there are
/// fewer. Up to a k of 128 it makes one pass. After a filter an index counts survivors.
///
/// Under `per_row` and `per_segment` it gives a matrix with k columns, and under `per_col` one with k rows. Where a
/// list has too few elements its last places have the index -1, as do those of a filter's new vector under `async`.
/// On the rows or columns of a `views::matmul` it never stores the whole product.
inline constexpr detail::algorithm<detail::bottom_k_fn> bottom_k{};

/// `top_k(x, k, less)` is the same from the greatest down, so by default NaNs come first. Equal elements still go by
/// index.
inline constexpr detail::algorithm<detail::top_k_fn> top_k{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback.hpp>
#include <sluice/fallback/radix_sort.hpp>
#endif
