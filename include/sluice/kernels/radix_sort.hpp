// A stable sort of long rows by the digits of their codes. It makes no pass for a digit that never varies, nor for the
// low digits of a wide code where the others tell most elements apart.
#pragma once

#include <sluice/detail/views/memory.hpp>
#include <sluice/kernels/radix/finish.hpp>
#include <sluice/kernels/radix/pass.hpp>
#include <sluice/memory/buffer.hpp>

#include <cmath>

namespace SLUICE_LAUNCH_NAMESPACE {

/// As many blocks as stay on the GPU together, or as there is work for.
template <class Kernel> index_t staying_blocks(const call& running, index_t most) {
  return std::min<index_t>(most, index_t{running.multiprocessors()} * Kernel::resident_blocks);
}

template <class Job> void count_digits(const call& running, const Job& job, digit_count* starts) {
  using kernel = count_digits_kernel<Job>;
  const auto [rows, cols] = job.extent;
  const index_t parts = std::clamp<index_t>(std::max(running.multiprocessors() / rows, cols >> 31U), 1,
                                            ceil_div(cols, kernel::block_batch));
  constexpr std::size_t copy_bytes = kernel::counters * sizeof(unsigned);
  const std::size_t fit = std::min<std::size_t>(kernel::most_bytes, simt::shared_memory_limit() - 4) / copy_bytes;
  const std::size_t worth_zeroing = cols / parts / (8 * digit_values);
  const auto copies = std::bit_floor(std::clamp<std::size_t>(std::min(fit, worth_zeroing), 1, warp_size));
  launch(running, rows * cols, rows * parts, kernel{{}, job, divider(parts), static_cast<int>(copies), starts},
         copies * copy_bytes);
  launch(running, rows * kernel::counters, rows * Job::digits,
         find_starts_kernel<radix_sort_tuning>{starts, divider(Job::digits), cols, job.found});
}

template <class Job> void sample_pairs(const call& running, const Job& job) {
  using kernel = sample_pairs_kernel<Job>;
  const auto samples = static_cast<index_t>(std::sqrt(static_cast<double>(job.extent.cols)));
  const index_t across = ceil_div(samples, kernel::threads);
  launch(running, 2 * samples, across * across, kernel{{}, job, divider(across), samples});
}

template <class Job> void finish_runs(const call& running, const Job& job) {
  using kernel = finish_runs_kernel<Job>;
  const index_t size = job.extent.cols;
  const auto long_runs =
      buffer<interval<>>::scratch(running, (size / kernel::longest) + ceil_div(size, kernel::tile_size));
  const index_t blocks = staying_blocks<kernel>(running, ceil_div(size, kernel::tile_size));
  launch(running, size, blocks, kernel{{}, job, long_runs.data()});
  launch(running, size, blocks, finish_long_runs_kernel<Job>{{}, job, long_runs.data()});
}

template <class Tuning, class View, class Order>
void sort_by_digits(const call& running, const sort_copies<View>& copies, const Order& order, shape extent,
                    bool* left_in_spare) {
  using Job = radix_job<View, Order>;
  using kernel = radix_pass_kernel<Job, Tuning>;
  constexpr index_t portion_cols = kernel::most_cols / kernel::tile_size * kernel::tile_size;
  const index_t portions = ceil_div(extent.cols, portion_cols);
  const index_t starts_each = extent.rows * Job::digits * digit_values;
  const index_t tables = std::min<index_t>(portions, 2); // Of starts. A portion reads one, and writes the other.
  const index_t chain_words = extent.rows * ceil_div(extent.cols, kernel::tile_size) * digit_values;

  // One allocation holds all that starts as zeros: the findings, the starts, the chain, and the tickets.
  constexpr index_t findings_words = round_up(sizeof(radix_findings), 128) / sizeof(digit_count);
  const auto zeroed = buffer<digit_count>::scratch(running, findings_words + (tables * starts_each) +
                                                                ceil_div(chain_words + (portions * Job::digits), 2));
  running.set_bytes(zeroed.data(), 0, zeroed.size() * sizeof(digit_count));
  digit_count* starts = zeroed.data() + findings_words;
  auto* chain = reinterpret_cast<unsigned*>(starts + (tables * starts_each));
  unsigned* ticket = chain + chain_words;

  const Job job{copies, order, extent, reinterpret_cast<radix_findings*>(zeroed.data())};
  count_digits(running, job, starts);
  if constexpr (Job::is_wide) {
    job.may_cut() ? sample_pairs(running, job) : void();
  }
  for (int pass = 0; pass < Job::digits; ++pass) {
    for (index_t number = 0; number < portions; ++number) {
      const index_t cols = std::min(portion_cols, extent.cols - (number * portion_cols));
      const index_t tiles = ceil_div(cols, kernel::tile_size);
      const radix_portion portion{number * portion_cols,
                                  cols,
                                  divider(tiles),
                                  starts + (number % 2 * starts_each),
                                  number + 1 < portions ? starts + ((number + 1) % 2 * starts_each) : nullptr,
                                  chain + (number * extent.rows * (portion_cols / kernel::tile_size) * digit_values),
                                  ticket++};
      launch(running, extent.rows * cols, staying_blocks<kernel>(running, extent.rows * tiles),
             kernel{{}, job, portion, pass});
    }
  }
  if constexpr (Job::is_wide) {
    job.may_cut() ? finish_runs(running, job) : void();
  }
  if (copies.in_place) {
    using home = bring_home_kernel<Job>;
    const index_t blocks = left_in_spare != nullptr ? 1 : ceil_div(count_of(extent), home::stream::batch);
    launch(running, count_of(extent), staying_blocks<home>(running, blocks), home{{}, job, left_in_spare});
  }
}

/// Sorts each row of `extent`. With `left_in_spare`, which is false, it may instead end in the spare copy and set that.
template <class View, class Order>
void run_radix_sort(by_kernels by, const sort_copies<View>& copies, const Order& order, shape extent,
                    bool* left_in_spare) {
  constexpr std::size_t bytes = sizeof(typename View::value_type);
  if constexpr (!is_memory_view<View>) {
    using long_kernel = radix_pass_kernel<radix_job<View, Order>, long_radix_pass_tuning<bytes>>;
    if (sizeof(typename long_kernel::shared) <= simt::shared_memory_limit() &&
        count_of(extent) >= index_t{2} * long_kernel::tile_size * by.running.multiprocessors()) {
      sort_by_digits<long_radix_pass_tuning<bytes>>(by.running, copies, order, extent, left_in_spare);
      return;
    }
  }
  sort_by_digits<radix_pass_tuning<bytes>>(by.running, copies, order, extent, left_in_spare);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
