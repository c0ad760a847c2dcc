// Folds a state from each warp of a launch: each block its warps, and the last block to finish all the blocks.
#pragma once

#include <sluice/detail/views/memory.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/fold.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Every block has a state. Its warps that have one come first, unless they are `Scattered`, which loses their order.
template <class Reducer, class Out, class Tuning, bool Scattered = false> struct grid_fold {
  using state = typename Reducer::state;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr bool is_large = sizeof(state) > reduce_tuning::large_state;
  /// The last block runs alone, so it waits for each instruction that is not in the cache. Loops have fewer.
  static constexpr bool ends_in_loops = (is_large && any_order<Reducer>) || Scattered;
  static constexpr index_t most_blocks = workspace::partial_bytes / sizeof(state);

  struct shared {
    partial<state> warp_totals[warps];
    bool is_last;
  };

  Reducer reducer;
  Out out;
  memory_view<span<state>> block_totals;
  unsigned* finished_blocks;

  // NOLINTNEXTLINE(modernize-pass-by-value): a reducer is copied to the GPU, so a move saves nothing.
  grid_fold(const workspace& space, const Reducer& folding, const Out& to)
      : reducer(folding), out(to), block_totals(span<state>(static_cast<state*>(space.partials), most_blocks)),
        finished_blocks(static_cast<unsigned*>(space.zeroed)) {}

  /// Writes the result to `out[0]`. Every thread calls it, and the first lane of a warp has its state.
  SLUICE_DEVICE void operator()(shared& memory, const partial<state>& of_warp) const {
    partial<state> total = fold_warps(memory, of_warp);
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

private:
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

} // namespace SLUICE_NAMESPACE::detail
