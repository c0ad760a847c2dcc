// The result of a reduction for each row of a matrix.
#pragma once

#include <sluice/detail/algorithms/reduction.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce_rows.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes the result of row i to `out[i]`. `out` has room, and shares no memory with the plan's view.
template <class Call, class Plan, class Out> void reduce_rows(const Call& running, const Plan& plan, const Out& out) {
  if (count_of(plan.view.extent()) == 0) {
    write(running, everywhere(plan.reducer.empty(), plan.view.extent().rows), out);
  } else {
    run_reduce_rows(back_end<Plan::blocked, Out::traits.blocked>(running), readable(running, plan.view).view,
                    plan.reducer, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
