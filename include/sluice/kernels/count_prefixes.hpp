// One pass of a selection by radix: for each of a few prefixes, counts the next digit of the codes that start so.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/memory.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/batch_loader.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp takes the same batches in every pass. Once few codes have any of the prefixes, it sets its own aside, and
// from then on reads only those.
template <class In> struct count_prefixes_kernel : count_prefixes_tuning {
  using Code = typename In::value_type;
  static constexpr int per_lane =
      std::min(16, values_in<char[std::max<std::size_t>(In::traits.bytes, sizeof(Code))]>(thread_bytes));
  static constexpr int batch = warp_size * per_lane;
  static constexpr int warps = threads / warp_size;
  static constexpr unsigned all = ~0U;

  struct shared {
    Code prefixes[radix_step<Code>::most_cuts];
    bool is_own[radix_step<Code>::most_cuts];
    unsigned first; ///< Of the step's counters.
  };

  /// Some batches of a view.
  struct turns {
    index_t first;
    index_t step;
    index_t count;
    index_t end; ///< Of the elements.
  };

  In in;
  radix_step<Code> step;
  index_t* totals;
  bool backwards; ///< Passes take turns, so that each starts with what the last has left in the cache.
  memory_view<span<Code>> aside;
  index_t room;  ///< Of each warp there.
  index_t* ends; ///< For each warp, one more than the number that it has set aside, or 0.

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
    count_own(memory, simt::ballot(lane_index() < step.count && memory.is_own[lane_index()]));
    simt::barrier();
    for (int i = thread; i < step.counters(); i += threads) {
      if (counts[i] > 0) {
        simt::atomic_add(reinterpret_cast<unsigned long long*>(totals + i), counts[i]);
      }
    }
  }

  SLUICE_DEVICE void count_own(shared& memory, unsigned places) const {
    const index_t warp = (simt::block_index() * warps) + uniform_warp_index();
    const index_t apart = simt::block_count() * warps * batch;
    const index_t count = ceil_div(in.extent() - (warp * batch), apart);
    const turns own{(warp * batch) + (backwards ? (count - 1) * apart : 0), backwards ? -apart : apart, count,
                    in.extent()};

    index_t kept = room > 0 ? ends[warp] - 1 : -1;
    if (kept < 0 && are_few(places)) {
      kept = set_aside(memory, places, own, aside.memory().data() + (warp * room));
      simt::warp_barrier();
      if (lane_index() == 0) {
        ends[warp] = kept + 1;
      }
    }
    const auto count_batch = [&](const Code(&codes)[per_lane], unsigned present) {
      for_each_match(memory, places, codes, present, [&](int /*k*/, int place, Code rest) {
        simt::atomic_add(&memory.first + (place << step.bits) + static_cast<unsigned>(rest >> step.shift), 1);
      });
      return true;
    };
    if (kept < 0) {
      for_each_batch(in, own, count_batch);
    } else {
      for_each_batch(aside, {warp * room, batch, ceil_div(kept, batch), (warp * room) + kept}, count_batch);
    }
  }

  /// Whether they should fit, and a later pass would gain.
  [[nodiscard]] SLUICE_DEVICE bool are_few(unsigned places) const {
    if (room == 0 || step.cuts == nullptr || step.shift == 0) {
      return false;
    }
    index_t matches = 0;
    for (int cut = 0; cut < step.count; ++cut) {
      matches += (places >> cut & 1U) != 0 ? step.cuts[cut].count : 0;
    }
    return matches <= room * simt::block_count() * warps / 8 * 7;
  }

  /// Returns their number, or -1 if they do not fit.
  SLUICE_DEVICE index_t set_aside(const shared& memory, unsigned places, const turns& own, Code* to) const {
    index_t kept = 0;
    for_each_batch(in, own, [&](const Code(&codes)[per_lane], unsigned present) {
      unsigned matches = 0;
      for_each_match(memory, places, codes, all, [&](int k, int /*place*/, Code /*rest*/) { matches |= 1U << k; });
      matches &= present;
      const warp_rank rank = rank_in_warp(simt::popcount(matches));
      Code* next = to + kept + rank.before;
      kept += rank.total;
      matches = kept <= room ? matches : 0;
      SLUICE_UNROLL
      for (int k = 0; k < per_lane; ++k) {
        if ((matches >> k & 1U) != 0) {
          *next++ = codes[k];
        }
      }
      return kept <= room;
    });
    return kept <= room ? kept : -1;
  }

  /// Calls `visit(k, place, rest)` for each code of a set that has a prefix.
  template <class Visit>
  SLUICE_DEVICE void for_each_match(const shared& memory, unsigned places, const Code (&codes)[per_lane], unsigned set,
                                    Visit visit) const {
    const Code last = low_bits<Code>(step.shift + step.bits);
    for (; places != 0; places &= ~(1U << simt::highest_bit(places))) {
      const Code prefix = memory.prefixes[simt::highest_bit(places)];
      SLUICE_UNROLL
      for (int k = 0; k < per_lane; ++k) {
        if ((set >> k & 1U) != 0 && codes[k] - prefix <= last) {
          visit(k, simt::highest_bit(places), codes[k] - prefix);
        }
      }
    }
  }

  /// Calls `use(codes, present)` until it returns false. The next batch is on its way meanwhile.
  template <class View, class Use> SLUICE_DEVICE static void for_each_batch(const View& view, turns left, Use use) {
    batch_loader<View, per_lane, std::min(per_lane, View::traits.pack_size)> loader;
    const auto count_here = [&] { return left.count > 0 ? share_of(left.end - left.first, batch) : 0; };
    loader.fetch(view, left.first, count_here());
    for (bool goes_on = true; goes_on && left.count > 0;) {
      Code codes[per_lane]{};
      unsigned present = 0;
      const auto hold = [&](int k, Code code) {
        codes[k] = code;
        present |= 1U << k;
      };
      count_here() == batch ? loader.for_each_of_whole(view, hold) : loader.for_each(view, count_here(), hold);
      left.first += left.step;
      --left.count;
      loader.fetch(view, left.first, count_here());
      goes_on = use(codes, present);
    }
  }
};

