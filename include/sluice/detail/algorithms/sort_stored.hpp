// Sorts stored elements, whole or in groups, by the means that suits them. Each element moves in every pass.
#pragma once

#include <sluice/algorithms/count_if.hpp>
#include <sluice/detail/algorithms/offsets.hpp>
#include <sluice/detail/sort_code.hpp>
#include <sluice/detail/views/groups.hpp>
#include <sluice/detail/views/present.hpp>
#include <sluice/views/zip.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/merge_sort.hpp>
#include <sluice/kernels/radix_sort.hpp>
#include <sluice/kernels/sort_short.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Larger elements move only once, after records of them have been sorted.
inline constexpr std::size_t largest_sorted_directly = 16;

/// Returns `use(groups)`, for offsets that have been checked. They are read first, so they may lie among the elements.
template <class Call, class Offsets, class Use>
auto with_ragged_groups(const Call& running, const Offsets& given, index_t elements, Use use) {
  using offsets_type = ragged_groups::offsets_type;
  const auto stored = buffer<index_t>::scratch(running, given.count + 1);
  const offsets_type offsets{memory_view(stored.view()), given.count};
  write(running, given.view, offsets.view);
  const auto landmarks = buffer<index_t>::scratch(running, segment_landmarks<offsets_type>::needed_for(elements));
  find_landmarks(running, offsets, landmarks.view());
  return use(ragged_groups{{}, offsets, landmarks.data()});
}

/// Room for a copy of a span, or of a zip of two.
template <class View> struct spare_for;

template <class T> struct spare_for<memory_view<span<T>>> {
  buffer<T> room;

  spare_for(const call& running, index_t size) : room(buffer<T>::scratch(running, size)) {}
  [[nodiscard]] auto view() const { return memory_view(room.view()); }
};

template <class Each, class Keys, class Values> struct spare_for<zip_view<index_t, Each, Keys, Values>> {
  spare_for<Keys> keys;
  spare_for<Values> values;

  spare_for(const call& running, index_t size) : keys(running, size), values(running, size) {}
  [[nodiscard]] auto view() const { return views::zip(keys.view(), values.view()); }
};

template <class Call, class View, class Less, class Groups>
void merge_sort(const Call& running, const View& elements, const View& spare, const Less& less, const Groups& groups) {
  if (elements.extent() > 1) {
    run_merge_sort(back_end<View::traits.blocked>(running), elements, spare, less, groups);
  }
}

template <class Call, class View, class Less, class Groups>
void merge_sort(const Call& running, const View& elements, const Less& less, const Groups& groups) {
  merge_sort(running, elements, spare_for<View>(running, elements.extent()).view(), less, groups);
}

#if SLUICE_HAS_KERNELS

template <sort_result Result, class Call, class In, class Order, class... Out>
inline constexpr bool has_short_sort = uses_kernels<Call, In::traits.blocked, Out::traits.blocked...> &&
                                       // NOLINTNEXTLINE(*-c-style-cast): there is none
                                       short_sort<Result, element_t<In>, Order>::is_possible;

/// Sorts each row of `in` into `out`, which may be exactly `in`, and returns true, if they are short enough.
template <sort_result Result, class Call, class In, class Out, class Order>
bool try_short_rows(const Call& running, const In& in, const Out& out, const Order& order) {
  if constexpr (has_short_sort<Result, Call, In, Order, Out> && !In::traits.column_major && !Out::traits.column_major &&
                !Out::traits.takes_any) {
    if (in.extent().cols <= short_sort<Result, element_t<In>, Order>::longest) {
      run_sort_short<Result>(by_kernels{running}, readable(running, in).view, out, order, matrix_rows{in.extent()});
      return true;
    }
  }
  return false;
}

/// The elements of the segments that a short sort has left.
template <class In> struct if_in_long_segment {
  using value_type = optional<element_t<In>>;
  In in;
  ragged_groups groups;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    const interval<> group = groups.is_sorted({i, i + 1}) ? interval<>{i, i} : groups.around(i);
    return group.last - group.first > groups.longest_sorted ? value_type(read(in, i)) : nullopt;
  }
};

