// A two-dimensional view as the sequence of its elements, row by row.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Divides once for each pack, and not at all when the rows adjoin.
template <grid_view Base> class [[nodiscard]] flatten_view : public view_base<flatten_view<Base>, index_t> {
public:
  using value_type = typename Base::value_type;
  using reference = typename Base::reference;
  static constexpr view_traits traits = [] {
    view_traits own = Base::traits.passed_on().with(&view_traits::column_major, false);
    own.pack_size = own.tees ? 1 : own.pack_size; // A pack that may span two rows would hold every position.
    return own;
  }();

  explicit flatten_view(Base base)
      : flatten_view::view_base(count_of(base.extent())), cols_(base.extent().cols), one_row_(base.rows_adjoin()),
        base_(std::move(base)) {}

  [[nodiscard]] SLUICE_FN const Base& base() const { return base_; }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(index_t i, int count) const {
    if constexpr (N == 1 && traits.pack_size == 1 && SLUICE_HAS_KERNELS != 0) { // Each element pays for its own.
      if (this->extent() < divider::narrow_limit) {
        return base_.template fetch<N>(cols_.split_narrow(i), count);
      }
    }
    cell at = locate(i);
    if constexpr (N > 1) {
      if (!within_row(at, count)) {
        if constexpr (N > 4 && Base::traits.loads_plainly && is_whole_words<fetched_from<Base, N>>) {
          if (cols_.divisor() >= N) { // With long packs, most warps have a lane that comes here.
            const index_t last = cols_.divisor() - N;
            return spliced(base_.template fetch<N>(cell{at.row, last}, N),
                           base_.template fetch<N>(cell{at.row + 1, 0}, N), static_cast<int>(at.col - last));
          }
        }
        return fetch_each<N>(base_, count, [&](int /*k*/) { return step(at); });
      }
    }
    return base_.template fetch<N>(at, count);
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE auto evaluate(const Raw& raw) const { return base_.evaluate(raw); }

  [[nodiscard]] SLUICE_DEVICE reference element(index_t i) const { return base_.element(locate(i)); }

  template <int N> SLUICE_DEVICE void store(index_t i, const pack<value_type, N>& values, int count) const {
    cell at = locate(i);
    if (N == 1 || within_row(at, count)) {
      base_.store(at, values, count);
    } else {
      store_each(base_, values, count, [&](int /*k*/) { return step(at); });
    }
  }

  [[nodiscard]] SLUICE_DEVICE cell locate(index_t i) const {
    if (one_row_) {
      return {0, i};
    }
    return this->extent() < divider::narrow_limit ? cols_.split_narrow(i) : cols_.split(i);
  }
  [[nodiscard]] SLUICE_DEVICE bool within_row(cell at, int count) const {
    return one_row_ || at.col + count <= cols_.divisor();
  }

private:
  /// Returns `at` and moves it to the next element.
  SLUICE_DEVICE cell step(cell& at) const {
    const cell current = at;
    at = at.col + 1 < cols_.divisor() ? at + 1 : cell{at.row + 1, 0};
    return current;
  }

  divider cols_;
  bool one_row_;
  Base base_;
};

/// Whether it is a matrix with a tee, whose packs are single elements.
template <class V> inline constexpr bool comes_singly = false;
template <class Base> inline constexpr bool comes_singly<flatten_view<Base>> = Base::traits.tees;

template <lazy_view V> auto flat(V view) {
  if constexpr (grid_view<V>) {
    return flatten_view<V>(std::move(view));
  } else {
    return view;
  }
}

} // namespace SLUICE_NAMESPACE::detail
