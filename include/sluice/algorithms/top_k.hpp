// The k greatest elements, and where they are.
#ifndef SLUICE_ALGORITHMS_TOP_K_HPP
#define SLUICE_ALGORITHMS_TOP_K_HPP

#include <sluice/detail/algorithms/radix_select.hpp>
#include <sluice/detail/algorithms/sort_adjacent.hpp>
#include <sluice/views/elements.hpp>
#include <sluice/views/gather.hpp>
#include <sluice/views/iota.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/select_rows.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

struct with_index {
  template <class T> SLUICE_DEVICE indexed<T> operator()(index_t index, const T& value) const { return {index, value}; }
};

/// One element from each run of `step`, at a place that follows no pattern that the data may have.
template <class In> struct sample_of {
  using value_type = indexed<typename In::value_type>;
  static constexpr index_t step = 512;
  In in;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    const index_t at = (i * step) + static_cast<index_t>((static_cast<std::uint64_t>(i) * 0x9E3779B97F4A7C15U) >> 55U);
    return {at, read(in, at)};
  }
};

/// Whether an element comes no later than a given one in the result's order.
template <class T> struct not_after {
  radix_key_t<T> key;
  index_t index;

  SLUICE_DEVICE bool operator()(index_t position, const T& value) const {
    return radix_key(value) > key || (radix_key(value) == key && position <= index);
  }
};

/// Finds the element that comes last in that order.
template <class T> struct last_in_order {
  using state = not_after<T>;
  using result = state;
  static constexpr bool commutative = false;

  [[nodiscard]] SLUICE_DEVICE static state lift(const indexed<T>& element, index_t /*position*/) {
    return {radix_key(element.value), element.index};
  }
  SLUICE_DEVICE state operator()(state a, state b) const {
    return b.key < a.key || (b.key == a.key && b.index > a.index) ? b : a;
  }
  [[nodiscard]] SLUICE_DEVICE static result finish(state last, index_t /*origin*/) { return last; }
  [[nodiscard]] SLUICE_FN static result empty() { return {}; }
};

struct greatest_first {
  template <class T> SLUICE_DEVICE bool operator()(const indexed<T>& a, const indexed<T>& b) const {
    return radix_key(a.value) > radix_key(b.value);
  }
};

/// Writes the `out.size()` greatest of some `indexed` elements, which it may reorder, to `out`. Equal ones keep their
/// order. A few are sorted in less time than the passes of a selection take to launch.
template <class Call, class T> void select_stored(const Call& running, span<indexed<T>> in, span<indexed<T>> out) {
  constexpr std::size_t most_to_sort = 1 << 14;
  if (in.size() > most_to_sort) {
    radix_select(running, memory_view(in), out);
  } else {
    sort_groups(running, in, greatest_first{}, sorted_groups{divider(extent_of(in))});
    running.copy(out.data(), in.data(), out.size() * sizeof(indexed<T>));
  }
}

/// The k-th greatest of a sample is no greater than the k-th of all. So one compaction leaves a few candidates, among
/// which are all that are wanted. Returns false if the input is too short or too long for that, or there are too many.
template <class Call, class In, class T>
bool select_through_sample(const Call& running, const In& in, span<indexed<T>> out) {
  constexpr index_t step = sample_of<In>::step;
  const index_t size = in.extent();
  const index_t room = 2 * step * (extent_of(out) + 16); // Twice as many candidates as are likely.
  if (size / 8 <= room || size > UINT32_MAX) {
    return false;
  }
  const auto sample = buffer<indexed<T>>::scratch(running, size / step);
  write(running, search_each(sample_of<In>{in}, size / step), memory_view(sample.view()));
  select_stored(running, sample.view(), out);
  const not_after<T> is_candidate = reduce_to(running, plan_reduction(memory_view(out), last_in_order<T>{}));

  // Their indices alone, and narrow ones, so that the compaction's tiles are as long as they can be.
  const auto indices = buffer<std::uint32_t>::scratch(running, room);
  const transform_view chosen(filter_view(views::zip(views::iota(size), in), is_candidate), get_member<0>{});
  const auto by = back_end<In::traits.blocked>(running);
  returned<index_t, Call> found_count(running);
  run_compact(by, chosen, memory_view(indices.view()), false, found_count.place());
  const index_t count = found_count.get();
  if (count <= room) {
    const auto found = slice(memory_view(indices.view()), 0, count);
    const auto candidates = buffer<indexed<T>>::scratch(running, count);
    write(running, transform_view(views::zip(found, gather_view(in, found)), with_index{}),
          memory_view(candidates.view()));
    select_stored(running, candidates.view(), out);
  }
  return count <= room;
}

