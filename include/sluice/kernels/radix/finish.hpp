// What a radix sort does after its passes: sorts the runs that agree in all the digits that had one.
#pragma once

#include <sluice/detail/merge_path.hpp>
#include <sluice/kernels/radix/route.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each element walks outwards through its run, and moves by the number of elements that are on its wrong side.
// A long run is copied as it is, and listed.
template <class Job> struct finish_runs_kernel : finish_runs_tuning {
  using T = typename Job::value_type;
  using Code = typename Job::code_type;
  static constexpr int tile_size = threads * std::min(values_in<T>(thread_bytes), values_in<Code>(thread_bytes));

  static constexpr int stride = 4;

  struct shared {
    Code codes[tile_size + (2 * longest)];
  };

  Job job;
  interval<>* long_runs;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const radix_route route = job.route();
    if (route.cut() == 0) {
      return;
    }
    const auto from = route.from(job.copies, route.passes());
    const auto to = route.to(job.copies, route.passes());
    const Code low = low_bits<Code>(8 * route.cut());
    const index_t size = job.extent.cols;
    const int thread = simt::thread_index();
    Code* codes = memory.codes + longest;
    for (index_t first = simt::block_index() * tile_size; first < size; first += simt::block_count() * tile_size) {
      const int count = share_of(size - first, tile_size);
      slot<T> held[tile_size / threads];
      for_mine(count, [&](int k, int i) { held[k].set(read(from, first + i)); });
      const interval<int> known{-share_of(first, longest), share_of(size - first, tile_size + longest)};
      if (const int i = thread < longest ? thread - longest : count + thread - longest; thread < 2 * longest) {
        const Code beyond = low_bits<Code>(i < 0 ? 0 : 8 * sizeof(Code)); // It is on no element's wrong side.
        codes[i] = i >= known.first && i < known.last ? job.code(read(from, first + i)) : beyond;
      }
      for_mine(count, [&](int k, int i) { codes[i] = job.code(held[k].value); });
      simt::barrier();
      unsigned long_starts = 0;
      for_mine(count, [&](int k, int i) {
        const step taken = step_of(codes + i, {known.first - i, known.last - i}, low);
        store_one(to, first + i + taken.distance, held[k].value);
        long_starts |= taken.starts_long_run ? 1U << k : 0;
      });
      for (; long_starts != 0; long_starts &= ~(1U << simt::highest_bit(long_starts))) {
        const index_t start = first + (simt::highest_bit(long_starts) * threads) + thread;
        long_runs[simt::atomic_add(&job.found->long_runs, 1)] = run_from(from, start, low);
      }
      simt::barrier();
    }
  }

  struct step {
    int distance;
    bool starts_long_run;
  };

  /// No element outside its run is on its wrong side, so it takes several steps before it asks if it has left.
  SLUICE_DEVICE static step step_of(const Code* at, interval<int> known, const Code& low) {
    const Code own = *at;
    const auto is_in_run = [&](int i) { return !(low < (at[i] ^ own)); };
    int distance = 0;
    const auto walk = [&](int direction) {
      int reach = 0;
      SLUICE_DO_NOT_UNROLL
      for (bool goes_on = is_in_run(direction); goes_on; goes_on = reach < longest && is_in_run(direction * reach)) {
        SLUICE_UNROLL
        for (int k = 0; k < stride; ++k) {
          const Code other = at[direction * ++reach];
          const bool is_on_wrong_side = direction < 0 ? own < other : other < own;
          distance += is_on_wrong_side ? direction : 0;
        }
      }
      return reach;
    };
    if (const int reach_before = walk(-1); reach_before + walk(1) < longest) {
      return {distance, false};
    }
    const int before = first_where<int>(0, share_of(-known.first, longest), [&](int i) { return !is_in_run(-1 - i); });
    const int after = first_where<int>(0, share_of(known.last - 1, longest), [&](int i) { return !is_in_run(1 + i); });
    return {before + after < longest ? distance : 0, before == 0 && after == longest};
  }

  template <class View> SLUICE_DEVICE interval<> run_from(const View& view, index_t first, const Code& low) const {
    const Code own = job.code(read(view, first));
    const index_t most = job.extent.cols - first;
    const auto is_past = [&](index_t i) { return low < (job.code(read(view, first + i)) ^ own); };
    index_t bound = 2 * longest;
    while (bound < most && !is_past(bound)) {
      bound *= 2;
    }
    return {first, first + first_where(bound / 2, bound < most ? bound : most, is_past)};
  }

  template <class Visit> SLUICE_DEVICE static void for_mine(int count, Visit visit) {
    SLUICE_UNROLL
    for (int k = 0; k < tile_size / threads; ++k) {
      if (const int i = (k * threads) + simt::thread_index(); i < count) {
        visit(k, i);
      }
    }
  }
};

// The sample has shown that long runs are few, and far shorter than the whole. So a block merges each on its own:
// an element's place in a merge is its own in its half, plus the number that precede it in the other.
template <class Job> struct finish_long_runs_kernel : finish_runs_tuning {
  struct shared {};

  Job job;
  const interval<>* long_runs;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const radix_route route = job.route();
    const auto result = route.to(job.copies, route.passes());
    const auto other = route.to(job.copies, route.passes() + 1);
    for (index_t run = simt::block_index(); run < static_cast<index_t>(job.found->long_runs);
         run += simt::block_count()) {
      const index_t first = long_runs[run].first;
      const index_t length = long_runs[run].last - first;
      for (index_t half = 1; half < length; half *= 4) {
        merge(result, other, first, length, half);
        merge(other, result, first, length, 2 * half);
      }
    }
  }

  template <class View>
  SLUICE_DEVICE void merge(const View& from, const View& to, index_t first, index_t length, index_t half) const {
    for (index_t i = simt::thread_index(); i < length; i += threads) {
      const auto element = read(from, first + i);
      const auto own = job.code(element);
      const index_t start = clamped((i ^ half) & -half, index_t{0}, length);
      const index_t passed = first_where(start, clamped(start + half, start, length), [&](index_t at) {
        const auto code = job.code(read(from, first + at));
        return (i & half) == 0 ? !(code < own) : own < code;
      });
      store_one(to, first + (i & ~half) + passed - start, element);
    }
    simt::barrier();
  }
};

// A sort in place that made an odd number of moves has ended in the spare copy.
template <class Job> struct bring_home_kernel : finish_runs_tuning {
  using View = typename Job::view_type;
  static constexpr int pack_size = View::traits.pack_size;
  using stream = warp_stream<pack_size, 4>;

  struct shared {};

  Job job;
  bool* left_in_spare; ///< If it is given, the elements stay where they are.

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    if (const radix_route route = job.route(); route.moves() == 0 || !route.writes_spare(route.moves() - 1)) {
      return;
    }
    if (left_in_spare != nullptr) {
      *left_in_spare = true;
      return;
    }
    constexpr int warps = threads / warp_size;
    const index_t size = count_of(job.extent);
    for (index_t first = ((simt::block_index() * warps) + warp_index()) * stream::batch; first < size;
         first += simt::block_count() * warps * stream::batch) {
      stream::read(job.copies.spare, first, share_of(size - first, stream::batch),
                   [&](int /*p*/, const auto& fetched, int offset, int count) {
                     if (count > 0) {
                       const auto values =
                           evaluate_pack<typename Job::value_type, pack_size>(job.copies.spare, fetched, count);
                       job.copies.home.store(first + offset, values, count);
                     }
                   });
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
