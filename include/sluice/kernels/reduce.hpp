// Reduces a flat view in one launch, keeping the order of the operands.
#pragma once

#include <sluice/detail/views/memory.hpp>
#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/warp/fold.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp folds one run of the input, each block its warps, and the last block to finish all the blocks.
// The grouping depends on the length and the GPU alone, so float results repeat bit for bit.
template <class In, class Reducer, class Out, class Tuning> struct reduce_kernel : Tuning {
  using state = typename Reducer::state;
  using fold = warp_fold<In, Reducer, Tuning::packs>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int resident_blocks = blocks_that_fit(Tuning::resident_blocks, Tuning::threads, fold::held_bytes);
  static constexpr bool is_large = sizeof(state) > Tuning::large_state;
  /// The last block runs alone, so it waits for each instruction that is not in the cache. Loops have fewer.
  static constexpr bool ends_in_loops = is_large && any_order<Reducer>;

  struct shared {
    partial<state> warp_totals[warps];
    bool is_last;
  };

  In in;
  Reducer reducer;
  Out out;
  index_t warp_share;
  memory_view<span<state>> block_totals;
  unsigned* finished_blocks;
  std::conditional_t<comes_singly<In>, read_ahead, no_read_ahead> ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t first = ((simt::block_index() * warps) + warp_index()) * warp_share;
    const index_t count = in.extent() - first < warp_share ? in.extent() - first : warp_share;
    partial<state> total = fold_warps(memory, fold::run(in, reducer, first, first, count));

    if (simt::block_count() > 1) {
      if (!finishes_last(memory, total)) {
        return;
      }
      total = fold_warps(memory, fold_block_totals());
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
    const auto mine = lane_index() < warps ? memory.warp_totals[lane_index()] : partial<state>{};
    if constexpr (ends_in_loops) {
      return warp_merge(mine, merging<Reducer>{reducer}, warps);
    } else {
      return warp_reduce(mine, reducer, warps);
    }
  }

  /// Publishes this block's total. For the last block to do so, every other block's is then visible.
  SLUICE_DEVICE bool finishes_last(shared& memory, const partial<state>& total) const {
    if (simt::thread_index() == 0) {
      ::new (static_cast<void*>(&block_totals.element(simt::block_index()))) state(*total);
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

  /// This warp's share of them, in its first lane.
  SLUICE_DEVICE partial<state> fold_block_totals() const
    requires ends_in_loops
  {
    partial<state> total;
    SLUICE_DO_NOT_UNROLL
    for (index_t block = simt::thread_index(); block < simt::block_count(); block += Tuning::threads) {
      total.append(read(block_totals, block), merging<Reducer>{reducer});
    }
    return warp_merge(total, merging<Reducer>{reducer});
  }
  SLUICE_DEVICE partial<state> fold_block_totals() const {
    using second_fold = warp_fold<decltype(block_totals), resumed<Reducer>, Tuning::packs>;
    const index_t share = round_up(ceil_div(simt::block_count(), warps), second_fold::batch);
    const index_t first = warp_index() * share;
    const index_t left = simt::block_count() - first;
    return second_fold::run(block_totals, resumed<Reducer>{reducer}, first, first, left < share ? left : share);
  }
};

/// Writes the result of a view that is not empty to `out[0]`.
template <class Tuning = reduce_tuning, class In, class Reducer, class Out>
void run_reduce(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = reduce_kernel<In, Reducer, Out, Tuning>;
  using state = typename Reducer::state;
  // With nothing to load, starting blocks is most of the work. Integers give the same result in any grouping.
  constexpr bool only_computes = In::traits.generated && !In::traits.hides_loads && std::integral<state>;
  constexpr index_t most_blocks =
      std::min<index_t>(Tuning::most_blocks / (only_computes ? 8 : 1), workspace::partial_bytes / sizeof(state));
  // Large states leave room for only a few waves of blocks, and then the last must not be half empty.
  const index_t wave = index_t{kernel::resident_blocks} * by.running.multiprocessors();
  const index_t wanted = kernel::is_large ? std::min(wave, most_blocks) : most_blocks;
  // Where each element is a chain of loads, a short input is spread to one for each thread.
  const index_t share = ceil_div(in.extent(), wanted * kernel::warps);
  const bool is_spread = In::traits.generated && In::traits.pack_size == 1 && share < kernel::fold::batch;
  const index_t warp_share = round_up(share, is_spread ? warp_size : kernel::fold::batch);
  const workspace& space = by.running.borrow_workspace();
  const memory_view totals(span<state>(static_cast<state*>(space.partials), most_blocks));
  const index_t blocks = ceil_div(in.extent(), warp_share * kernel::warps);
  launch(by.running, in.extent(), blocks,
         kernel{{}, in, reducer, out, warp_share, totals, static_cast<unsigned*>(space.zeroed), {in, blocks, 0}});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
