// A view rebuilt for one thread, so that adjacent elements share what a kernel's pack would: a division, or a block of
// random numbers. Only a task may hold one, because each thread copies its task.
#pragma once

#include <sluice/detail/views/inside_segments.hpp>
#include <sluice/detail/views/neighbours.hpp>
#include <sluice/detail/views/present.hpp>
#include <sluice/views/filter.hpp>
#include <sluice/views/random.hpp>
#include <sluice/views/tee.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Keeps the pack that holds the element last read. `Base` is a leaf that reads no memory.
template <class Base> class last_pack_view : public view_base<last_pack_view<Base>, index_t> {
  static constexpr int length = Base::traits.pack_size;

public:
  using value_type = typename Base::value_type;
  using reference = value_type;
  static constexpr view_traits traits = Base::traits.passed_on();

  explicit last_pack_view(Base base) : last_pack_view::view_base(base.extent()), base_(std::move(base)) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}

  template <int N> [[nodiscard]] pack<value_type, N> fetch(index_t i, int /*count*/) const {
    const auto within = static_cast<int>(static_cast<std::uint64_t>(i) % length);
    if (first_ != i - within) {
      first_ = i - within;
      held_ = base_.template fetch<length>(first_, length);
    }
    pack<value_type, N> one;
    one.set(0, held_[within]);
    return one;
  }
  [[nodiscard]] value_type evaluate(const value_type& raw) const { return base_.evaluate(raw); }

private:
  Base base_;
  mutable index_t first_ = -1;
  mutable pack<value_type, length> held_;
};

/// A `flatten_view` that divides only when it leaves the row of the element last used.
template <grid_view Base> class last_row_view : public view_base<last_row_view<Base>, index_t> {
public:
  using value_type = typename Base::value_type;
  using reference = typename Base::reference;
  static constexpr view_traits traits = flatten_view<Base>::traits;

  explicit last_row_view(Base base)
      : last_row_view::view_base(count_of(base.extent())),
        cols_(base.rows_adjoin() ? count_of(base.extent()) : base.extent().cols), base_(std::move(base)) {}

  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N> [[nodiscard]] auto fetch(index_t i, int count) const {
    return base_.template fetch<N>(locate(i), count);
  }
  template <class Raw> [[nodiscard]] auto evaluate(const Raw& raw) const { return base_.evaluate(raw); }
  [[nodiscard]] reference element(index_t i) const { return base_.element(locate(i)); }

private:
  [[nodiscard]] cell locate(index_t i) const {
    if (static_cast<std::uint64_t>(i - first_) >= static_cast<std::uint64_t>(cols_.divisor())) [[unlikely]] {
      row_ = cols_.split(i).row;
      first_ = row_ * cols_.divisor();
    }
    return {row_, i - first_};
  }

  divider cols_;
  Base base_;
  mutable index_t row_ = 0;
  mutable index_t first_ = 0;
};

/// The same elements, to be fetched one at a time. An adaptor that is not listed is kept as it is, with all below it.
template <class V> V remembering(const V& view) { return view; }

template <class T, class Distribution> auto remembering(const random_view<T, Distribution>& view) {
  return last_pack_view(view);
}
template <class Base> auto remembering(const flatten_view<Base>& view) {
  return last_row_view(remembering(view.base()));
}
template <class Base, class F> auto remembering(const transform_view<Base, F>& view) {
  return transform_view(remembering(view.base()), view.function());
}
template <class Base, class Keep> auto remembering(const filter_view<Base, Keep>& view) {
  return filter_view(remembering(view.base()), view.predicate());
}
template <class Base> auto remembering(const gaps_view<Base>& view) { return gaps_view(remembering(view.base())); }
template <class Base> auto remembering(const present_view<Base>& view) {
  return present_view<decltype(remembering(view.base()))>(remembering(view.base()));
}

template <class Base, class Map, class Extent> auto remembering(const remap_view<Base, Map, Extent>& view) {
  return remap_view(remembering(view.base()), view.map(), view.extent());
}
template <class Base, class Out> auto remembering(const tee_view<Base, Out>& view) {
  return tee_view(remembering(view.base()), remembering(view.destination()));
}
template <side Side, class Base, class F> auto remembering(const neighbours_view<Side, Base, F>& view) {
  return with_neighbours<Side>(remembering(view.base()), view.function());
}
template <class Base, class Offsets> auto remembering(const inside_segments_view<Base, Offsets>& view) {
  return inside_segments_view(remembering(view.base()), view.offsets());
}
template <class Extent, class Each, class... Bases> auto remembering(const zip_view<Extent, Each, Bases...>& view) {
  return view.with_bases([&](const Bases&... bases) {
    return zip_view<Extent, Each, decltype(remembering(bases))...>(view.extent(), remembering(bases)...);
  });
}

template <class V> using remembering_t = decltype(remembering(std::declval<const V&>()));

} // namespace SLUICE_NAMESPACE::detail
