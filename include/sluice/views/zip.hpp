// Several ranges side by side, as tuples.
#pragma once

#include <sluice/views/as_matrix.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Each base's fetched data, kept apart until an element is asked for.
template <class... Fetched> struct zipped_packs {
  cuda::std::tuple<Fetched...> parts;

  SLUICE_DEVICE auto operator[](int k) const { return get(k, std::index_sequence_for<Fetched...>{}); }
  template <class Raw> SLUICE_DEVICE void set(int k, const Raw& raw) {
    set(k, raw, std::index_sequence_for<Fetched...>{});
  }

private:
  template <std::size_t... Part>
  [[nodiscard]] SLUICE_DEVICE auto get(int k, std::index_sequence<Part...> /*each*/) const {
    return cuda::std::make_tuple(cuda::std::get<Part>(parts)[k]...);
  }
  template <class Raw, std::size_t... Part>
  SLUICE_DEVICE void set(int k, const Raw& raw, std::index_sequence<Part...> /*each*/) {
    (cuda::std::get<Part>(parts).set(k, cuda::std::get<Part>(raw)), ...);
  }
};

template <class... Fetched> SLUICE_DEVICE zipped_packs<Fetched...> side_by_side_packs(const Fetched&... parts) {
  return {{parts...}};
}

template <class... Bases> constexpr view_traits zipped_traits() {
  constexpr int loaded = ((Bases::traits.generated && !Bases::traits.hides_loads ? 0 : Bases::traits.bytes) + ...);
  constexpr int bytes = loaded > 0 ? loaded : (Bases::traits.bytes + ...);
  return {.pack_size = std::min({Bases::traits.pack_size..., values_in<char[bytes]>(largest_kernel_row)}),
          .bytes = bytes,
          .writable = (Bases::traits.writable && ...),
          .column_major = (Bases::traits.column_major || ...),
          .generated = (Bases::traits.generated && ...),
          .hides_loads = (Bases::traits.generated && ...) && (Bases::traits.hides_loads || ...),
          .tees = (Bases::traits.tees || ...),
          .takes_any = (Bases::traits.takes_any || ...),
          .blocked = (Bases::traits.blocked || ...) || blocks_kernels<cuda::std::tuple<typename Bases::value_type...>>,
          .stores_by_warp = (warp_destination<Bases> || ...),
          .peeks = (Bases::traits.peeks || ...)};
}

/// One base of a zip. They are base classes, not a tuple's members, so that their layout is the same on
/// the host and on the device whatever lambdas they hold.
template <std::size_t Part, class Base> struct zip_part {
  Base view;
};

template <class Extent, class Each, class... Bases> class zip_view;

