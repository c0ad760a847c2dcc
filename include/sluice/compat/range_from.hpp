// Turns an iterator and a count into a range. Thrust's iterators are taken apart as far as they allow.
#pragma once

#include <sluice/compat/iterator_view.hpp>
#include <sluice/views/reverse.hpp>
#include <sluice/views/transform.hpp>
#include <sluice/views/zip.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/type_traits/unwrap_contiguous_iterator.h>

namespace SLUICE_NAMESPACE::detail {

template <class It> using base_of = std::remove_cvref_t<decltype(std::declval<It>().base())>;

template <class It>
concept reverses_memory =
    (is_instance<It, reverse_device_iterator> || std::same_as<It, thrust::reverse_iterator<base_of<It>>>) &&
    !fancy_iterator<base_of<It>> && !own_view_iterator<base_of<It>>;

/// Not one whose function gives references.
template <class It>
concept transforms_values = is_instance<It, thrust::transform_iterator> &&
                            std::same_as<typename It::reference, lasting_t<typename It::value_type>>;

/// Calls a transform iterator's function as that does.
template <class It> struct function_in : whole_element {
  decltype(std::declval<It>().functor()) f;

  SLUICE_DEVICE typename It::value_type operator()(const std::iter_value_t<base_of<It>>& element) { return f(element); }
};

/// The view that a transform or a zip is made of. Of any other iterator, its own.
template <class It> auto parts_of(It first, index_t count) {
  if constexpr (transforms_values<It>) {
    return transform_view(parts_of(first.base(), count), function_in<It>{{}, first.functor()});
  } else if constexpr (is_instance<It, thrust::zip_iterator>) {
    return [&]<std::size_t... Part>(const auto& members, std::index_sequence<Part...> each) {
      return zip_view<index_t, decltype(each), view_t<decltype(range_from(cuda::std::get<Part>(members), 0))>...>(
          count, as_view(range_from(cuda::std::get<Part>(members), count))...);
    }(first.get_iterator_tuple(), members_of<decltype(first.get_iterator_tuple())>{});
  } else {
    return as_view(range_from(first, count));
  }
}

template <class It>
concept has_useful_parts = (transforms_values<It> || is_instance<It, thrust::zip_iterator>) && requires(It it) {
  requires !decltype(parts_of(it, 0))::traits.blocked;
  requires std::same_as<typename decltype(parts_of(it, 0))::value_type, typename It::value_type>;
};

template <iterator_like It> auto range_from(It first, index_t count) {
  [[maybe_unused]] const auto size = static_cast<std::size_t>(checked_length("iterator range", count));
  if constexpr (own_memory_iterator<It>) {
    return span(first.position(), size);
  } else if constexpr (own_view_iterator<It>) {
    return first.next(count);
  } else if constexpr (thrust::is_contiguous_iterator_v<It>) {
    return span(size == 0 ? nullptr : thrust::unwrap_contiguous_iterator(first), size);

  } else if constexpr (reverses_memory<It>) {
    return views::reverse(range_from(first.base() - count, count));
  } else if constexpr (has_useful_parts<It>) {
    return iterator_view(first, count, parts_of(first, count));
  } else {
    return iterator_view(first, count);
  }
}

/// What Thrust's forms index, of which they are given only the start. It may reach as far as its allocation does.
struct whole_allocation : order_keeping_map {
  SLUICE_DEVICE index_t operator()(index_t i) const { return i; }

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const {
    base.touches([&](region touched) {
      if (touched.row_bytes == 0 && touched.start != nullptr && !touched.is_guessed) {
        const auto [start, bytes] = allocation_around(touched.start);
        touched = region(start, 1, bytes, 0);
        touched.is_guessed = true;
      }
      touched.in_order = false;
      visit(touched);
    });
  }
};

/// Its end is not known, so it claims no elements.
template <iterator_like It> auto table_from(It first) {
  const auto elements = [&] {
    if constexpr (own_view_iterator<It>) {
      return first.next(INT64_MAX);
    } else if constexpr (own_memory_iterator<It>) {
      return span(first.position(), 0);
    } else if constexpr (fancy_iterator<It>) {
      return iterator_view(first, 0);
    } else {
      return span(thrust::unwrap_contiguous_iterator(first), 0);
    }
  }();
  return remap_view(as_view(elements), whole_allocation{}, index_t{0});
}

} // namespace SLUICE_NAMESPACE::detail