/// Writes the `out.size()` greatest elements of a flat view to `out`. Equal ones keep their order.
template <class Call, class In, class T> void select_greatest(const Call& running, const In& in, span<indexed<T>> out) {
  if constexpr (!Call::is_async) {
    if (select_through_sample(running, in, out)) {
      return;
    }
  }
  radix_select(running, transform_view(views::zip(views::iota(in.size()), in), with_index{}), out);
}

struct top_k_fn {
  static constexpr step_traits traits{.name = "top_k", .lifts = lifting::own};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <class Call, device_range In>
    requires has_radix_key<element_t<In>>
  static auto run(const Call& running, In& in, std::integral auto k) {
    return of_all(running, flat(as_view(in)), destination_of(), k);
  }

  template <class Call, device_range In, device_range Out>
    requires has_radix_key<element_t<In>>
  static std::size_t run(const Call& running, In& in, Out& out, std::integral auto k) {
    return of_all(running, flat(as_view(in)), destination_of(out), k);
  }

  template <class Call, class V, class Destination>
  static auto each(const Call& running, each_row /*groups*/, const V& given, const Destination& to,
                   std::integral auto most) {
    using T = element_t<V>;
    const auto view = as_sized_view(given);
    const index_t k = at_most(traits.name, most, view.extent().cols);
    return sorted<T>(running, to, shape{view.extent().rows, k}, k, [&](span<indexed<T>> found) {
      if (view.extent().cols <= std::min<index_t>(INT32_MAX, view.extent().rows << 14U)) {
        run_select_rows(back_end<V::traits.blocked>(running), view, k, found.data());
        return;
      }
      for (index_t row = 0; row < view.extent().rows; ++row) { // Too few rows for a warp each.
        select_greatest(running, slice(flat(view), row * view.extent().cols, view.extent().cols),
                        found.subspan(static_cast<std::size_t>(row * k), static_cast<std::size_t>(k)));
      }
    });
  }

  template <class Call, class V, class... Args>
  static void each(const Call& /*running*/, const segment_offsets<V>& /*groups*/, const Args&... /*args*/) {
    static_assert(never<V>, "sluice: top_k is lifted by per_row and per_col; for segments, use per_segment's sort");
  }

  SLUICE_USAGE("sl::top_k(x, k), with elements that are numbers; to compare by a key, transform x first")

private:
  template <class Call, class V, class Destination>
  static auto of_all(const Call& running, const V& view, const Destination& to, std::integral auto most) {
    using T = element_t<V>;
    if constexpr (V::traits.filtered) {
      const auto survivors = to_vector(running, view);
      return then_settle(running, [&] { return of_all(running, as_view(survivors), to, most); });
    } else {
      const index_t k = at_most(traits.name, most, view.extent());
      return sorted<T>(running, to, k, k, [&](span<indexed<T>> found) { select_greatest(running, view, found); });
    }
  }

  /// Calls `select(span)`, and delivers each `k` of what it found in order.
  template <class T, class Call, class Destination, class Extent, class Select>
  static auto sorted(const Call& running, const Destination& to, Extent extent, index_t k, Select select) {
    return with_output<indexed<T>>(running, never_in_place<>(), to, extent, [&](const auto& out) {
      const auto found = buffer<indexed<T>>::scratch(running, count_of(extent));
      select(found.view());
      sort_groups(running, found.view(), greatest_first{}, sorted_groups{divider(k)});
      write(running, addressed_like(memory_view(found.view()), extent), out);
    });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `top_k(x, k)` gives a vector of the k greatest numbers as `indexed`, or of all if there are fewer: NaNs first, then
/// from the greatest down, and equal ones by index. It selects by radix, and sorts only the k. A large input of under
/// 2^32 elements is usually read once, and at worst, or under `async`, once for each 11 bits of an element and three
/// times more. A filtered input is stored first. Under `per_row` it gives a matrix with k columns.
inline constexpr detail::algorithm<detail::top_k_fn> top_k{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback/radix_sort.hpp>
#endif
