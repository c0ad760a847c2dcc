// Scans each row of a matrix. Rows that fit in shared memory need no look-back.
#pragma once

#include <sluice/kernels/block/row_tile.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/scan.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_rows_kernel : Tuning {
  using U = typename Out::value_type;
  using state = typename Reducer::state;
  using tile_type = row_tile<Tuning, In, Out>;
  using group_scan = block_scan<state, Tuning::threads>;

  struct alignas(64) shared {
    typename group_scan::shared scan;
  };

  In in;
  Reducer reducer;
  Out out;
  tile_type tile;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto elements = tile.load(in, &memory + 1);
    const auto results = tile.results(&memory + 1);
    tile.for_each_run([&](const typename tile_type::run& mine) {
      const auto state_at = [&](int k) { return reducer.lift(elements[mine.index + k], mine.col + k); };
      partial<state> so_far;
      if (tile.width() > 1) {
        so_far = group_scan(memory.scan, fold_run<state>(mine.count, reducer, state_at), reducer, tile.width()).before;
      }
      const auto scan_element = [&](int k, partial<state> before) {
        so_far = before;
        so_far.append(state_at(k), reducer);
        const partial<state> wanted = Kind == scan_kind::inclusive ? so_far : before;
        results.set(mine.index + k, convert<U>(wanted.any ? reducer.finish(*wanted, 0) : reducer.empty()));
      };
      if (mine.count > 0) {
        scan_element(0, so_far);
      }
      for (int k = 1; k < mine.count; ++k) {
        scan_element(k, {so_far.held, true});
      }
    });
    tile.store(out, results);
  }
};

/// `in` is not empty, and `out` has its shape. They may be the same.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_rows(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = scan_rows_kernel<Kind, In, Reducer, Out, staged_tuning>;
  if (kernel::tile_type::holds(in.extent().cols, sizeof(typename kernel::shared))) {
    const typename kernel::tile_type tile(in.extent(), in.rows_adjoin() && out.rows_adjoin());
    launch(by.running, count_of(in.extent()), tile.tiles(), kernel{{}, in, reducer, out, tile}, tile.stash_bytes());
  } else {
    run_scan<Kind>(by, in, reducer, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
