// Scans each row of a matrix. Rows that fit in shared memory need no look-back.
#pragma once

#include <sluice/kernels/block/row_tile.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/scan.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_rows_kernel : Tuning {
  using state = typename Reducer::state;
  using tile_type = row_tile<state, Tuning, In, Out>;
  using group_scan = block_scan<state, Tuning::threads>;

  struct alignas(64) shared {
    typename group_scan::shared scan;
  };

  In in;
  Reducer reducer;
  Out out;
  tile_type tile;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const stash<state> states(&memory + 1);
    tile.load(in, states, [&](const typename In::value_type& element) { return reducer.lift(element, 0); });
    tile.for_each_run([&](const typename tile_type::run& mine) {
      partial<state> so_far;
      if (tile.width() > 1) {
        const auto total = fold_run<state>(mine.count, reducer, [&](int k) { return states[mine.index + k]; });
        so_far = group_scan(memory.scan, total, reducer, tile.width()).before;
      }
      for (int i = mine.index; i < mine.index + mine.count; ++i) {
        const partial<state> before = so_far;
        so_far.append(states[i], reducer);
        states.set(i, Kind == scan_kind::exclusive && before.any ? *before : *so_far);
      }
    });
    tile.store(out, [&](int index, cell at) {
      return Kind == scan_kind::exclusive && at.col == 0 ? reducer.empty() : reducer.finish(states[index], 0);
    });
  }
};

/// `in` is not empty, and `out` has its shape. They may be the same.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_rows(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = scan_rows_kernel<Kind, In, Reducer, Out, staged_tuning>;
  if (in.extent().cols <= kernel::tile_type::warp_row * (kernel::threads / warp_size)) {
    const typename kernel::tile_type tile(in.extent(), in.rows_adjoin() && out.rows_adjoin());
    launch(by.running, count_of(in.extent()), tile.tiles(), kernel{{}, in, reducer, out, tile}, tile.stash_bytes());
  } else {
    run_scan<Kind>(by, in, reducer, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
