// Reduces each row and then maps its elements with the result, while the row is in shared memory.
#pragma once

#include <sluice/kernels/block/row_tile.hpp>
#include <sluice/kernels/block/scan.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The plan's view evaluates an element of `In` to what the plan's reducer takes.
template <class In, class Plan, class LastSteps, class F, class Out, class Tuning> struct reduce_then_kernel : Tuning {
  using U = typename Out::value_type;
  using state = typename Plan::reducer_type::state;
  using tile_type = row_tile<Tuning, In, Out>;
  using group_scan = block_scan<state, Tuning::threads>;

  struct alignas(64) shared {

    typename group_scan::shared scan;
  };

  In in;
  Plan plan;
  LastSteps last_steps;
  mutable F f;
  Out out;
  tile_type tile;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const auto elements = tile.load(in, &memory + 1);
    const auto results = tile.results(&memory + 1);
    tile.for_each_run([&](const typename tile_type::run& mine) {
      partial<state> total = fold_run<state>(mine.count, plan.reducer, [&](int k) {
        return plan.reducer.lift(plan.view.evaluate(elements[mine.index + k]), mine.col + k);
      });
      if (tile.width() > 1) {
        total = group_scan(memory.scan, total, plan.reducer, tile.width()).total;
      }
      if (mine.count > 0) {
        const auto of_row = last_steps(tile.first_row() + mine.row, plan.reducer.finish(*total, 0), mine.col == 0);
        for (int i = mine.index; i < mine.index + mine.count; ++i) {
          results.set(i, convert<U>(f(elements[i], of_row)));
        }
      }
    });
    tile.store(out, results);
  }
};

/// `in` is not empty, and `out` has its shape. Returns false, having done nothing, if the rows are too long.
template <class In, class Plan, class LastSteps, class F, class Out>
bool try_reduce_then(by_kernels by, const In& in, const Plan& plan, const LastSteps& last_steps, const F& f,
                     const Out& out) {
  using kernel = reduce_then_kernel<In, Plan, LastSteps, F, Out, staged_tuning>;
  if (!kernel::tile_type::holds(in.extent().cols, sizeof(typename kernel::shared))) {
    return false;
  }
  const typename kernel::tile_type tile(in.extent(), in.rows_adjoin() && out.rows_adjoin());
  launch(by.running, count_of(in.extent()), tile.tiles(), kernel{{}, in, plan, last_steps, f, out, tile},
         tile.stash_bytes());
  return true;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
