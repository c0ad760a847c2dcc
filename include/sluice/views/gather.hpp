// The elements at given indices.
#pragma once

#include <sluice/detail/views/all.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Without `Bounded`, the base does not know where it ends.
template <class Base, class Indices, bool Bounded = true>
class [[nodiscard]] gather_view : public view_base<gather_view<Base, Indices, Bounded>, typename Indices::extent_type> {
  using position = position_in<typename Indices::extent_type>;

public:
  using value_type = typename Base::value_type;
  using reference = typename Base::reference;
  static constexpr view_traits traits{.pack_size = std::min(Base::traits.pack_size, Indices::traits.pack_size),
                                      .writable = Base::traits.writable,
                                      .blocked = first_of(Base::traits.blocked, Indices::traits.blocked)};

  gather_view(Base base, Indices indices)
      : gather_view::view_base(indices.extent()), base_(std::move(base)), indices_(std::move(indices)) {}

  [[nodiscard]] bool rows_adjoin() const { return indices_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const {
    touches_out_of_order(base_, visit);
    touches_as_indices(indices_, visit);
  }

  /// The indices have to be evaluated before the elements can be loaded.
  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(position at, int count) const {
    const auto raw = indices_.template fetch<N>(at, count);
    return fetch_each<N>(base_, count, [&](int k) { return place(indices_.evaluate(raw[k])); });
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    return base_.evaluate(raw);
  }

  [[nodiscard]] SLUICE_DEVICE reference element(position at) const { return base_.element(place(read(indices_, at))); }

  template <int N> SLUICE_DEVICE void store(position at, const pack<value_type, N>& values, int count) const {
    const auto raw = indices_.template fetch<N>(at, count);
    store_each(base_, values, count, [&](int k) { return place(indices_.evaluate(raw[k])); });
  }

private:
  template <class Index> [[nodiscard]] SLUICE_DEVICE index_t place(Index index) const {
    if constexpr (Bounded) {
      SLUICE_CHECK_INDEX(gather, index, base_.extent());
    }
    return static_cast<index_t>(index);
  }

  Base base_;
  Indices indices_;
};

/// What Thrust's forms index, of which they are given only the start. It may reach as far as its allocation does.
struct whole_allocation : order_keeping_map {
  SLUICE_DEVICE index_t operator()(index_t i) const { return i; }

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const {
    base.touches([&](region touched) {
      if (touched.row_bytes == 0 && touched.start != nullptr) {
        const auto [start, bytes] = allocation_around(touched.start);
        touched = region(start, 1, bytes, 0);
        touched.is_guessed = true;
      }
      touched.in_order = false;
      visit(touched);
    });
  }
};

template <iterator_like It> auto table_from(It first) {
  return remap_view(as_view(unbounded_from(first)), whole_allocation{}, index_t{0});
}

template <iterator_like It, index_range Indices> auto gather_from(It first, const Indices& indices) {
  return gather_view<decltype(table_from(first)), view_t<const Indices&>, false>(table_from(first), as_view(indices));
}

struct gather_fn : indexing_definition {
  static constexpr const char* name = "gather";

  template <device_range R, index_range Indices> static auto view(R&& range, Indices&& indices) {
    return gather_view(as_flat_view(std::forward<R>(range)), as_sized_view(std::forward<Indices>(indices)));
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write x | sl::views::gather(indices), with a device range of integers");
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | gather(indices)` yields `x[i]` for each index, in the indices' shape. As a destination it scatters.
/// Only SLUICE_CHECKED tests the indices.
inline constexpr detail::algorithm<detail::gather_fn> gather{};

} // namespace SLUICE_NAMESPACE::views
