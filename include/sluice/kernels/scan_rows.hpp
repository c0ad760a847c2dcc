// Scans each row of a matrix. Rows that fit in shared memory need no look-back.
#pragma once

#include <sluice/kernels/block/row_tile.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/scan.hpp>
#include <sluice/kernels/scan_cols.hpp>
#include <sluice/views/transpose.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_rows_kernel : Tuning {
  using U = typename Out::value_type;
  using state = typename Reducer::state;
  using tile_type = row_tile<Tuning, In, Out>;
  using group_scan = block_scan<state, Tuning::threads>;
  static constexpr int resident_blocks = staged_blocks<Tuning, element_t<In>, state>;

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
      scan_run<Kind>(so_far, mine.count, reducer, state_at,
                     [&](int k, const auto& result) { results.set(mine.index + k, convert<U>(result)); });
    });
    tile.store(out, results);
  }
};

/// `in` is not empty, and `out` has its shape. They may be the same.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_rows(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = scan_rows_kernel<Kind, In, Reducer, Out, staged_tuning>;
  if constexpr (In::traits.column_major) {
    scan_cols<Kind>(by.running, transposed(in), reducer, transposed(out));
  } else if (kernel::tile_type::holds(in.extent().cols, sizeof(typename kernel::shared))) {
    const typename kernel::tile_type tile(in.extent(), in.rows_adjoin() && out.rows_adjoin());
    launch(by.running, count_of(in.extent()), tile.tiles(), kernel{{}, in, reducer, out, tile}, tile.stash_bytes());
  } else {
    run_scan<Kind>(by, in, reducer, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
