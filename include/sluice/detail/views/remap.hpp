// The adaptor behind every view that only picks or rearranges elements.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What a map makes of adjacent positions, which decides whether its loads and stores can be wide.
enum class run : std::uint8_t { adjacent, reversed, repeated, scattered };

/// The defaults for a map: a function from a view's positions to those of its base.
struct position_map {
  static constexpr run runs = run::scattered;

  /// False if several positions lead to one element, so that writing would be a race by design.
  static constexpr bool writable = true;

  template <class Base> static constexpr bool column_major = Base::traits.column_major;
  template <class Base> static bool rows_adjoin(const Base& /*base*/) { return false; }

  /// For a map that follows a user's indices, to test where they lead.
  template <class Base, class At> SLUICE_DEVICE static void check(const Base& /*base*/, At /*to*/) {}

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const {
    touches_out_of_order(base, visit);
  }
};

template <class Base, class Map, class Extent>
class [[nodiscard]] remap_view : public view_base<remap_view<Base, Map, Extent>, Extent> {
  using position = position_in<Extent>;
  static constexpr bool repeats = Map::runs == run::repeated && !Base::traits.blocked; // Then a pack is one load.

public:
  using value_type = typename Base::value_type;
  static constexpr view_traits traits{
      .pack_size = repeats ? 16 : Base::traits.pack_size,
      .bytes = Map::writable ? Base::traits.bytes : (Base::traits.bytes + 3) / 4, // Repeats come soon, from the cache.
      .filtered = Base::traits.filtered,
      .writable = Base::traits.writable && Map::writable,
      .column_major = Map::template column_major<Base>,
      .generated = Base::traits.generated,
      .hides_loads = Base::traits.hides_loads,
      .tees = Base::traits.tees,
      .takes_any = Base::traits.takes_any,
      .blocked = Base::traits.blocked};
  using reference = std::conditional_t<Map::writable, typename Base::reference, value_type>;

  remap_view(Base base, Map map, Extent extent)
      : remap_view::view_base(extent), base_(std::move(base)), map_(std::move(map)) {}

  [[nodiscard]] const Base& base() const { return base_; }
  [[nodiscard]] const Map& map() const { return map_; }
  [[nodiscard]] bool rows_adjoin() const { return map_.rows_adjoin(base_); }
  template <class Visit> void touches(Visit&& visit) const { map_.touches(base_, visit); }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(position at, int count) const {
    if constexpr (Map::runs == run::adjacent || N == 1) {
      return base_.template fetch<N>(locate(at), count);
    } else if constexpr (Map::runs == run::repeated) {
      const auto one = base_.template fetch<1>(locate(at), 1);
      return rearranged<N>([&](int /*k*/) { return one[0]; });
    } else {
      if constexpr (Map::runs == run::reversed) {
        if (count == N) {
          const auto backwards = base_.template fetch<N>(locate(at + (N - 1)), N);
          return rearranged<N>([&](int k) { return backwards[N - 1 - k]; });
        }
      }
      return fetch_each<N>(base_, count, [&](int k) { return locate(at + k); });
    }
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE auto evaluate(const Raw& raw) const { return base_.evaluate(raw); }

  [[nodiscard]] SLUICE_DEVICE reference element(position at) const { return base_.element(locate(at)); }

  template <int N> SLUICE_DEVICE void store(position at, const pack<value_type, N>& values, int count) const {
    if constexpr (Map::runs == run::adjacent) {
      base_.store(locate(at), values, count);
    } else if constexpr (Map::runs != run::reversed) {
      store_each(base_, values, count, [&](int k) { return locate(at + k); });
    } else if (count == N) {
      pack<value_type, N> backwards;
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        backwards.set(k, values[N - 1 - k]);
      }
      base_.store(locate(at + (N - 1)), backwards, N);
    } else {
      store_each(base_, values, count, [&](int k) { return locate(at + k); });
    }
  }

private:
  [[nodiscard]] SLUICE_DEVICE auto locate(position at) const {
    const auto to = map_(at);
    Map::check(base_, to);
    return to;
  }

  template <int N, class RawAt> [[nodiscard]] SLUICE_DEVICE auto rearranged(RawAt raw_at) const {
    decltype(base_.template fetch<N>(map_(position{}), 0)) fetched;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      fetched.set(k, raw_at(k));
    }
    return fetched;
  }

  Base base_;
  Map map_;
};

struct transpose_map : position_map {
  template <class Base> static constexpr bool column_major = !Base::traits.column_major;

  bool is_layout_left = false; ///< Whether it is the layout of an `mdspan`, and no transpose that the user asked for.

  SLUICE_DEVICE cell operator()(cell at) const { return {at.col, at.row}; }
};

template <class V> using transposed_view = remap_view<V, transpose_map, shape>;

/// A map that leaves the elements in the same order.
struct order_keeping_map : position_map {
  static constexpr run runs = run::adjacent;

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const { base.touches(visit); }
};

/// It changes nothing but the view's type.
struct identity_map : order_keeping_map {
  template <class At> SLUICE_DEVICE At operator()(At at) const { return at; }
  template <class Base> static bool rows_adjoin(const Base& base) { return base.rows_adjoin(); }
};

} // namespace SLUICE_NAMESPACE::detail
