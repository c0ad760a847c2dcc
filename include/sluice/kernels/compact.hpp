// Stores the survivors of a filtered view, in order and in one pass.
#pragma once

#include <sluice/kernels/block/look_back.hpp>
#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/warp/survivors.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp packs the survivors of its part of a tile into shared memory. The block then
// learns how many survived before its tile, and each warp writes its survivors out side by side.
template <class In, class Out, class Tuning> struct compact_kernel : Tuning {
  using T = typename Out::value_type;
  using chain_type = look_back<index_t>;
  static constexpr int warps = Tuning::threads / warp_size;
  using sieve = warp_sieve<In, T, Tuning>;
  static constexpr int resident_blocks = sieve::resident_blocks;

  struct shared {
    alignas(16) alignas(T) slot<T> survivors[warps][sieve::most];
    int counts[warps];
    typename chain_type::shared chain;
  };

  In in;
  Out out;
  chain_type chain;
  int warp_share;
  bool in_place; ///< Then a tile may write only after the tiles before it have read.
  index_t* total_count;
  /// Ranking small elements leaves memory idle, unless a block asks for its whole tile at the start.
  std::conditional_t<(In::traits.bytes < 4), read_ahead, no_read_ahead> ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    slot<T>* survivors = memory.survivors[warp_index()];

    const int kept = sieve::sift(
        in, first, share_of(in.extent() - first, warp_share), [](const auto& element) { return convert<T>(element); },
        survivors);
    if (lane_index() == 0) {
      memory.counts[warp_index()] = kept;
    }
    simt::barrier();

    int before_warp = 0;
    int in_tile = 0;
    SLUICE_UNROLL
    for (int w = 0; w < warps; ++w) {
      before_warp += w < warp_index() ? memory.counts[w] : 0;
      in_tile += memory.counts[w];
    }
    const partial<index_t> earlier = chain.fold_before(
        memory.chain, 0, static_cast<int>(tile), in_tile, [](index_t a, index_t b) { return a + b; }, in_place);
    const index_t before_tile = earlier.any ? *earlier : 0;

    write_survivors(survivors, kept, out, before_tile + before_warp);
    if (tile + 1 == simt::block_count() && simt::thread_index() == 0) {
      *total_count = before_tile + in_tile;
    }
  }
};

/// Writes to `*count` how many elements of a view that is not empty survive, even if `out` holds fewer.
template <class Tuning = single_pass_tuning, class In, class Out>
void run_compact(by_kernels by, const In& in, const Out& out, bool in_place, index_t* count) {
  using kernel = compact_kernel<In, Out, Tuning>;
  const int warp_share = kernel::sieve::share_of_warp(in.extent(), look_back_tuning::window);
  const index_t tiles = ceil_div(in.extent(), warp_share * kernel::warps);
  buffer<std::uint64_t> chain_storage;
  const typename kernel::chain_type chain(by.running, chain_storage, 1, tiles);
  launch(by.running, in.extent(), tiles, kernel{{}, in, out, chain, warp_share, in_place, count, {in, tiles, 0}});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
