// out[i] = in[i], through Thrust.
#pragma once

#include <sluice/fallback/parallel_for.hpp>
#include <sluice/fallback/words.hpp>
#include <sluice/views/as_matrix.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Out> struct map_task {
  In in;
  Out out;
  row_pieces pieces;

  SLUICE_DEVICE void operator()(index_t task) const {
    const auto [at, count, number] = pieces[task];
    for (index_t k = 0; k < count; ++k) {
      assign(out.element(at + k), read(in, at + k));
    }
  }
};

template <class In, class Out> void run_map(by_thrust by, const In& in, const Out& out) {
  const index_t size = count_of(in.extent());
  if constexpr (grid_view<In>) {
    trace(by.running, size, by.reason);
    const bool one_row = in.rows_adjoin() && out.rows_adjoin();
    const row_pieces pieces(one_row ? shape{1, size} : in.extent(), task_length::map, false);
    parallel_for(by, pieces.count(), map_task<In, Out>{in, out, pieces});
  } else if constexpr (takes_words<Out>) {
    write_words(by, in, out);
  } else {
    run_map(by, reshape(in, {1, size}), reshape(out, {1, size}));
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
