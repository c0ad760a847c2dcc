// One pass of a radix sort: a stable partition of each row by one digit, in one read and one write.
#pragma once

#include <sluice/kernels/radix/count.hpp>
#include <sluice/kernels/warp/rank.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Each tile publishes a word for each value of the digit: first its own count, and later that of its row so far.
/// The top two bits say which. Passes take turns in their mark for the second, so the words are zeroed only once.
template <int Window> struct digit_chain {
  static constexpr unsigned own_mark = 1U << 30U;
  static constexpr unsigned marks = 3U << 30U;

  unsigned* word; ///< This tile's, for this thread's value.
  unsigned total_mark;

  SLUICE_DEVICE digit_chain(unsigned* own, int pass) : word(own), total_mark(pass % 2 == 0 ? 2U << 30U : marks) {}

  SLUICE_DEVICE void publish(unsigned count, bool is_total) const {
    simt::atomic_store(word, count | (is_total ? total_mark : own_mark));
  }

  /// The count of the `tiles` before this one, of which there is at least one.
  [[nodiscard]] SLUICE_DEVICE unsigned look_back(int tiles) const {
    unsigned before = 0;
    for (int passed = 0;;) {
      unsigned seen[Window];
      SLUICE_UNROLL
      for (int k = 0; k < Window; ++k) {
        seen[k] = passed + k < tiles ? simt::atomic_load(word - ((passed + k + 1) * digit_values)) : 0;
      }
      const int earlier = passed;
      SLUICE_UNROLL
      for (int k = 0; k < Window; ++k) {
        if ((seen[k] & marks) == total_mark) {
          return before + (seen[k] & ~marks);
        }
        if ((seen[k] & marks) != own_mark) {
          break;
        }
        before += seen[k] & ~marks;
        ++passed;
      }
      if (passed == earlier) {
        simt::pause(20);
      }
    }
  }
};

/// The columns that one launch takes of every row.
struct radix_portion {
  index_t first_col;
  index_t cols;
  divider tiles; ///< In a row.
  const digit_count* starts;
  digit_count* next_starts; ///< For the portion after it, if there is one.
  unsigned* chain;          ///< As `[row][tile][value]`.
  unsigned* ticket;
};

