// The elements at given indices.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Without `Bounded`, the base does not know where it ends.
template <class Base, class Indices, bool Bounded = true>
class [[nodiscard]] gather_view : public view_base<gather_view<Base, Indices, Bounded>, typename Indices::extent_type> {
  using position = position_in<typename Indices::extent_type>;

public:
  using value_type = typename Base::value_type;
  using reference = typename Base::reference;
  static constexpr view_traits traits{.pack_size = std::min(Base::traits.pack_size, Indices::traits.pack_size),
                                      .bytes = Base::traits.bytes,
                                      .writable = Base::traits.writable,
                                      .takes_any = Base::traits.takes_any,
                                      .blocked = Base::traits.blocked || Indices::traits.blocked};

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

struct gather_fn {
  static constexpr step_traits traits{.name = "gather", .kind = step_kind::lazy, .binds_a_range = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (index_range<Args> && ...);

  template <device_range R, index_range Indices> static auto view(R&& range, Indices&& indices) {
    return gather_view(as_flat_view(std::forward<R>(range)), as_sized_view(std::forward<Indices>(indices)));
  }

  SLUICE_USAGE("x | sl::views::gather(indices), with a device range of integers")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | gather(indices)` yields `x[i]` for each index, in the indices' shape. As a destination it scatters.
/// Only SLUICE_CHECKED tests the indices.
inline constexpr detail::algorithm<detail::gather_fn> gather{};

} // namespace SLUICE_NAMESPACE::views
