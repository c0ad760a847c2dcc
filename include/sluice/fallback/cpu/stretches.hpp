// Goes along a row of a view with no division for each element, even where that row is a flattened matrix.
#pragma once

#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/slice.hpp>
#include <sluice/fallback/cpu/remembering.hpp>
#include <sluice/views/as_matrix.hpp>
#include <sluice/views/filter.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The matrix whose elements a flat view gives. Element-wise views are moved below the flattening.
template <class V> V matrix_behind(const flatten_view<V>& view) { return view.base(); }

template <class V>
concept flattens = requires(const V& view) { matrix_behind(view); };

template <flattens Base, class F> auto matrix_behind(const transform_view<Base, F>& view) {
  return transform_view(matrix_behind(view.base()), view.function());
}
template <flattens Base, class Keep> auto matrix_behind(const filter_view<Base, Keep>& view) {
  return filter_view(matrix_behind(view.base()), view.predicate());
}
template <flattens Base> auto matrix_behind(const gaps_view<Base>& view) {
  return gaps_view(matrix_behind(view.base()));
}
template <flattens Base> auto matrix_behind(const present_view<Base>& view) {
  return present_view<decltype(matrix_behind(view.base()))>(matrix_behind(view.base()));
}

/// A part of a row, in which column `col` is `view`'s element at `origin + col`. If it `Breaks`, it ends before column
/// `end`, and the row goes on in `view`'s next.
template <class V, bool Breaks> struct stretch {
  const V& view;
  cell origin;
  index_t end = INT64_MAX;

  auto operator[](index_t col) const { return read(view, origin + col); }
  template <class T> void put(index_t col, const T& value) const { assign(view.element(origin + col), value); }

  void move_on_to(index_t col) {
    if (Breaks && col == end) {
      origin = {origin.row + 1, -col};
      end += view.extent().cols;
    }
  }
};

/// Calls `visit(col, stretches...)` for each column from `first` to `last`, or until it returns true.
template <class Visit, class... Views, bool... Breaks>
void for_each_col(index_t first, index_t last, Visit visit, stretch<Views, Breaks>... each) {
  for (;;) {
    index_t end = last;
    ((end = Breaks && each.end < end ? each.end : end), ...);
    for (index_t col = first; col < end; ++col) {
      if constexpr (std::is_void_v<decltype(visit(col, each...))>) {
        visit(col, each...);
      } else if (visit(col, each...)) {
        return;
      }
    }
    if (end == last) {
      return;
    }
    first = end;
    (each.move_on_to(end), ...);
  }
}

/// The rows of a view that has nothing to divide.
template <class V> struct unbroken_rows {
  V view;

  [[nodiscard]] stretch<V, false> from(cell at) const { return {view, {at.row, 0}}; }
};

/// Rows of `cols` elements, cut from those of a matrix after the first `skipped`.
template <class V> class recut_rows {
public:
  recut_rows(V matrix, index_t skipped, index_t cols)
      : by_length_(matrix.rows_adjoin() ? count_of(matrix.extent()) : matrix.extent().cols), skipped_(skipped),
        cols_(cols), matrix_(std::move(matrix)) {}

  [[nodiscard]] stretch<V, true> from(cell at) const {
    const cell there = by_length_.split(skipped_ + (at.row * cols_) + at.col);
    return {matrix_, there + -at.col, at.col + by_length_.divisor() - there.col};
  }

private:
  divider by_length_;
  index_t skipped_;
  index_t cols_;
  V matrix_;
};

/// `stretches_of(view).from(cell)` is the stretch that starts there.
template <grid_view V> unbroken_rows<remembering_t<V>> stretches_of(const V& view) { return {remembering(view)}; }

template <flattens V> auto stretches_of(const remap_view<V, row_major_map, shape>& view) {
  return recut_rows(remembering(matrix_behind(view.base())), 0, view.extent().cols);
}

template <flattens V>
auto stretches_of(const remap_view<remap_view<V, skip_map, index_t>, row_major_map, shape>& view) {
  return recut_rows(remembering(matrix_behind(view.base().base())), view.base().map().skipped, view.extent().cols);
}

template <class V> auto in_one_row(const V& view) { return reshape(view, {1, view.extent()}); }

template <class V> using stretches_t = decltype(stretches_of(std::declval<const V&>()));
template <class V> using one_row_t = stretches_t<decltype(in_one_row(std::declval<const V&>()))>;

} // namespace SLUICE_NAMESPACE::detail
