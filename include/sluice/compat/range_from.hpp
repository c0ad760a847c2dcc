// Turns an iterator and a count into a range, so that each iterator form is a line over the range form.
#pragma once

#include <sluice/compat/sides.hpp>
#include <sluice/detail/run_as_call.hpp>
#include <sluice/memory/span.hpp>

#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

namespace SLUICE_NAMESPACE::detail {

/// compat/iterator_view.hpp defines it.
template <class It> class foreign_view;

template <class It>
concept own_view_iterator = requires(It it) { it.next(index_t{}); };

template <iterator_like It> auto range_from(It first, index_t count) {
  const auto size = static_cast<std::size_t>(checked_length("iterator range", count));
  if constexpr (own_memory_iterator<It>) {
    return span(first.position(), size);
  } else if constexpr (own_view_iterator<It>) {
    return first.next(count);
  } else if constexpr (thrust::is_contiguous_iterator_v<It>) {
    return span(size == 0 ? nullptr : thrust::unwrap_contiguous_iterator(first), size);
  } else {
    return foreign_view<It>(first, count);
  }
}

template <class It>
concept foreign_iterator =
    iterator_like<It> && !own_memory_iterator<It> && !own_view_iterator<It> && !thrust::is_contiguous_iterator_v<It>;

/// Whether a call on these iterators can go to one of Thrust's own algorithms, where that keeps sluice's rules.
/// On a GPU they are many times faster than the fallback's tasks.
template <class Call, class In, class Out>
concept suits_thrusts_own = SLUICE_COMPILES_FOR_GPU == 1 && !Call::is_async &&
                            (foreign_iterator<In> || foreign_iterator<Out>) && dereferenceable<Out>;

/// The range that Thrust's `gather` and `scatter` index into. They are not told where it ends, so it claims no
/// elements.
template <iterator_like It> auto unbounded_from(It first) {
  if constexpr (own_view_iterator<It>) {
    return first.next(INT64_MAX);
  } else if constexpr (thrust::is_contiguous_iterator_v<It> && !own_memory_iterator<It>) {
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
template <class A, class Call, class It, class... Args>
auto run_on_iterators(const Call& running, It first, It last, const Args&... arguments) {
  return with_ranges(
      last - first, [&](auto&... converted) { return A::run(running, converted...); }, first, arguments...);
}

/// An iterator moved on by a count that an algorithm has returned.
template <class It, class Count> It after(It first, const Count& count) {
  static_assert(std::integral<Count>,
                "sluice: the host has to wait for this iterator; under async, use the range form");
  return first + static_cast<typename std::iterator_traits<It>::difference_type>(count);
}

} // namespace SLUICE_NAMESPACE::detail
