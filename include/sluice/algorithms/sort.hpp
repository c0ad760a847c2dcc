// Stable sorting, in place.
#ifndef SLUICE_ALGORITHMS_SORT_HPP
#define SLUICE_ALGORITHMS_SORT_HPP

#include <sluice/algorithms/by.hpp>
#include <sluice/detail/algorithms/adjacent.hpp>
#include <sluice/detail/algorithms/segmented.hpp>
#include <sluice/detail/algorithms/sort_adjacent.hpp>
#include <sluice/views/elements.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct sorted_fn;

struct sort_fn {
  static constexpr step_traits traits{.name = "sort", .lifts = lifting::own, .in_place = true, .minds_products = true};
  template <class... Args> static constexpr bool binds = optional_function<Args...>;

  using yielding = sorted_fn;

  template <class Call, device_range R, operator_on<element_t<R>> Less = default_order>
  static auto run(const Call& running, R& range, const Less& less = {}) {
    if constexpr (lazy_view<R> && !view_t<R&>::traits.writable) {
      return sorted_copy(running, range, less);
    } else {
      with_adjacent_elements(running, as_destination(range), [&](auto keys) { sort_adjacent(running, keys, less); });
    }
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Less = default_order>
  static std::size_t run(const Call& running, In& in, Out& out, const Less& less = {}) {
    if constexpr (std::same_as<element_t<In>, element_t<Out>>) {
      if constexpr (filtered_range<In>) {
        must_wait<Call>();
      }
      if constexpr (is_span_of<view_t<In&>, element_t<In>> &&
                    std::same_as<view_t<Out&>, memory_view<span<element_t<In>>>>) {
        if (out.size() >= in.size() && overlap_of(as_view(in), as_view(out)) == overlap::none) {
          sort_into<Call, element_t<In>>(running, as_view(in).memory(), as_view(out).memory().subspan(0, in.size()),
                                         less);
          return in.size();
        }
      }
      const std::size_t count = store(running, in, out);
      auto written = slice(flat(as_view(out)), 0, static_cast<index_t>(count));
      run(running, written, less);
      return count;
    } else { // Converting first might change the order.
      check_shapes(traits.name, in, out);
      const auto sorted = sorted_copy(running, in, less);
      const auto places = flat(as_destination(out));
      return then_settle(running, [&] { return store(running, sorted, places); });
    }
  }

  template <class Call, device_range R, class Less>
  static auto sorted_copy(const Call& running, R& range, const Less& less) {
    const auto elements = as_view(range);
    auto sorted = to_vector(running, elements);
    sort_adjacent(running, sorted.view(), less);
    return sorted;
  }

  template <class Call, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, each_row /*groups*/, const V& view, const Destination& to,
                   const Less& less = {}) {
    const auto sort = [&](auto keys) { sort_groups(running, keys, less, equal_groups(view.extent())); };
    const auto is_done_on_chip = [&](const auto& out) {
      return try_short_rows<sort_result::elements>(running, as_sized_view(view), out, order_of<element_t<V>>(less));
    };
    if constexpr (stays_in_place<V, Destination>) {
      if (view.size() > 0 && !is_done_on_chip(view)) {
        with_adjacent_elements(running, view, sort);
      }
    } else {
      return with_output<element_t<V>>(running, view, to, view.extent(), [&](const auto& out) {
        if (!is_done_on_chip(out)) {
          through_copy(running, as_sized_view(view), sort, out);
        }
      });
    }
  }

  template <class Call, class V, class Offsets, class Destination, class Less = default_order>
  static auto each(const Call& running, const Offsets& offsets, const V& view, const Destination& to,
                   const Less& less = {}) {
    const auto with_groups = [&](auto use) {
      if (offsets.count > 0) {
        with_ragged_groups(running, offsets, view.extent(), [&](const ragged_groups& groups) {
          use(groups, [&](auto keys) { sort_groups(running, keys, less, groups); });
        });
      }
    };
    if constexpr (stays_in_place<V, Destination>) {
      with_groups([&](const ragged_groups& /*groups*/, auto sort) { with_adjacent_elements(running, view, sort); });
    } else {
      const within_segments<Offsets, Destination> within{offsets, to};
      return with_output<element_t<V>>(running, view, within, view.extent(), [&](const auto& out) {
        with_groups([&](const ragged_groups& groups, auto sort) {
          if (!try_short_segments(running, view, out.base(), order_of<element_t<V>>(less), groups)) {
            through_copy(running, zero_outside(as_sized_view(view), offsets), sort, out);
          }
        });
      });
    }
  }

  SLUICE_USAGE("sl::sort(x) or sl::sort(x, less), with a less that takes two elements")

private:
  template <class V, class Destination>
  static constexpr bool stays_in_place = std::is_void_v<typename stored_in<Destination>::type> && V::traits.writable;
};

/// `sort` as one step among others. It gives the sorted elements, and leaves its input as it is.
struct sorted_fn {
  static constexpr step_traits traits{
      .name = sort_fn::traits.name, .lifts = lifting::as_another, .minds_products = true};

  template <class Call, device_range R, class... Less>
    requires(!device_range<Less> && ...)
  static auto run(const Call& running, R& range, const Less&... less) {
    const auto elements = only_for_reading(as_view(range));
    return sort_fn::run(running, elements, less...);
  }

  template <class Call, device_range In, device_range Out, class... Less>
  static std::size_t run(const Call& running, In& in, Out& out, const Less&... less) {
    return sort_fn::run(running, in, out, less...);
  }

  template <class Call, class Groups, class V, class Destination, class... Less>
  static auto each(const Call& running, const Groups& groups, const V& view, const Destination& to,
                   const Less&... less) {
    return groups.template run_each<sort_fn>(running, only_for_reading(view), to, less...);
  }

  template <class... Args> static void misuse() { sort_fn::misuse<Args...>(); }

private:
  template <class V> static auto only_for_reading(const V& view) {
    if constexpr (V::traits.writable) {
      return transform_view(view, as_is{});
    } else {
      return view;
    }
  }
};

struct sort_by_key_fn {
  static constexpr step_traits traits{.name = "sort_by_key", .binds_a_range = true};
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range Keys, device_range Values, operator_on<element_t<Keys>> Less = default_order>
  static void run(const Call& running, Keys& keys, Values& values, const Less& less = {}) {
    const auto key_view = as_destination(keys);
    const auto value_view = as_destination(values);
    check_same_extent(traits.name, key_view.extent(), value_view.extent());
    if (overlap_of(key_view, value_view, false) != overlap::none) {
      bad_shape(traits.name, "the keys and the values overlap");
    }
    with_adjacent_elements(running, key_view, [&](auto adjacent_keys) {
      with_adjacent_elements(running, value_view, [&](auto adjacent_values) {
        sort_adjacent(running, adjacent_keys, less, adjacent_values);
      });
    });
  }

  SLUICE_USAGE("sl::sort_by_key(keys, values) or (keys, values, less)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `sort(x, less)` sorts in place and keeps equal elements in order. By default it compares with `<` and puts NaNs
/// last. It takes scratch as large as `x`. `sort(x, out, less)` leaves `x` as it is.
/// It gives a new vector instead for a view that cannot be written, and in a pipeline with another step that runs.
inline constexpr detail::algorithm<detail::sort_fn> sort{};

/// `sort_by_key(keys, values, less)` sorts the keys likewise, and moves each value with its key.
inline constexpr detail::algorithm<detail::sort_by_key_fn> sort_by_key{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/sorting.hpp>
#endif
