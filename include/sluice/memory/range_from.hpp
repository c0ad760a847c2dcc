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

} // namespace SLUICE_NAMESPACE::detail
