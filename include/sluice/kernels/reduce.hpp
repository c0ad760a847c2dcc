// Reduces a flat view in one launch, keeping the order of the operands.
#pragma once

#include <sluice/kernels/block/grid_fold.hpp>
#include <sluice/kernels/block/read_ahead.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp folds one run of the input. The grouping depends on the length and the GPU alone, so float results repeat
// bit for bit.
template <class In, class Reducer, class Out, class Tuning> struct reduce_kernel : Tuning {
  using fold = warp_fold<In, Reducer, Tuning::packs>;
  using whole_fold = grid_fold<Reducer, Out, Tuning>;
  using shared = typename whole_fold::shared;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int resident_blocks = blocks_that_fit(Tuning::resident_blocks, Tuning::threads, fold::held_bytes);

  In in;
  whole_fold whole;
  index_t warp_share;
  std::conditional_t<comes_singly<In>, read_ahead, no_read_ahead> ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t first = ((simt::block_index() * warps) + warp_index()) * warp_share;
    const index_t count = in.extent() - first < warp_share ? in.extent() - first : warp_share;
    whole(memory, fold::run(in, whole.reducer, first, first, count));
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
      std::min<index_t>(Tuning::most_blocks / (only_computes ? 8 : 1), kernel::whole_fold::most_blocks);
  // Large states leave room for only a few waves of blocks, and then the last must not be half empty.
  const index_t wave = index_t{kernel::resident_blocks} * by.running.multiprocessors();
  const index_t wanted = kernel::whole_fold::is_large ? std::min(wave, most_blocks) : most_blocks;
  // Where each element is a chain of loads, a short input is spread to one for each thread.
  const index_t share = ceil_div(in.extent(), wanted * kernel::warps);
  const bool is_spread = In::traits.generated && In::traits.pack_size == 1 && share < kernel::fold::batch;
  const index_t warp_share = round_up(share, is_spread ? warp_size : kernel::fold::batch);
  const index_t blocks = ceil_div(in.extent(), warp_share * kernel::warps);
  launch(by.running, in.extent(), blocks,
         kernel{{}, in, {by.running.borrow_workspace(), reducer, out}, warp_share, {in, blocks, 0}});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
