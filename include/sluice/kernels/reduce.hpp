// Reduces a flat view in one launch, keeping the order of the operands.
#pragma once

#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/fold.hpp>
#include <sluice/kernels/warp/scan.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp folds one run of the input, each block its warps, and the last block to finish all the blocks.
// The grouping depends on the length alone, so float results repeat bit for bit.
template <class In, class Reducer, class Out, class Tuning> struct reduce_kernel : Tuning {
  using state = typename Reducer::state;
  using fold = warp_fold<In, Reducer, Tuning::packs>;
  static constexpr int warps = Tuning::threads / warp_size;

  struct shared {
    partial<state> warp_totals[warps];
    bool is_last;
  };

  In in;
  Reducer reducer;
  Out out;
  index_t warp_share;
  slot<state>* block_totals;
  unsigned* finished_blocks;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t first = ((simt::block_index() * warps) + warp_index()) * warp_share;
    const index_t count = in.extent() - first < warp_share ? in.extent() - first : warp_share;
    partial<state> total = fold_warps(memory, fold::run(in, reducer, first, first, count));

    if (simt::block_count() > 1) {
      if (!finishes_last(memory, total)) {
        return;
      }
      total = fold_warps(memory, warp_reduce(fold_my_block_totals(), reducer));
    }
    if (simt::thread_index() == 0) {
      assign(out.element(0), reducer.finish(*total, 0));
    }
  }

  /// The fold of each warp's value, in thread 0.
  SLUICE_DEVICE partial<state> fold_warps(shared& memory, const partial<state>& of_warp) const {
    if (lane_index() == 0) {
      memory.warp_totals[warp_index()] = of_warp;
    }
    simt::barrier();
    if (warp_index() != 0) {
      return {};
    }
    return warp_reduce(lane_index() < warps ? memory.warp_totals[lane_index()] : partial<state>{}, reducer, warps);
  }

  /// Publishes this block's total. For the last block to do so, every other block's is then visible.
  SLUICE_DEVICE bool finishes_last(shared& memory, const partial<state>& total) const {
    if (simt::thread_index() == 0) {
      block_totals[simt::block_index()] = total.held;
      simt::fence();
      memory.is_last = simt::atomic_add(finished_blocks, 1) + 1 == simt::block_count();
      if (memory.is_last) {
        simt::fence();
        *finished_blocks = 0;
      }
    }
    simt::barrier();
    return memory.is_last;
  }

  SLUICE_DEVICE partial<state> fold_my_block_totals() const {
    constexpr int most = Tuning::most_blocks / Tuning::threads;
    const int first = simt::thread_index() * most;
    const int count = share_of(simt::block_count() - first, most);
    partial<state> mine;
    SLUICE_UNROLL
    for (int i = 0; i < most; ++i) {
      // Loading whether or not it is needed lets the loads overlap.
      const slot<state> next = block_totals[i < count ? first + i : 0];
      mine.append(partial<state>{next, i < count}, reducer);
    }
    return mine;
  }
};

/// Writes the result of a view that is not empty to `out[0]`.
template <class Tuning = reduce_tuning, class In, class Reducer, class Out>
void run_reduce(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = reduce_kernel<In, Reducer, Out, Tuning>;
  static_assert(Tuning::most_blocks * sizeof(typename Reducer::state) <= workspace::partial_bytes);
  const index_t warp_share = round_up(ceil_div(in.extent(), Tuning::most_blocks * kernel::warps), kernel::fold::batch);
  const workspace& space = by.running.borrow_workspace();
  launch(by.running, in.extent(), ceil_div(in.extent(), warp_share * kernel::warps),
         kernel{{},
                in,
                reducer,
                out,
                warp_share,
                static_cast<slot<typename Reducer::state>*>(space.partials),
                space.counter});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
