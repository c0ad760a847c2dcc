// Where the folds of the pieces of rows go.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/memory/buffer.hpp>
#include <sluice/views/as_matrix.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A row that is one piece has its result written to `out`. Otherwise the states wait for another pass.
template <class State, class Out> struct piece_results {
  Out out;
  index_t pieces;
  State* states;

  template <class Reducer>
  SLUICE_DEVICE void write(const Reducer& reducer, index_t row, index_t state_index, const State& total) const {
    if (pieces == 1) {
      store_one(out, row, reducer.finish(total, 0));
    } else {
      ::new (static_cast<void*>(states + state_index)) State(total);
    }
  }
};

/// The reducer for the states that `reducer` leaves.
template <class Reducer> resumed<Reducer> resume(const Reducer& reducer) { return {reducer}; }
template <class Reducer> resumed<Reducer> resume(const resumed<Reducer>& reducer) { return reducer; }

} // namespace SLUICE_NAMESPACE::detail
