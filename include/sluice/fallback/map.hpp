// out[i] = in[i], through Thrust.
#pragma once

#include <sluice/fallback/parallel_for.hpp>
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

/// A word of bits at a time, which needs no atomics.
template <class In, class Out> struct word_task {
  static constexpr int length = 32;
  In in;
  Out out;

  SLUICE_DEVICE void operator()(index_t task) const {
    const index_t first = task * length;
    const auto count = static_cast<int>(in.extent() - first < length ? in.extent() - first : length);
    pack<typename Out::value_type, length> values;
    for (int k = 0; k < count; ++k) {
      values.set(k, convert<typename Out::value_type>(read(in, first + k)));
    }
    out.store(first, values, count);
  }
};

template <class In, class Out> void run_map(by_thrust by, const In& in, const Out& out) {
  const index_t size = count_of(in.extent());
  if constexpr (grid_view<In>) {
    trace(by.running, size, by.reason);
    const bool one_row = in.rows_adjoin() && out.rows_adjoin();
    // On the CPU, short pieces of many rows in turn keep a transposed side in the cache.
    constexpr bool turned = In::traits.column_major != Out::traits.column_major && !SLUICE_COMPILES_FOR_GPU;
    const row_pieces pieces(one_row ? shape{1, size} : in.extent(), turned ? 64 : task_length::map, turned);
    parallel_for(by, pieces.count(), map_task<In, Out>{in, out, pieces});
  } else if constexpr (warp_destination<Out> && !Out::traits.blocked) {
    trace(by.running, size, by.reason);
    parallel_for(by, ceil_div(size, word_task<In, Out>::length), word_task<In, Out>{in, out});
  } else {
    run_map(by, reshape(in, {1, size}), reshape(out, {1, size}));
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
