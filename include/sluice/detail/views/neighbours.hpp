// Each element with the one before or after it.
#pragma once

#include <sluice/detail/views/all.hpp>

namespace SLUICE_NAMESPACE::detail {

enum class side : std::uint8_t { before, after };

template <class Raw> struct with_neighbour {
  Raw own;
  Raw neighbour;
  bool at_end; ///< Then `neighbour` is the element itself.
};

/// A pack and the one element beside it.
template <side Side, int N, class Pack, class Single> struct neighboured_pack {
  Pack own;
  Single beside;
  int count;
  bool at_end;

  SLUICE_DEVICE auto operator[](int k) const {
    using Raw = std::remove_cvref_t<decltype(own[0])>;
    const int inner = Side == side::before ? k - 1 : k + 1;
    const bool outside = inner < 0 || inner >= N || (Side == side::after && inner == count);
    return with_neighbour<Raw>{own[k], outside ? Raw(beside[0]) : Raw(own[inner]), outside && at_end};
  }
};

/// Yields `f(element, neighbour)`, and `f(element)` for the element that has none. Each element is evaluated twice.
/// It is for kernels to read directly, or through views that keep the order.
template <side Side, class Base, class F>
class neighbours_view : public view_base<neighbours_view<Side, Base, F>, index_t> {
public:
  using value_type = result_t<F, typename Base::value_type>;
  using reference = value_type;
  static constexpr view_traits traits{.pack_size = Base::traits.pack_size,
                                      .bytes = Base::traits.bytes,
                                      .blocked = Base::traits.blocked || blocks_kernels<value_type>};

  neighbours_view(Base base, F f)
      : neighbours_view::view_base(base.extent()), base_(std::move(base)), f_(std::move(f)) {}

  [[nodiscard]] const Base& base() const { return base_; }
  [[nodiscard]] const F& function() const { return f_; }

  template <class Visit> void touches(Visit&& visit) const {
    base_.touches([&](region touched) {
      touched.keeps_pace = std::exchange(touched.in_order, false);
      visit(touched);
    });
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(index_t i, int count) const {
    const bool at_end = Side == side::before ? i == 0 : i + count == this->extent();
    const index_t edge = Side == side::before ? i : i + count - 1;
    const index_t step = Side == side::before ? -1 : 1;
    return neighboured_pack<Side, N, fetched_from<Base, N>, fetched_from<Base, 1>>{
        base_.template fetch<N>(i, count), base_.template fetch<1>(at_end ? edge : edge + step, 1), count, at_end};
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const with_neighbour<Raw>& raw) const {
    const auto& own = base_.evaluate(raw.own);
    return raw.at_end ? f_(own) : f_(own, base_.evaluate(raw.neighbour));
  }

private:
  Base base_;
  mutable F f_;
};

template <side Side, class Base, class F> auto with_neighbours(Base base, F f) {
  return neighbours_view<Side, Base, F>(std::move(base), std::move(f));
}

/// Whether an element is the first, or with `side::after` the last, of a run of equal ones.
template <side Side, class Equal> struct at_edge_of_run {
  Equal equal;

  template <class T> SLUICE_DEVICE bool operator()(const T& /*outermost*/) const { return true; }
  template <class T> SLUICE_DEVICE bool operator()(const T& own, const T& neighbour) {
    return !(Side == side::before ? equal(neighbour, own) : equal(own, neighbour));
  }
};

template <side Side, class Base, class Equal> auto edges_of_runs(Base keys, const Equal& equal) {
  return with_neighbours<Side>(std::move(keys), at_edge_of_run<Side, Equal>{equal});
}

} // namespace SLUICE_NAMESPACE::detail
