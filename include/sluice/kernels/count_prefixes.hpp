// One pass of a selection by radix: for each of a few prefixes, counts the next digit of the codes that start so.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/batch_loader.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In> struct count_prefixes_kernel : count_prefixes_tuning {
  using Code = typename In::value_type;
  static constexpr int per_lane =
      std::min(16, values_in<char[std::max<std::size_t>(In::traits.bytes, sizeof(Code))]>(thread_bytes));
  static constexpr int batch = warp_size * per_lane;
  static constexpr int warps = threads / warp_size;

  struct shared {
    Code prefixes[radix_step<Code>::most_cuts];
    bool is_own[radix_step<Code>::most_cuts];
    unsigned first; ///< Of the step's counters.
  };

  In in;
  radix_step<Code> step;
  index_t* totals;
  bool backwards; ///< Passes take turns, so that each starts with what the last has left in the cache.

  SLUICE_DEVICE void operator()(shared& memory) const {
    const int thread = simt::thread_index();
    unsigned* counts = &memory.first;
    for (int i = thread; i < step.counters(); i += threads) {
      counts[i] = 0;
    }
    if (thread < step.count) {
      memory.prefixes[thread] = step.prefix(thread);
      memory.is_own[thread] = step.place_of(thread) == thread;
    }
    simt::barrier();

    const unsigned places = simt::ballot(lane_index() < step.count && memory.is_own[lane_index()]);
    const Code last = low_bits<Code>(step.shift + step.bits);
    const index_t batches = ceil_div(in.extent(), batch);
    const auto start_of = [&](index_t turn) {
      return turn < batches ? (backwards ? batches - 1 - turn : turn) * batch : in.extent();
    };
    batch_loader<In, per_lane, std::min(per_lane, In::traits.pack_size)> loader;
    index_t turn = (simt::block_index() * warps) + warp_index();
    loader.fetch(in, start_of(turn), in.extent() - start_of(turn));
    while (turn < batches) {
      Code codes[per_lane];
      unsigned present = 0;
      const auto hold = [&](int k, Code code) {
        codes[k] = code;
        present |= 1U << k;
      };
      const int count = share_of(in.extent() - start_of(turn), batch);
      count == batch ? loader.for_each_of_whole(in, hold) : loader.for_each(in, count, hold);
      turn += simt::block_count() * warps;
      loader.fetch(in, start_of(turn), in.extent() - start_of(turn));

      for (unsigned left = places; left != 0; left &= ~(1U << simt::highest_bit(left))) {
        const Code prefix = memory.prefixes[simt::highest_bit(left)];
        unsigned* own = counts + (simt::highest_bit(left) << step.bits);
        const auto count_each = [&](unsigned set) {
          SLUICE_UNROLL
          for (int k = 0; k < per_lane; ++k) {
            if ((set >> k & 1U) != 0 && codes[k] - prefix <= last) {
              simt::atomic_add(own + static_cast<unsigned>((codes[k] - prefix) >> step.shift), 1);
            }
          }
        };
        !In::traits.filtered&& count == batch ? count_each(~0U) : count_each(present);
      }
    }
    simt::barrier();

    for (int i = thread; i < step.counters(); i += threads) {
      if (counts[i] > 0) {
        simt::atomic_add(reinterpret_cast<unsigned long long*>(totals + i), counts[i]);
      }
    }
  }
};

/// `codes` is flat and not empty. It adds to the totals.
template <class In>
void run_count_prefixes(by_kernels by, const In& codes, const radix_step<typename In::value_type>& step,
                        index_t* totals, int pass) {
  using kernel = count_prefixes_kernel<In>;
  const index_t blocks = std::clamp<index_t>(std::max<index_t>(by.running.multiprocessors(), codes.extent() >> 31U), 1,
                                             ceil_div(codes.extent(), kernel::warps * kernel::batch));
  launch(by.running, codes.extent(), blocks, kernel{{}, codes, step, totals, pass % 2 != 0},
         step.counters() * sizeof(unsigned));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
