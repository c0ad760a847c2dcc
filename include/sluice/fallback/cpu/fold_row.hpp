// The innermost loops of the CPU's reductions.
#pragma once

#include <sluice/fallback/cpu/stretches.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Folds from `first` up to column `last`, which is further on.
template <class Rows, class Reducer>
typename Reducer::state fold_row(const Rows& in, const Reducer& reducer, cell first, index_t last) {
  using state = typename Reducer::state;
  const auto& start = in.from(first);
  state total = reducer.lift(start[first.col], first.col);
  const auto add = [&](index_t col, const auto& row) {
    replace<state>(total, reducer(total, reducer.lift(row[col], col)));
  };
  for_each_col(first.col + 1, last, add, start);
  return total;
}

/// A search's reducer. Of two states it keeps the first that `has_found` something.
template <class Reducer>
concept searches = requires(const typename Reducer::state& total) { Reducer::has_found(total); };

/// Stops there. If it `reads_all`, it goes on to read the rest but ignores it.
template <class Rows, searches Reducer>
typename Reducer::state search_row(const Rows& in, const Reducer& reducer, cell first, index_t last, bool reads_all) {
  using state = typename Reducer::state;
  const auto& start = in.from(first);
  state total = reducer.lift(start[first.col], first.col);
  index_t rest = first.col + 1;
  const auto look = [&](index_t col, const auto& row) {
    if (const state& own = reducer.lift(row[col], col); Reducer::has_found(own)) [[unlikely]] {
      total = own;
      rest = col + 1;
      return true;
    }
    return false;
  };
  if (!Reducer::has_found(total)) {
    for_each_col(first.col + 1, last, look, start);
  }
  if (reads_all && Reducer::has_found(total) && rest < last) {
    for_each_col(rest, last, [](index_t col, const auto& row) { std::ignore = row[col]; }, in.from({first.row, rest}));
  }
  return total;
}

/// A reducer of a filtered view, whose state is empty until the first survivor.
template <class Reducer>
concept starts_empty = std::same_as<typename Reducer::state, optional<typename decltype(Reducer::inner)::state>>;

/// After the first survivor the loop need not ask whether there has been one, and so may need no branch.
template <class Rows, starts_empty Reducer>
typename Reducer::state fold_row(const Rows& in, const Reducer& reducer, cell first, index_t last) {
  using state = typename Reducer::state;
  for (cell at = first; at.col < last; ++at.col) {
    const auto& start = in.from(at);
    if (const state& survivor = reducer.lift(start[at.col], at.col)) {
      auto total = *survivor;
      const auto add = [&](index_t col, const auto& row) {
        if (const state& own = reducer.lift(row[col], col)) {
          replace(total, reducer.inner(total, *own));
        }
      };
      for_each_col(at.col + 1, last, add, start);
      return total;
    }
  }
  return nullopt;
}

/// Folds or searches any part of a row of a view.
template <class In, class Reducer> struct row_folder {
  stretches_t<In> rows;
  Reducer reducer;
  bool is_teed = false; ///< Then even a search reads everything, as a kernel does.

  row_folder(const In& in, Reducer given) : rows(stretches_of(in)), reducer(std::move(given)) {
    if constexpr (searches<Reducer>) {
      in.touches([&](const region& touched) { is_teed = is_teed || touched.teed; });
    }
  }

  typename Reducer::state operator()(cell first, index_t last) const {
    if constexpr (searches<Reducer>) {
      return search_row(rows, reducer, first, last, is_teed);
    } else {
      return fold_row(rows, reducer, first, last);
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
