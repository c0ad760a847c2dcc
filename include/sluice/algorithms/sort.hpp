// Stable sorting, in place.
#pragma once

#include <sluice/algorithms/adjacent.hpp>
#include <sluice/algorithms/count_if.hpp>
#include <sluice/algorithms/deliver.hpp>
#include <sluice/algorithms/offsets.hpp>
#include <sluice/core/order.hpp>
#include <sluice/fallback/sort.hpp>
#include <sluice/views/elements.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Orders by segment and then by `less`. Elements outside the segments stay as they are.
template <class Less> struct segment_then {
  mutable Less less;
  index_t segments;

  template <class T>
  SLUICE_FN bool operator()(const cuda::std::tuple<index_t, T>& a, const cuda::std::tuple<index_t, T>& b) const {
    const index_t segment = cuda::std::get<0>(a);
    if (segment != cuda::std::get<0>(b)) {
      return segment < cuda::std::get<0>(b);
    }
    return segment >= 0 && segment < segments && less(cuda::std::get<1>(a), cuda::std::get<1>(b));
  }
};

struct segment_number {
  using value_type = index_t;
  SLUICE_DEVICE index_t operator()(const segment_place& place) const { return place.segment; }
};

struct multiples_of {
  using value_type = index_t;
  index_t step;

