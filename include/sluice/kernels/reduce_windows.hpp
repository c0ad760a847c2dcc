// Reduces a view that is made of windows, in one launch and in the order of its tiles.
#pragma once

#include <sluice/kernels/block/grid_fold.hpp>
#include <sluice/kernels/block/window_tiles.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Reducer, class Out, class Tuning> struct reduce_windows_kernel : Tuning {
  using state = typename Reducer::state;
  using tiles_type = window_tiles<In, 0, Tuning>;
  using whole_fold = grid_fold<Reducer, Out, Tuning, true>;
  static constexpr int resident_blocks = std::min(
      tiles_type::resident_blocks, blocks_that_fit(Tuning::resident_blocks, Tuning::threads, 4 * sizeof(state)));

  struct alignas(64) shared {
    typename whole_fold::shared fold;
  };

  In in;
  tiles_type tiles;
  whole_fold whole;

  SLUICE_DEVICE void operator()(shared& start) const {
    char* const memory = reinterpret_cast<char*>(&start + 1);
    const merging<Reducer> merge{whole.reducer};
    partial<state> total;
    for (index_t number = simt::block_index(); number < tiles.tiles(); number += simt::block_count()) {
      const auto own = tiles.load(in, number, memory);
      tiles.for_each_pack(in, own, memory, [&](auto size, const auto& fetched, const triple<int>& at) {
        const index_t position = tiles.spot_of(own, at).in_sequence;
        SLUICE_UNROLL
        for (int k = 0; k < size(); ++k) {
          total.append(whole.reducer.lift(in.evaluate(fetched[k]), position + k), merge);
        }
      });
      simt::barrier();
    }
    whole(start.fold, warp_merge(total, merge));
  }
};

/// Whether that kernel can take such a view and reducer.
template <class In, class Reducer>
concept reduces_by_tiles =
    windows_in<In>.count > 0 && !windows_in<In>.blocked && any_order<Reducer> &&
    !row_blocks_kernels<typename Reducer::state> && window_tiles<In, 0, reduce_windows_tuning>::may_fit;

/// Writes the result to `out[0]`. `in` is not empty, and its tiles `fit`.
template <class Tuning = reduce_windows_tuning, class In, class Reducer, class Out>
void run_reduce_windows(by_kernels by, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = reduce_windows_kernel<In, Reducer, Out, Tuning>;
  const typename kernel::tiles_type tiles(in);
  const index_t most_blocks = std::min<index_t>(reduce_tuning::most_blocks, kernel::whole_fold::most_blocks);
  const index_t blocks = ceil_div(tiles.tiles(), ceil_div(tiles.tiles(), most_blocks));
  launch(by.running, in.extent(), blocks, kernel{{}, in, tiles, {by.running.borrow_workspace(), reducer, out}},
         tiles.shared_bytes());
}

} // namespace SLUICE_LAUNCH_NAMESPACE
