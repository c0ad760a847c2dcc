// Reduces a view, or each of its rows, through Thrust.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/views/as_matrix.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Folds one piece of a row from left to right, and writes its result to `out(row, piece)`.
template <class In, class Reducer, class Out> struct fold_task {
  In in;
  Reducer reducer;
  Out out;
  row_pieces pieces;

  SLUICE_DEVICE void operator()(index_t task) const {
    const auto [at, count, number] = pieces[task];
    typename Reducer::state total = reducer.lift(read(in, at), at.col);
    for (index_t k = 1; k < count; ++k) {
      replace(total, reducer(total, reducer.lift(read(in, at + k), at.col + k)));
    }
    assign(out.element(cell{at.row, number}), reducer.finish(total, 0));
  }
};

template <class In, class Reducer, class Out>
void fold_pieces(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  const row_pieces pieces(in.extent(), task_length::fold, In::traits.column_major);
  parallel_for(by, pieces.count(), fold_task<In, Reducer, Out>{in, reducer, out, pieces});
}

/// Folds pieces of each row into shorter rows of states, until one piece is left.
template <class In, class Reducer, class Out>
void run_reduce_rows(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  using state = typename Reducer::state;
  trace(by.running, count_of(in.extent()), by.reason);
  const auto results = reshape(out, {in.extent().rows, 1});
  if (in.extent().cols <= task_length::fold) {
    fold_pieces(by, in, reducer, results);
    return;
  }

  buffer<state> storage;
  const auto fold_to_states = [&](const auto& rows, const auto& pass) {
    const shape extent{rows.extent().rows, ceil_div(rows.extent().cols, task_length::fold)};
    auto shorter = buffer<state>::scratch(by.running, count_of(extent));
    const auto states = reshape(memory_view(shorter.view()), extent);
    fold_pieces(by, rows, unfinished<std::remove_cvref_t<decltype(pass)>>{pass}, states);
    storage = std::move(shorter);
    return states;
  };
  auto states = fold_to_states(in, reducer);
  while (states.extent().cols > task_length::fold) {
    states = fold_to_states(states, resumed<Reducer>{reducer});
  }
  fold_pieces(by, states, resumed<Reducer>{reducer}, results);
}

template <class In, class Reducer, class Out>
void run_reduce(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  run_reduce_rows(by, reshape(in, {1, in.extent()}), reducer, out);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
