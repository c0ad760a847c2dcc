// Reduces each row and then maps its elements with the result, while the row is in shared memory.
#pragma once

#include <sluice/detail/views/loads.hpp>
#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/block/row_tile.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/reduce_then_long.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Reducer, class LastSteps, class F, class Out, class Tuning>
struct reduce_then_kernel : Tuning {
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
  LastSteps last_steps;
  mutable F f;
  Out out;
  tile_type tile;
  read_ahead ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const auto elements = tile.load(in, &memory + 1);
    const auto results = tile.results(&memory + 1);
    tile.for_each_run([&](const typename tile_type::run& mine) {
      partial<state> total = fold_run<state>(
          mine.count, reducer, [&](int k) { return reducer.lift(elements[mine.index + k], mine.col + k); });
      if (tile.width() > 1) {
        total = group_scan(memory.scan, total, reducer, tile.width()).total;
      }
      if (mine.count > 0) {
        const auto of_row = last_steps(tile.first_row() + mine.row, reducer.finish(*total, 0), mine.col == 0);
        for (int i = mine.index; i < mine.index + mine.count; ++i) {
          results.set(i, convert<U>(f(elements[i], of_row)));
        }
      }
    });
    tile.store(out, results);
  }
};

/// `in` is not empty, and `out` has its shape. Returns false, having done nothing, if the rows are too long.
template <class In, class Reducer, class LastSteps, class F, class Out>
bool try_reduce_then(by_kernels by, const In& in, const Reducer& reducer, const LastSteps& last_steps, const F& f,
                     const Out& out) {
  using kernel = reduce_then_kernel<In, Reducer, LastSteps, F, Out, staged_tuning>;
  // A broadcast operand would fill shared memory with copies of what is in the cache anyway.
  const bool reads_again = only_loads<In> && has_broadcast<In> && in.extent().cols >= reduce_then_tuning::least_cols;
  if (reads_again || !kernel::tile_type::holds(in.extent().cols, sizeof(typename kernel::shared))) {
    return try_reduce_then_long(by, in, reducer, last_steps, f, out);
  }
  const typename kernel::tile_type tile(in.extent(), in.rows_adjoin() && out.rows_adjoin());
  launch(by.running, count_of(in.extent()), tile.tiles(),
         kernel{{}, in, reducer, last_steps, f, out, tile, {in, tile.tiles()}}, tile.stash_bytes());
  return true;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
