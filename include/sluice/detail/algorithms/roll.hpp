// A reduction of each window along a sequence, or along each row of a matrix.
#pragma once

#include <sluice/detail/algorithms/roll_by_runs.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/rolling.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// Takes the windows of a matrix's rows laid end to end, and keeps those that lie within one.
template <class Out> struct within_rows {
  Out out;
  divider by_cols; ///< Of the input.
  bool is_narrow;

  template <class T> SLUICE_DEVICE void operator()(index_t first, const T& value) const {
    if (const cell at = is_narrow ? by_cols.split_narrow(first) : by_cols.split(first); at.col < out.extent().cols) {
      assign(out.element(at), value);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class By, class In, class Reducer, class Out>
void roll(By by, const call& running, const In& in, const Reducer& reducer, index_t width, const Out& out) {
  if constexpr (grid_view<In>) {
    roll_by_runs(by, running, in, reducer, width, out, In::traits.column_major);
  } else {
    const index_t windows = in.extent() - width + 1;
    roll_by_runs(by, running, reshape(in, {1, in.extent()}), reducer, width, reshape(out, {1, windows}), false);
  }
}

#if SLUICE_HAS_KERNELS
template <class In, class Reducer, class Out>
  requires(!In::traits.column_major)
void roll(by_kernels by, const call& running, const In& in, const Reducer& reducer, index_t width, const Out& out) {
  using state = typename Reducer::state;
  if constexpr (grid_view<In>) {
    const index_t size = count_of(in.extent());
    const within_rows<Out> kept{out, divider(in.extent().cols), size < divider::narrow_limit};
    using U = written_as<Out, typename Reducer::result>;
    roll(by, running, flat(in), reducer, width, sink_view<U, within_rows<Out>, 1>(kept, size - width + 1));
  } else {
    const auto to = taking<typename Reducer::result>(out);
    using sizes = rolling_sizes_for<In, Reducer, decltype(to)>;
    buffer<state> room;
    if (const index_t between = sizes::chunks_between(width); between > 0) {
      const index_t chunks = in.extent() / sizes::chunk;
      const index_t gaps = chunks - between + 1;
      room = buffer<state>::scratch(running, gaps + chunks);
      const span<state> totals = room.view().subspan(static_cast<std::size_t>(gaps));
      run_chunk_totals(by, in, reducer, sizes::chunk, totals);
      roll_by_runs(by, running, run_states<state>(totals.data(), {1, chunks}, false), states_of(reducer), between,
                   run_states<state>(room.data(), {1, gaps}, false), false);
    }
    run_rolling(by, in, reducer, width, room.data(), to);
  }
}
#endif

} // namespace SLUICE_LAUNCH_NAMESPACE
