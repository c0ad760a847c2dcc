// Turns an iterator and a count into a range, so that each iterator form is a line over the range form.
#pragma once

#include <sluice/core/iterators.hpp>
#include <sluice/memory/span.hpp>

#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

namespace SLUICE_NAMESPACE::detail {

/// views/foreign.hpp defines it.
template <class I> class foreign_view;

template <class I>
concept own_memory_iterator = requires(I it) { requires std::is_pointer_v<decltype(it.position())>; };

template <class I>
concept own_view_iterator = requires(I it) { it.next(index_t{}); };

template <iterator_like I> auto range_from(I first, index_t count) {
  const auto size = static_cast<std::size_t>(checked_length("iterator range", count));
  if constexpr (own_memory_iterator<I>) {
    return span(first.position(), size);
  } else if constexpr (own_view_iterator<I>) {
    return first.next(count);
  } else if constexpr (thrust::is_contiguous_iterator_v<I>) {
    return span(size == 0 ? nullptr : thrust::unwrap_contiguous_iterator(first), size);
  } else {
    return foreign_view<I>(first, count);
  }
}

template <class I>
concept foreign_iterator =
    iterator_like<I> && !own_memory_iterator<I> && !own_view_iterator<I> && !thrust::is_contiguous_iterator_v<I>;

/// Whether a call on these iterators can go to one of Thrust's own algorithms, where that keeps sluice's rules.
/// On a GPU they are many times faster than the fallback's tasks.
template <class Call, class In, class Out>
concept suits_thrusts_own = SLUICE_COMPILES_FOR_GPU == 1 && !Call::is_async &&
                            (foreign_iterator<In> || foreign_iterator<Out>) && dereferenceable<Out>;

/// The range that Thrust's `gather` and `scatter` index into. They are not told where it ends, so it claims no
/// elements.
template <iterator_like I> auto unbounded_from(I first) {
  if constexpr (own_view_iterator<I>) {
    return first.next(INT64_MAX);
  } else if constexpr (thrust::is_contiguous_iterator_v<I> && !own_memory_iterator<I>) {
    return span(thrust::unwrap_contiguous_iterator(first), 0);
  } else {
    return range_from(first, 0);
  }
}

/// Returns `use(arguments...)`, with each iterator made a range of `count` elements.
template <class Use, class... Args> auto with_ranges(index_t count, Use use, const Args&... arguments) {
  const auto range_or_value = [count]<class Arg>(const Arg& argument) {
    if constexpr (iterator_like<Arg>) {
      return range_from(argument, count);
    } else {
      return plain(argument);
    }
  };
  return [&](auto&&... converted) { return use(converted...); }(range_or_value(arguments)...);
}

/// Runs the range form of the algorithm `A` on iterators.
template <class A, class Call, class I, class... Args>
auto run_on_iterators(const Call& running, I first, I last, const Args&... arguments) {
  return with_ranges(
      last - first, [&](auto&... converted) { return A::run(running, converted...); }, first, arguments...);
}

/// An iterator moved on by a count that an algorithm has returned.
template <class I, class Count> I after(I first, const Count& count) {
  static_assert(std::integral<Count>,
                "sluice: the host has to wait for this iterator; under async, use the range form");
  return first + static_cast<typename std::iterator_traits<I>::difference_type>(count);
}

} // namespace SLUICE_NAMESPACE::detail