// Blocks stay, and take tile after tile, so that a pass which is not needed costs only its launch. A block counts its
// digits first and publishes that. Then it puts the tile in order in shared memory, and writes each value's run out.
template <class Job, class Tuning> struct radix_pass_kernel : Tuning {
  using T = typename Job::value_type;
  using View = typename Job::view_type;
  using Tuning::per_thread;
  using Tuning::threads;
  static constexpr int warps = threads / warp_size;
  static constexpr int tile_size = threads * per_thread;
  static constexpr int digit_warps = digit_values / warp_size;

  struct shared {
    slot<T> ordered[tile_size];
    unsigned next[warps][digit_values]; ///< Each warp's counts, and then where its next element of each value goes.
    index_t shifts[digit_values];       ///< From a place in the tile to one in the result.
    int warp_totals[digit_warps];
    unsigned ticket;
  };

  Job job;
  radix_portion portion;
  int pass;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const radix_route route = job.route();
    if (pass >= route.passes()) {
      return;
    }
    const View from = route.from(job.copies, pass);
    const View to = route.to(job.copies, pass);
    const int place = route.digit_for(pass);
    take_ticket(memory);
    simt::barrier();
    while (memory.ticket < job.extent.rows * portion.tiles.divisor()) {
      const cell tile = portion.tiles.split_narrow(memory.ticket);
      const int count = share_of(portion.cols - (tile.col * tile_size), tile_size);
      count == tile_size ? move_tile(memory, from, to, place, tile, std::integral_constant<int, tile_size>{})
                         : move_tile(memory, from, to, place, tile, count);
    }
  }

  SLUICE_DEVICE void take_ticket(shared& memory) const {
    if (simt::thread_index() == threads - 1) {
      memory.ticket = simt::atomic_add(portion.ticket, 1);
    }
  }

  /// A `Count` that is a constant means a whole tile. In another, the missing elements have the last value.
  template <class Count>
  SLUICE_DEVICE void move_tile(shared& memory, const View& from, const View& to, int place, cell tile,
                               Count count) const {
    const int thread = simt::anew(simt::thread_index());
    const int lane = lane_index();
    const int mine = simt::anew((warp_index() * warp_size * per_thread) + lane);
    const auto is_real = [&](int i) { return std::is_class_v<Count> || i < count; };
    const auto digit = [&](const slot<T>& element) { return digit_of(job.code(element.value), place); };

    const index_t first = (tile.row * job.extent.cols) + portion.first_col + (tile.col * tile_size) + mine;
    slot<T> held[per_thread];
    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (is_real(mine + (k * warp_size))) {
        held[k].set(read(from, first + (k * warp_size)));
      }
    }
    unsigned* next = memory.next[warp_index()];
    SLUICE_UNROLL
    for (int k = 0; k < digit_warps; ++k) {
      next[(k * warp_size) + lane] = 0;
    }
    simt::warp_barrier();
    pack<std::uint8_t, round_up(per_thread, 4)> digits;
    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const unsigned value = is_real(mine + (k * warp_size)) ? digit(held[k]) : digit_values - 1;
      digits.set(k, static_cast<std::uint8_t>(value));
      simt::atomic_add(next + value, 1);
    }
    simt::barrier();

    const index_t number = (tile.row * portion.tiles.divisor()) + tile.col;
    const digit_chain<Tuning::window> chain(portion.chain + (number * digit_values) + (thread % digit_values), pass);
    const interval<int> own = find_runs(memory, chain, tile.col == 0);

    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const unsigned same = simt::lanes_with_same_byte(digits[k]);
      const int leader = simt::highest_bit(same);
      const int rank = simt::popcount(same & ((1U << lane) - 1));
      unsigned start = 0;
      if (lane == leader) {
        start = simt::atomic_add(next + digits[k], rank + 1);
      }
      memory.ordered[simt::shuffle_word(start, leader) + rank] = held[k];
    }
    take_ticket(memory);
    if (thread < digit_values) {
      const unsigned before = tile.col > 0 ? chain.look_back(static_cast<int>(tile.col)) : 0;
      chain.publish(before + own.last - own.first, true);
      const index_t at = (((tile.row * Job::digits) + place) * digit_values) + thread;
      const auto start = static_cast<index_t>(portion.starts[at] + before);
      memory.shifts[thread] = start - own.first;
      if (portion.next_starts != nullptr && tile.col + 1 == portion.tiles.divisor()) {
        portion.next_starts[at] = start + own.last - own.first;
      }
    }
    simt::barrier();

    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (const int i = (k * threads) + thread; is_real(i)) {
        const slot<T> element = memory.ordered[i];
        const index_t at = memory.shifts[digit(element)] + thread + index_t{k * threads};
        if (Job::has_steady_codes || static_cast<std::uint64_t>(at) < to.size()) {
          store_one(to, at, element.value);
        }
      }
    }
  }

  /// Publishes the counts, and turns the warps' into places. Gives thread v the run of value v in the tile.
  template <class Chain>
  SLUICE_DEVICE static interval<int> find_runs(shared& memory, const Chain& chain, bool is_first) {
    const int thread = simt::thread_index();
    int count = 0;
    int start = 0;
    if (thread < digit_values) {
      SLUICE_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        count += static_cast<int>(memory.next[warp][thread]);
      }
      chain.publish(count, is_first);
      const warp_rank in_warp = rank_in_warp(count);
      start = in_warp.before;
      if (lane_index() == 0) {
        memory.warp_totals[warp_index()] = in_warp.total;
      }
    }
    simt::barrier();
    if (thread < digit_values) {
      SLUICE_UNROLL
      for (int warp = 0; warp + 1 < digit_warps; ++warp) {
        start += warp < warp_index() ? memory.warp_totals[warp] : 0;
      }
      auto next = static_cast<unsigned>(start);
      SLUICE_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        next += std::exchange(memory.next[warp][thread], next);
      }
    }
    simt::barrier();
    return {start, start + count};
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
