// Scans the survivors of a filtered view, and stores the results side by side, in one pass.
#pragma once

#include <sluice/kernels/block/look_back.hpp>
#include <sluice/kernels/block/stash.hpp>
#include <sluice/kernels/warp/survivors.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// It is compaction, in which each lane scans a run of its warp's survivors before they are written. The look-back
// brings both how many came before, and their fold.
template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_survivors_kernel : Tuning {
  using state = typename Reducer::state;
  static_assert(std::same_as<state, typename Reducer::result>, "results take the place of states");
  using sieve = warp_sieve<In, state, Tuning>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int resident_blocks = blocks_that_fit(sieve::resident_blocks, Tuning::threads, 6 * sizeof(state));

  struct stretch {
    partial<state> fold;
    index_t count = 0;
  };

  struct shared {
    alignas(16) alignas(state) slot<state> survivors[warps][sieve::most];
    stretch of_warp[warps];
    typename look_back<stretch>::shared chain;
  };

  In in;
  Reducer reducer;
  Out out;
  look_back<stretch> chain;
  int warp_share;
  bool in_place; ///< Then a tile may write only after the tiles before it have read.
  index_t* total_count;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    slot<state>* const survivors = memory.survivors[warp_index()];
    const int kept = sieve::sift(
        in, first, share_of(in.extent() - first, warp_share),
        [&](const auto& element) { return reducer.lift(element, 0); }, survivors);
    simt::warp_barrier();

    const int run = ((kept + warp_size - 1) / warp_size) | 1; // Odd, for the banks.
    const int count = share_of(kept - (lane_index() * run), run);
    const auto mine = [&](int k) -> slot<state>& { return survivors[(lane_index() * run) + k]; };
    const auto state_at = [&](int k) { return mine(k).value; };
    const partial<state> lanes = warp_scan(fold_run<state>(count, reducer, state_at), reducer);
    const partial<state> before_lane = warp_before(lanes);
    if (const partial<state> total = warp_total(lanes); lane_index() == 0) {
      memory.of_warp[warp_index()] = {total, kept};
    }
    simt::barrier();

    const auto join = [&](stretch a, const stretch& b) {
      a.fold.append(b.fold, reducer);
      return stretch{a.fold, a.count + b.count};
    };
    stretch before = chain.fold_before_warp(memory.chain, tile, memory.of_warp, join, in_place);
    before.fold.append(before_lane, reducer);
    scan_run<Kind>(before.fold, count, reducer, state_at, [&](int k, const state& result) { mine(k).set(result); });
    simt::warp_barrier();
    write_survivors(survivors, kept, out, before.count);
    if (tile + 1 == simt::block_count() && simt::thread_index() == Tuning::threads - 1) {
      *total_count = before.count + kept;
    }
  }
};

/// Writes to `*count` how many elements of a view that is not empty survive, even if `out` holds fewer.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_survivors(by_kernels by, const In& in, const Reducer& reducer, const Out& out, bool in_place,
                        index_t* count) {
  using kernel = scan_survivors_kernel<Kind, In, Reducer, Out, single_pass_tuning>;
  const int warp_share = kernel::sieve::share_of_warp(in.extent(), look_back_tuning::window);
  const index_t tiles = ceil_div(in.extent(), warp_share * kernel::warps);
  buffer<std::uint64_t> chain_storage;
  launch(by.running, in.extent(), tiles,
         kernel{{}, in, reducer, out, {by.running, chain_storage, 1, tiles}, warp_share, in_place, count});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