  SLUICE_DEVICE index_t operator()(index_t i) const { return i * step; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Whether it is known that ordering these keys by `<`, as a radix sort does, is what `default_order` would do.
template <class Call, class Key> bool has_no_nan(const Call& running, span<Key> keys) {
  if constexpr (has_nan<Key> && Call::is_async) {
    return false;
  } else if constexpr (has_nan<Key>) {
    return count_if_fn::run(running, keys, is_nan{}) == 0;
  } else {
    return true;
  }
}

template <class Call, class Key, class Less, class... Value>
void sort_adjacent(const Call& running, span<Key> keys, const Less& less, span<Value>... values) {
  if constexpr (std::same_as<Less, default_order>) {
    if (has_no_nan(running, keys)) {
      run_sort(running, keys, cuda::std::less<Key>{}, values...);
    } else if constexpr (has_nan<Key>) {
      run_sort(running, keys, less, values...);
    }
  } else {
    run_sort(running, keys, known_to_thrust<Key>(less), values...);
  }
}

template <class Call, class Key, class Offsets, class Less>
void sort_segments(const Call& running, span<Key> keys, const Offsets& given, const Less& less) {
  if (keys.empty() || given.extent() == 1) {
    return;
  }
  const auto stored = buffer<index_t>::scratch(running, given.extent());
  write_elements(running, given, memory_view(stored.view()));
  const span<const index_t> bounds = stored.view();
#if SLUICE_COMPILES_FOR_GPU
  if constexpr (std::same_as<Less, default_order> && std::is_arithmetic_v<Key> && !Call::is_async) {
    if (has_no_nan(running, keys)) {
      run_radix_sort_segments(running, keys, bounds);
      return;
    }
  }
  // CUB's segmented sort takes no comparison, so all the segments are merge-sorted together.
  const segment_offsets<memory_view<span<const index_t>>> offsets{memory_view(bounds), given.extent() - 1};
  with_places(running, offsets, extent_of(keys), segment_number{}, [&](const auto& segments) {
    const auto tagged = buffer<cuda::std::tuple<index_t, Key>>::scratch(running, extent_of(keys));
    const memory_view pairs(tagged.view());
    write_elements(running, zip_views(running.name(), segments, memory_view(keys)), pairs);
    run_sort(running, tagged.view(), segment_then<Less>{less, offsets.count});
    write_elements(running, transform_view(pairs, get_member<1>{}), memory_view(keys));
  });
#else
  run_sort_segments(running, keys, bounds, less);
#endif
}

struct sort_fn : definition {
  static constexpr const char* name = "sort";
  static constexpr bool lifts = true;
  template <class... Args> static constexpr bool binds = optional_function<Args...>;

  template <class Call, device_range R, operator_on<element_t<R>> Less = default_order>
  static void run(const Call& running, R& range, const Less& less = {}) {
    with_adjacent_elements(running, as_destination(range), [&](auto keys) { sort_adjacent(running, keys, less); });
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Less = default_order>
  static std::size_t run(const Call& running, In& in, Out& out, const Less& less = {}) {
    if constexpr (filtered_range<In>) {
      must_wait<Call>();
    }
    const std::size_t count = store_view(running, in, out);
    auto written = slice(flat(as_view(out)), 0, static_cast<index_t>(count));
    run(running, written, less);
    return count;
  }

  template <class Call, class I, class... Less>
  static void iterate(const Call& running, I first, I last, const Less&... less) {
    auto range = range_from(first, last - first);
    run(running, range, less...);
  }

  template <class I, class Less = default_order> static void on_host(I first, I last, Less less = {}) {
    std::stable_sort(first, last, less);
  }

  template <class Call, class V, class Destination, class Less = default_order>
  static auto each_row(const Call& running, const V& view, const Destination& to, const Less& less = {}) {
    const generate_view offsets(multiples_of{view.extent().cols}, view.extent().rows + 1);
    return sort_groups(running, view, offsets, to, less);
  }

  template <class Call, class V, class Offsets, class Destination, class Less = default_order>
  static auto each_segment(const Call& running, const V& view, const Offsets& offsets, const Destination& to,
                           const Less& less = {}) {
    return sort_groups(running, view, offsets.view, to, less);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::sort(x) or sl::sort(x, less), with a less that takes two elements");
  }

private:
  /// In place, or with a destination, there. A view that cannot be written is sorted in a new container.
  template <class Call, class V, class Offsets, class Destination, class Less>
  static auto sort_groups(const Call& running, const V& view, const Offsets& offsets, const Destination& to,
                          const Less& less) {
    using T = element_t<V>;
    const auto sorted_copy = [&](const auto& out) {
      const auto copy = buffer<T>::scratch(running, count_of(view.extent()));
      const auto elements = addressed_like(memory_view(copy.view()), view.extent());
      write_elements(running, as_sized_view(view), elements);
      sort_segments(running, copy.view(), offsets, less);
      write_elements(running, elements, out);
    };
    if constexpr (std::is_void_v<typename stored_in<Destination>::type> && V::traits.writable) {
      with_adjacent_elements(running, view, [&](span<T> keys) { sort_segments(running, keys, offsets, less); });
    } else {
      return deliver<T>(running, never_in_place<>(), to, view.extent(), sorted_copy);
    }
  }
};

struct sort_by_key_fn : two_input_definition {
  static constexpr const char* name = "sort_by_key";
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range Keys, device_range Values, operator_on<element_t<Keys>> Less = default_order>
  static void run(const Call& running, Keys& keys, Values& values, const Less& less = {}) {
    const auto key_view = as_destination(keys);
    const auto value_view = as_destination(values);
    check_same_extent(name, key_view.extent(), value_view.extent());
    if (overlap_of(key_view, value_view) != overlap::none) {
      bad_shape(name, "the keys and the values overlap");
    }
    with_adjacent_elements(running, key_view, [&](auto adjacent_keys) {
      with_adjacent_elements(running, value_view, [&](auto adjacent_values) {
        sort_adjacent(running, adjacent_keys, less, adjacent_values);
      });
    });
  }

  template <class Call, class I, iterator_like J, class... Less>
  static void iterate(const Call& running, I first, I last, J first_value, const Less&... less) {
    auto keys = range_from(first, last - first);
    auto values = range_from(first_value, last - first);
    run(running, keys, values, less...);
  }

  template <class I, iterator_like J, class Less = default_order>
  static void on_host(I first, I last, J first_value, Less less = {}) {
    thrust::stable_sort_by_key(thrust::seq, first, last, first_value, opaque_order<Less>{less});
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::sort_by_key(keys, values) or (keys, values, less)");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `sort(x, less)` sorts in place and keeps equal elements in order. By default it compares with `<` and puts NaNs
/// last. It takes scratch as large as `x`. `sort(x, out, less)` leaves `x` as it is.
inline constexpr detail::algorithm<detail::sort_fn> sort{};

/// `sort_by_key(keys, values, less)` sorts the keys likewise, and moves each value with its key.
inline constexpr detail::algorithm<detail::sort_by_key_fn> sort_by_key{};

} // namespace SLUICE_NAMESPACE
