// Finds the first true element of a flat view, in one launch that stops soon after it.
#pragma once

#include <sluice/detail/first_true.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/stream.hpp>

#include <cuda/std/bit>

namespace SLUICE_LAUNCH_NAMESPACE {

// All blocks run at once, and their warps take batches by turns, so the input is read from the front.
template <class In, report Report, class Out, class Tuning> struct search_kernel : Tuning {
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int pack_size = In::traits.pack_size;
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int packs = packs_in_flight(Tuning::packs, bytes);
  static constexpr int resident_blocks =
      blocks_that_fit(Tuning::resident_blocks, Tuning::threads, (packs * bytes) + 16);
  using stream = warp_stream<pack_size, packs>;

  /// Zero between launches.
  struct progress {
    std::uint64_t lead; ///< By how much the first true element found so far comes before `nowhere`.
    unsigned finished_blocks;
  };

  struct shared {};

  In in;
  Out out;
  progress* so_far;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const index_t step = simt::block_count() * warps * stream::batch;
    index_t first = ((simt::block_index() * warps) + warp_index()) * stream::batch;
    for (unsigned turn = 0; first < in.extent(); first += step, ++turn) {
      // Asking at every turn would swamp the one part of the cache that has the answer.
      const bool asks = turn != 0 && (turn < 3 || turn % 8 == 0);
      if ((asks && simt::ballot(found() < first) != 0) || finds_in_batch(first)) {
        break;
      }
    }

    simt::barrier();
    if (simt::thread_index() == 0) {
      simt::fence();
      if (simt::atomic_add(&so_far->finished_blocks, 1) + 1 == simt::block_count()) {
        simt::fence();
        assign(out.element(0), first_true<Report>::finish(found(), 0));
        *so_far = {};
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE index_t found() const {
    return nowhere - static_cast<index_t>(simt::atomic_load<1>(&so_far->lead).first);
  }

  /// One test of all the batch's bits. With one for each pack of two, ptxas 13.0 joins the predicates wrongly.
  [[nodiscard]] SLUICE_DEVICE bool finds_in_batch(index_t first) const {
    using bits = std::conditional_t<(packs * pack_size > 32), std::uint64_t, std::uint32_t>;
    bits trues = 0;
    stream::read(in, first, share_of(in.extent() - first, stream::batch),
                 [&](int p, const auto& fetched, int /*offset*/, int count) {
                   SLUICE_UNROLL
                   for (int k = 0; k < pack_size; ++k) {
                     if (k < count && first_true<Report>::lift(in.evaluate(fetched[k]), 0) == 0) {
                       trues |= bits{1} << ((p * pack_size) + k);
                     }
                   }
                 });
    if (simt::ballot(trues != 0) == 0) {
      return false;
    }
    // A lane with none gets a place past the batch.
    const auto bit = static_cast<unsigned>(cuda::std::countr_zero(trues));
    unsigned mine = (((bit / pack_size * warp_size) + lane_index()) * pack_size) + (bit % pack_size);
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const unsigned other = simt::shuffle_word(mine, lane_index() ^ distance);
      mine = other < mine ? other : mine;
    }
    if (lane_index() == 0) {
      simt::atomic_max(&so_far->lead, static_cast<std::uint64_t>(nowhere - (first + mine)));
    }
    return true;
  }
};

/// Writes the result of a view that is not empty to `out[0]`.
template <class In, report Report, class Out>
void run_reduce(by_kernels by, const In& in, const first_true<Report>& /*reducer*/, const Out& out) {
  using kernel = search_kernel<In, Report, Out, reduce_tuning>;
  const index_t blocks = std::min<index_t>(ceil_div(in.extent(), kernel::warps * kernel::stream::batch),
                                           index_t{by.running.multiprocessors()} * kernel::resident_blocks);
  launch(by.running, in.extent(), blocks,
         kernel{{}, in, out, static_cast<typename kernel::progress*>(by.running.borrow_workspace().zeroed)});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
