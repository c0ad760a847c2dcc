// What a radix sort does before its passes: counts every digit, and samples how long runs of equal top digits are.
#pragma once

#include <sluice/kernels/radix/route.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

using digit_count = unsigned long long;

// A block takes a part of a row. Where there is room each lane has counts of its own, so that no two share a bank.
template <class Job> struct count_digits_kernel : radix_sort_tuning {
  using View = typename Job::view_type;
  using stream = warp_stream<View::traits.pack_size, packs_in_flight(packs, pack_bytes<View, View::traits.pack_size>)>;
  static constexpr int counters = Job::digits * digit_values;
  static constexpr int block_batch = stream::batch * (threads / warp_size);

  struct shared {
    unsigned first; ///< Of `counters * copies`.
  };

  Job job;
  divider parts; ///< Of a row. Their batches take turns.
  int copies;
  digit_count* totals; ///< As `[row][digit][value]`.

  SLUICE_DEVICE void operator()(shared& memory) const {
    unsigned* counts = &memory.first;
    for (int i = simt::thread_index(); i < counters * copies; i += threads) {
      counts[i] = 0;
    }
    simt::barrier();

    const auto [row, part] = parts.split(simt::block_index());
    const index_t cols = job.extent.cols;
    unsigned* own = counts + (lane_index() & (copies - 1));
    for (index_t col = (part * block_batch) + (warp_index() * stream::batch); col < cols;
         col += parts.divisor() * block_batch) {
      stream::read(job.copies.source, (row * cols) + col, share_of(cols - col, stream::batch),
                   [&](int /*p*/, const auto& fetched, int /*offset*/, int count) { count_pack(own, fetched, count); });
    }
    simt::barrier();

    for (int i = simt::thread_index(); i < counters; i += threads) {
      digit_count total = 0;
      for (int copy = 0; copy < copies; ++copy) {
        total += counts[(i * copies) + ((i + copy) & (copies - 1))];
      }
      if (total > 0) {
        simt::atomic_add(totals + (row * counters) + i, total);
      }
    }
  }

  template <class Fetched> SLUICE_DEVICE void count_pack(unsigned* own, const Fetched& fetched, int count) const {
    SLUICE_UNROLL
    for (int k = 0; k < View::traits.pack_size; ++k) {
      if (k < count) {
        const auto code = job.code(job.copies.source.evaluate(fetched[k]));
        SLUICE_UNROLL
        for (int place = 0; place < Job::digits; ++place) {
          simt::atomic_add(own + (place * digit_values * copies) + (digit_of(code, place) * copies), 1);
        }
      }
    }
  }
};

// A warp turns the counts of one digit of one row into the places where each value starts.
template <class Tuning> struct find_starts_kernel {
  static constexpr int threads = warp_size;
  static constexpr int resident_blocks = 1;
  static constexpr int per_lane = digit_values / warp_size;

  struct shared {};

  digit_count* totals;
  divider digits;
  index_t cols;
  radix_findings* found;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const auto [row, digit] = digits.split(simt::block_index());
    digit_count* own = totals + (simt::block_index() * digit_values) + (lane_index() * per_lane);
    digit_count counts[per_lane];
    partial<digit_count> sum;
    bool holds_all = false;
    SLUICE_UNROLL
    for (int k = 0; k < per_lane; ++k) {
      counts[k] = own[k];
      sum.append(counts[k], addition{});
      holds_all = holds_all || static_cast<index_t>(counts[k]) == cols;
    }
    digit_count start = (row * cols) + *warp_scan(sum, addition{}) - *sum;
    SLUICE_UNROLL
    for (int k = 0; k < per_lane; ++k) {
      own[k] = start;
      start += counts[k];
    }
    if (simt::ballot(holds_all) == 0 && lane_index() == 0) {
      simt::atomic_or(&found->varying, 1U << digit);
    }
  }
};

// Two random samples of √n codes make n pairs. So as many agree in their top digits as the mean run of those is long.
// A thread counts only the nearest partner of its code, in its block's part of the second sample.
template <class Job> struct sample_pairs_kernel : finish_runs_tuning {
  using Code = typename Job::code_type;

  struct shared {
    Code partners[threads];
    unsigned counts[Job::digits + 1];
  };

  Job job;
  divider blocks_across;
  index_t samples;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const int thread = simt::thread_index();
    const auto [first, second] = blocks_across.split(simt::block_index());
    const Code own = sample(2 * ((first * threads) + thread));
    memory.partners[thread] = sample((2 * ((second * threads) + thread)) + 1);
    if (thread <= Job::digits) {
      memory.counts[thread] = 0;
    }
    simt::barrier();

    Code least = own ^ memory.partners[0];
    for (int i = 1; i < share_of(samples - (second * threads), threads); ++i) {
      const Code differences = own ^ memory.partners[i];
      least = either(differences < least, differences, least);
    }
    int place = Job::digits;
    while (place > 0 && digit_of(least, place - 1) == 0) {
      --place;
    }
    if ((first * threads) + thread < samples) {
      simt::atomic_add(memory.counts + place, 1);
    }
    simt::barrier();
    if (thread < Job::digits && memory.counts[thread] > 0) { // More would tell nothing, and might overflow.
      simt::atomic_add(job.found->near_pairs + thread,
                       share_of(static_cast<int>(memory.counts[thread]), mean_length + 1));
    }
  }

  [[nodiscard]] SLUICE_DEVICE Code sample(index_t number) const {
    const std::uint64_t at = high_product(scrambled(number + 1), static_cast<std::uint64_t>(job.extent.cols));
    return job.code(read(job.copies.source, static_cast<index_t>(at)));
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