/// Sorts each segment of `in` into `out`, which may be exactly `in`, and returns true, if a short sort takes such.
/// The merge sort then touches only the tiles that hold the longer ones.
template <class Call, class In, class Out, class Order>
bool try_short_segments(const Call& running, const In& in, const Out& out, const Order& order, ragged_groups groups) {
  constexpr auto elements = sort_result::elements;
  if constexpr (has_short_sort<elements, Call, In, Order> && is_memory_view<In> &&
                std::same_as<Out, memory_view<span<element_t<In>>>>) {
    const auto flags = buffer<bool>::scratch(running, 1 + ceil_div(in.extent(), ragged_groups::flag_step));
    running.set_bytes(flags.data(), 0, flags.size());
    run_sort_short<elements>(by_kernels{running}, in, out, order, groups, {flags.data(), flags.data() + 1});
    groups.longest_sorted = short_sort<elements, element_t<In>, Order>::longest;
    groups.unsorted = flags.data() + 1;
    if (in.extent() > groups.longest_sorted && (Call::is_async || download(running, flags.data()))) {
      if (overlap_of(in, out) == overlap::none) {
        write<1>(running, present_view(generate_view<if_in_long_segment<In>, index_t, 1>({in, groups}, in.extent())),
                 out);
      }
      merge_sort(running, slice(out, 0, in.extent()), order, groups);
    }
    return true;
  }
  return false;
}

#else

enum class sort_result : std::uint8_t { elements, positions };
template <sort_result> bool try_short_rows(const auto&... /*args*/) { return false; }
bool try_short_segments(const auto&... /*args*/) { return false; }

#endif

/// Sorts the numbers through CUB and returns true, unless there is a NaN, which it would order by its bits.
template <class Call, class Order, class Key, class... Value>
bool try_cub_sort(const Call& running, const Order& order, span<Key> keys, span<Value>... values) {
  if constexpr (SLUICE_COMPILES_FOR_GPU && Call::uses_fallback && radix_sortable<Key, Order> &&
                !(has_nan<Key> && Call::is_async) && ((sizeof(Value) <= largest_sorted_directly) && ...)) {
    if constexpr (has_part<part::radix_sort, Call>) {
      if constexpr (has_nan<Key>) {
        if (count_if_fn::run(running, keys, is_nan{}) != 0) {
          return false;
        }
      }
      run_cub_sort(running, order, std::pair(keys, buffer<Key>::scratch(running, extent_of(keys)).view()),
                   std::pair(values, buffer<Value>::scratch(running, extent_of(keys)).view())...);
      return true;
    }
  }
  return false;
}

/// The memory of one sort. Unless it is `in_place`, `source` shares none with `home`.
template <class View> struct stored_sort {
  View source;
  View home;
  bool in_place = true;

  /// If the caller has a spare copy, the result may be left there. The flag is false, and on the device.
  const View* spare = nullptr;
  bool* left_in_spare = nullptr;
};

/// `View` is a span, or a zip of two. It is not empty.
template <class Call, class View, class Order, class Groups>
void sort_stored(const Call& running, const stored_sort<View>& work, const Order& order, const Groups& groups) {
  const index_t size = work.home.extent();
  const auto with_spare = [&](auto use) {
    use(work.spare != nullptr ? *work.spare : spare_for<View>(running, size).view());
  };
#if SLUICE_HAS_KERNELS
  constexpr bool is_whole = std::same_as<Groups, one_group>;
  if constexpr (std::same_as<Groups, ragged_groups>) {
    if (try_short_segments(running, work.home, work.home, order, groups)) {
      return;
    }
  } else if constexpr (uses_kernels<Call, View::traits.blocked> && coded<element_t<View>, Order>) {
    const index_t cols = is_whole ? size : groups.common_length();
    const shape extent{size / cols, cols};
    if constexpr (!is_whole) {
      if (try_short_rows<sort_result::elements>(running, reshape(work.source, extent), reshape(work.home, extent),
                                                order)) {
        return;
      }
    }
    if (size >= radix_sort_tuning::least_elements &&
        cols * index_t{sizeof(element_t<View>)} >= radix_sort_tuning::least_row_bytes) {
      with_spare([&](const View& spare) {
        run_radix_sort(by_kernels{running}, sort_copies<View>{work.source, work.home, spare, work.in_place}, order,
                       extent, work.left_in_spare);
      });
      return;
    }
  }
#endif
  if constexpr (is_memory_view<View>) {
    if (!work.in_place) {
      running.copy(work.home.memory().data(), work.source.memory().data(), work.home.size() * sizeof(element_t<View>));
    }
  }
  with_spare([&](const View& spare) { merge_sort(running, work.home, spare, order, groups); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