/// The passes of one selection from a flat view.
template <class In> class prefix_counter {
  using kernel = count_prefixes_kernel<In>;
  using Code = typename In::value_type;

public:
  prefix_counter(by_kernels by, const In& codes, int passes)
      : by_(by), codes_(codes), blocks_(std::min(std::max<index_t>(by.running.multiprocessors(), codes.extent() >> 31U),
                                                 1 + (codes.extent() / (kernel::warps * kernel::batch)))),
        room_(passes > 2 && codes.extent() >= kernel::least_to_set_aside ? round_up(codes.extent() / (4 * warps()), 4)
                                                                         : 0),
        aside_(buffer<Code>::scratch(by.running, room_ * warps())),
        ends_(buffer<index_t>::scratch(by.running, room_ > 0 ? warps() : 0)) {
    if (room_ > 0) {
      by.running.set_bytes(ends_.data(), 0, ends_.size() * sizeof(index_t));
    }
  }

  /// It adds to the totals.
  void count(const radix_step<Code>& step, span<index_t> totals) {
    launch(by_.running, codes_.extent(), blocks_,
           kernel{{}, codes_, step, totals.data(), backwards_, memory_view(aside_.view()), room_, ends_.data()},
           step.counters() * sizeof(unsigned));
    backwards_ = !backwards_;
  }

private:
  [[nodiscard]] index_t warps() const { return blocks_ * kernel::warps; }

  by_kernels by_;
  In codes_;
  index_t blocks_;
  index_t room_;
  buffer<Code> aside_;
  buffer<index_t> ends_;
  bool backwards_ = false;
};

template <class In> prefix_counter<In> counter_of_prefixes(by_kernels by, const In& codes, int passes) {
  return {by, codes, passes};
}

} // namespace SLUICE_LAUNCH_NAMESPACE