template <class Extent, std::size_t... Part, class... Bases>
class [[nodiscard]] zip_view<Extent, std::index_sequence<Part...>, Bases...>
    : public view_base<zip_view<Extent, std::index_sequence<Part...>, Bases...>, Extent>, zip_part<Part, Bases>... {
  using position = position_in<Extent>;

public:
  using value_type = cuda::std::tuple<typename Bases::value_type...>;
  using reference = cuda::std::tuple<typename Bases::reference...>;
  using peeked = cuda::std::tuple<typename peeked_from<Bases>::type...>;
  static constexpr view_traits traits = zipped_traits<Bases...>();

  explicit zip_view(Extent extent, Bases... bases)
      : zip_view::view_base(extent), zip_part<Part, Bases>{std::move(bases)}... {}

  template <class Use> auto with_bases(Use use) const { return use(zip_part<Part, Bases>::view...); }
  template <std::size_t Only> [[nodiscard]] SLUICE_FN const auto& part() const {
    return zip_part<Only, std::tuple_element_t<Only, std::tuple<Bases...>>>::view;
  }
  [[nodiscard]] bool rows_adjoin() const { return (zip_part<Part, Bases>::view.rows_adjoin() && ...); }
  template <class Visit> void touches(Visit&& visit) const { (zip_part<Part, Bases>::view.touches(visit), ...); }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(position at, int count) const {
    using packs = zipped_packs<decltype(std::declval<const Bases&>().template fetch<N>(at, count))...>;
#if SLUICE_HAS_KERNELS
    // One test for all parts. nvcc makes no branch of a narrow part's own, and issues its slow path every time.
    if constexpr ((loads_wide<Bases, N> && ...) && ((N * sizeof(typename Bases::value_type) < 16) || ...)) {
      if (count == N && (zip_part<Part, Bases>::view.template is_aligned<N>(at) && ...)) {
        return packs{{zip_part<Part, Bases>::view.template fetch_aligned<N>(at)...}};
      }
    }
#endif
    return packs{{zip_part<Part, Bases>::view.template fetch<N>(at, count)...}};
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    return value_type{zip_part<Part, Bases>::view.evaluate(cuda::std::get<Part>(raw))...};
  }

  template <std::size_t Only, class Raw> [[nodiscard]] SLUICE_DEVICE auto evaluate_part(const Raw& raw) const {
    return part<Only>().evaluate(cuda::std::get<Only>(raw));
  }

  [[nodiscard]] SLUICE_DEVICE peeked peek(position at) const {
    return peeked{detail::peek(zip_part<Part, Bases>::view, at)...};
  }

  /// References to the members that can be written, and the values of the others.
  [[nodiscard]] SLUICE_DEVICE reference element(position at) const {
    return reference{reference_to(zip_part<Part, Bases>::view, at)...};
  }

  template <int N> SLUICE_DEVICE void store(position at, const pack<value_type, N>& values, int count) const {
    (zip_part<Part, Bases>::view.store(at, members<Part>(values, count), count), ...);
  }

#if SLUICE_HAS_KERNELS
  template <int N> SLUICE_DEVICE void store_by_warp(index_t first, const pack<value_type, N>& values, int count) const {
    const int mine = share_of(count - (lane_index() * N), N);
    const auto store_part = [&]<class Base>(const Base& base, const auto& part) {
      if constexpr (warp_destination<Base>) {
        base.store_by_warp(first, part, count);
      } else if (mine > 0) {
        base.store(first + (lane_index() * N), part, mine);
      }
    };
    (store_part(zip_part<Part, Bases>::view, members<Part>(values, mine)), ...);
  }
#endif

private:
  template <std::size_t Member, int N>
  SLUICE_DEVICE static pack<cuda::std::tuple_element_t<Member, value_type>, N>
  members(const pack<value_type, N>& values, int count) {
    pack<cuda::std::tuple_element_t<Member, value_type>, N> each;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        each.set(k, cuda::std::get<Member>(values[k]));
      }
    }
    return each;
  }
};

template <class V> inline constexpr bool is_zip = false;
template <class... Parameters> inline constexpr bool is_zip<zip_view<Parameters...>> = true;

/// The shape of the first two-dimensional view, or else the length of the last view.
template <class First, class... Rest> auto leading_extent(const First& first, const Rest&... rest) {
  if constexpr (grid_view<First> || sizeof...(Rest) == 0) {
    return first.extent();
  } else {
    return leading_extent(rest...);
  }
}

template <class A, class B> void check_same_extent(const char* who, A a, B b) {
  bool same = count_of(a) == count_of(b);
  if constexpr (std::same_as<A, B>) {
    same = a == b;
  }
  if (!same) {
    bad_shape(who, "the inputs differ: one has ", a, " elements, another ", b);
  }
}

template <lazy_view... Views> auto zip_views(const char* who, Views... views) {
  const auto extent = leading_extent(views...);
  (check_same_extent(who, views.extent(), extent), ...);
  using Extent = std::remove_const_t<decltype(extent)>;
  return zip_view<Extent, std::index_sequence_for<Views...>, decltype(addressed_like(views, extent))...>(
      extent, addressed_like(std::move(views), extent)...);
}

/// Two destinations side by side, as far as the shorter goes.
template <device_range A, device_range B> auto zip_destinations(A& a, B& b) {
  const auto first = flat(as_destination(a));
  const auto second = flat(as_destination(b));
  const index_t room = std::min(first.extent(), second.extent());
  return zip_views("zip", slice(first, 0, room), slice(second, 0, room));
}

struct zip_fn {
  template <any_range First, any_range... Rest> [[nodiscard]] auto operator()(First&& first, Rest&&... rest) const {
    if constexpr ((device_range<First> && ... && device_range<Rest>)) {
      return zip_views("zip", as_sized_view(std::forward<First>(first)), as_sized_view(std::forward<Rest>(rest))...);
    } else {
      refuse_host_range<First>();
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `zip(a, b, ...)` yields tuples. Throws `shape_error` unless the lengths, and any shapes, are equal.
/// It keeps a matrix's shape, and is a destination if every part is.
inline constexpr detail::zip_fn zip{};

} // namespace SLUICE_NAMESPACE::views
