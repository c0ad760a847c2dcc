// The windows that a view is made of, position for position. A kernel supplies those itself, and fetches the rest.
#pragma once

#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/windows.hpp>
#include <sluice/views/filter.hpp>
#include <sluice/views/tee.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A position in both forms, since flat views and matrices may lie over one another.
struct spot {
  cell in_matrix;
  index_t in_sequence;

  template <class V> [[nodiscard]] SLUICE_DEVICE auto in() const {
    if constexpr (grid_view<V>) {
      return in_matrix;
    } else {
      return in_sequence;
    }
  }
};

/// Whether a view's raw data are its base's, at the same position.
template <class V> inline constexpr bool fetches_as_base = false;
template <class Base, class F> inline constexpr bool fetches_as_base<transform_view<Base, F>> = !Base::traits.peeks;
template <class Base, class Keep> inline constexpr bool fetches_as_base<filter_view<Base, Keep>> = true;
template <class Base> inline constexpr bool fetches_as_base<gaps_view<Base>> = true;
template <class Base> inline constexpr bool fetches_as_base<flatten_view<Base>> = true;

template <class V> inline constexpr bool is_tee = false;
template <class Base, class Out> inline constexpr bool is_tee<tee_view<Base, Out>> = true;

template <class V> using view_under = std::remove_cvref_t<decltype(std::declval<const V&>().base())>;

struct windows_found {
  int count = 0;
  int other_bytes = 0;         ///< That the rest of the view loads for each element.
  bool blocked = false;        ///< Whether anything keeps it off the kernels, besides the size of a window.
  bool stores_sources = false; ///< Whether its products must be stored first.

  constexpr windows_found operator+(const windows_found& more) const {
    return {count + more.count, other_bytes + more.other_bytes, blocked || more.blocked,
            stores_sources || more.stores_sources};
  }
};

template <class V> consteval windows_found find_windows();

/// Whether a tile is loaded from the source itself. One with windows or products of its own is quicker stored first.
template <class Windows>
inline constexpr bool loads_source =
    !has_products<typename Windows::source_type> && find_windows<typename Windows::source_type>().count == 0;

template <class Extent, class Each, class... Bases>
consteval windows_found find_windows_in_zip(const zip_view<Extent, Each, Bases...>* /*zip*/) {
  return (find_windows<Bases>() + ...);
}

template <class V> consteval windows_found find_windows() {
  if constexpr (is_windows<V>) {
    return {.count = 1, .blocked = V::source_type::traits.blocked, .stores_sources = !loads_source<V>};
  } else if constexpr (fetches_as_base<V>) {
    return find_windows<view_under<V>>();
  } else if constexpr (is_tee<V>) {
    using Out = std::remove_cvref_t<decltype(std::declval<const V&>().destination())>;
    return find_windows<view_under<V>>() +
           windows_found{.blocked = Out::traits.blocked, .stores_sources = has_products<Out>};
  } else if constexpr (is_zip<V>) {
    return find_windows_in_zip(static_cast<const V*>(nullptr));
  } else {
    return {.other_bytes = V::traits.bytes, .blocked = V::traits.blocked, .stores_sources = has_products<V>};
  }
}

template <class V> inline constexpr windows_found windows_in = find_windows<V>();

template <class Zip, std::size_t Part>
using part_of = std::remove_cvref_t<decltype(std::declval<const Zip&>().template part<Part>())>;

/// Windows are numbered from left to right.
template <int Number, std::size_t Part = 0, class V> SLUICE_FN const auto& nth_windows(const V& view) {
  if constexpr (is_windows<V>) {
    return view; // NOLINT(*-return-const-ref-*)
  } else if constexpr (!is_zip<V>) {
    return nth_windows<Number>(view.base());
  } else if constexpr (Number < windows_in<part_of<V, Part>>.count) {
    return nth_windows<Number>(view.template part<Part>());
  } else {
    return nth_windows<Number - windows_in<part_of<V, Part>>.count, Part + 1>(view);
  }
}

template <class V, int Number>
using nth_windows_t = std::remove_cvref_t<decltype(nth_windows<Number>(std::declval<const V&>()))>;

template <int N, int First = 0, class V, class Given>
SLUICE_DEVICE auto fetch_beside_windows(const V& view, const spot& at, const Given& given);

template <class Zip, std::size_t... Part> consteval int windows_before(std::index_sequence<Part...> /*earlier*/) {
  return (0 + ... + windows_in<part_of<Zip, Part>>.count);
}

template <int N, int First, class Zip, class Given, std::size_t... Part>
SLUICE_DEVICE auto fetch_parts(const Zip& zip, const spot& at, const Given& given,
                               std::index_sequence<Part...> /*all*/) {
  return side_by_side_packs(fetch_beside_windows<N, First + windows_before<Zip>(std::make_index_sequence<Part>{})>(
      zip.template part<Part>(), at, given)...);
}

/// `view.fetch<N>` of a whole pack, but for windows number i, whose raw data are `given.windows<i>()`.
template <int N, int First, class V, class Given>
SLUICE_DEVICE auto fetch_beside_windows(const V& view, const spot& at, const Given& given) {
  if constexpr (windows_in<V>.count == 0) {
    return view.template fetch<N>(at.in<V>(), N);
  } else if constexpr (is_windows<V>) {
    return given.template windows<First>();
  } else if constexpr (is_zip<V>) {
    return fetch_parts<N, First>(view, at, given, members_of<typename V::value_type>{});
  } else if constexpr (is_tee<V>) {
    return V::template around<N>(fetch_beside_windows<N, First>(view.base(), at, given), at.in<V>(), N);
  } else {
    return fetch_beside_windows<N, First>(view.base(), at, given);
  }
}

} // namespace SLUICE_NAMESPACE::detail
