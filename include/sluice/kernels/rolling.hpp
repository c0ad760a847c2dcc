// Reduces each window of a flat view. A thread takes a run of windows, as detail/sliding.hpp shows, from a tile in
// shared memory. Of windows that are wider than a tile it holds only the two ends, and is given the state between.
#pragma once

#include <sluice/detail/sliding.hpp>
#include <sluice/kernels/block/tile_layout.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/fold.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The longest runs that the registers hold, and then the most threads whose widest tile fits.
template <class T, class State, class U, class Tuning> struct rolling_sizes : Tuning {
  static constexpr int most_run =
      std::min(Tuning::run, sizeof(State) <= 8 ? 15 : (sizeof(State) <= 24 ? 7 : 3)); // NOLINT(*-nested-*)

  static constexpr int chunk_of(int threads, int run) { return std::max(warp_size, threads / 4) * run; }
  static constexpr std::size_t bytes(int threads, int run, int loaded) {
    return static_cast<std::size_t>(round_up(loaded * index_t{sizeof(T)}, 64) +
                                    round_up(index_t{threads} * run * index_t{sizeof(U)}, 64) +
                                    (2 * index_t{loaded / run} * index_t{sizeof(State)}));
  }
  static constexpr bool fits(int threads, int run) {
    return bytes(threads, run, (2 * threads * run) + chunk_of(threads, run) + run) <= Tuning::most_bytes;
  }

  static constexpr int run = fits(warp_size, most_run) ? most_run : 1;
  static constexpr int threads = [] {
    int most = Tuning::threads;
    while (most > warp_size && !fits(most, run)) {
      most /= 2;
    }
    return most;
  }();
  static constexpr int resident_blocks =
      blocks_that_fit(Tuning::resident_blocks * Tuning::threads / threads, threads, (run + 2) * sizeof(State));

  static constexpr int tile = threads * run;
  static constexpr int chunk = chunk_of(threads, run); ///< What lies between a tile's ends is a multiple of it.

  /// How many chunks that is.
  static index_t chunks_between(index_t width) { return std::max<index_t>(width - 1 - tile - run, 0) / chunk; }
};

template <class In, class Reducer, class Out, class Tuning = rolling_tuning>
using rolling_sizes_for = rolling_sizes<element_t<In>, typename Reducer::state, element_t<Out>, Tuning>;

template <class In, class Reducer, class Out, class Sizes> struct rolling_kernel : Sizes {
  using T = element_t<In>;
  using U = element_t<Out>;
  using state = typename Reducer::state;
  using Sizes::run;
  using Sizes::threads;
  using Sizes::tile;

  struct alignas(64) shared {};

  In in;
  Reducer reducer;
  Out out;
  index_t windows;
  int reach;            ///< From a window's first element to its last, in shared memory.
  index_t skipped;      ///< The elements after the first `tile` that are not there.
  const state* between; ///< Their state, for a gap that starts at each chunk.

  SLUICE_DEVICE void operator()(shared& start) const {
    const index_t first = simt::block_index() * tile;
    const int count = share_of(windows - first, tile);
    char* const memory = reinterpret_cast<char*>(&start + 1);
    char* const after_results = memory + round_up(tile * sizeof(U), 64);
    const stash<U> results(memory);
    const stash<T> elements(after_results);
    load(first, count + reach, elements);

    const int own = simt::thread_index() * run;
    const int held = share_of(count - own, run);
    const auto state_in_tile = [&](int i) { return reducer.lift(elements[i], first + i + (i < tile ? 0 : skipped)); };
    const moved_on<decltype(state_in_tile)> state_at{state_in_tile, own};
    const auto put = [&](int k, const state& total) {
      results.set(own + k, convert<U>(reducer.finish(total, first + own + k)));
    };
    if (reach < 2 * run) {
      if (held > 0) {
        slide_narrow<run>(reducer, reach, held, state_at, put);
      }
    } else {
      const stash<state> totals(after_results + round_up((tile + reach) * sizeof(T), 64));
      const partial<state> most = through_whole_runs(totals, (count + reach) / run, held > 0, state_in_tile);
      if (held > 0) {
        const state all = folded_on(reducer, *most, reach - (reach % run), reach, state_at);
        held == run ? slide<run>(reducer, all, reach, run, state_at, put)
                    : slide<run>(reducer, all, reach, held, state_at, put);
      }
    }
    simt::barrier();
    tile_layout<stashed_pack_size<U, Out>, Sizes, index_t>{first, count}.store(out, results);
  }

private:
  SLUICE_DEVICE void load(index_t first, int length, stash<T> elements) const {
    SLUICE_DO_NOT_UNROLL
    for (int done = 0; done < length;) {
      const int part = done == 0 && skipped > 0 ? tile : length - done;
      tile_layout<stashed_pack_size<T, In>, Sizes, index_t>{first + (done == 0 ? 0 : done + skipped), part}.load(
          in, stash<T>(elements.room_at(done)), [](const T& element, index_t /*at*/) { return element; }, [] {});
      done += part;
    }
    simt::barrier();
  }

  /// The state from the last element of this thread's run to the end of the last whole run that its windows share.
  /// Every thread calls it. Each round doubles the runs that a total holds, and a thread takes those that it needs.
  template <class StateAt>
  SLUICE_DEVICE partial<state> through_whole_runs(stash<state> totals, int runs, bool is_wanted,
                                                  const StateAt& state_at) const {
    SLUICE_DO_NOT_UNROLL
    for (int r = simt::thread_index(); r < runs; r += threads) {
      const moved_on<StateAt> in_run{state_at, r * run};
      const state total = folded_on(reducer, in_run(0), 1, run, in_run);
      const bool follows_gap = r == threads && skipped > 0;
      totals.set(r, follows_gap ? reducer(between[(simt::block_index() + 1) * (tile / Sizes::chunk)], total) : total);
    }
    partial<state> so_far;
    if (is_wanted) {
      so_far.append(state_at((simt::thread_index() * run) + run - 1), reducer);
    }
    stash<state> next(totals.room_at(runs));
    const int shared_runs = (reach / run) - 1;
    SLUICE_DO_NOT_UNROLL
    for (int width = 1, at = simt::thread_index() + 1; width <= shared_runs; width *= 2) {
      simt::barrier();
      if (is_wanted && (shared_runs & width) != 0) {
        so_far.held.set(reducer(*so_far, totals[at]));
        at += width;
      }
      SLUICE_DO_NOT_UNROLL
      for (int r = simt::thread_index(); 2 * width <= shared_runs && r + (2 * width) <= runs; r += threads) {
        next.set(r, reducer(totals[r], totals[r + width]));
      }
      const stash<state> used = totals;
      totals = next;
      next = used;
    }
    return so_far;
  }
};

/// Writes the results of `windows` windows to `out`. `between[c]` is the state of `chunks_between(width)` chunks from
/// number c on, if that is not 0.
template <class Tuning = rolling_tuning, class In, class Reducer, class Out>
void run_rolling(by_kernels by, const In& in, const Reducer& reducer, index_t width,
                 const typename Reducer::state* between, const Out& out) {
  using sizes = rolling_sizes_for<In, Reducer, Out, Tuning>;
  const index_t windows = in.extent() - width + 1;
  const index_t skipped = sizes::chunks_between(width) * sizes::chunk;
  const auto reach = static_cast<int>(width - 1 - skipped);
  launch(by.running, in.extent(), ceil_div(windows, sizes::tile),
         rolling_kernel<In, Reducer, Out, sizes>{{}, in, reducer, out, windows, reach, skipped, between},
         sizes::bytes(sizes::threads, sizes::run, sizes::tile + reach));
}

/// A warp folds each chunk.
template <class In, class Reducer> struct chunk_totals_kernel : reduce_tuning {
  using state = typename Reducer::state;
  using fold = warp_fold<In, Reducer, packs>;
  static constexpr int warps = threads / warp_size;
  static constexpr int resident_blocks = blocks_that_fit(reduce_tuning::resident_blocks, threads, fold::held_bytes);

  struct shared {};

  In in;
  Reducer reducer;
  span<state> totals;
  index_t chunk;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    if (const index_t number = (simt::block_index() * warps) + warp_index();
        number < static_cast<index_t>(totals.size())) {
      const partial<state> total = fold::run(in, reducer, number * chunk, number * chunk, chunk);
      if (lane_index() == 0) {
        replace(totals.data()[number], *total);
      }
    }
  }
};

template <class In, class Reducer>
void run_chunk_totals(by_kernels by, const In& in, const Reducer& reducer, index_t chunk,
                      span<typename Reducer::state> totals) {
  using kernel = chunk_totals_kernel<In, Reducer>;
  launch(by.running, in.extent(), ceil_div(static_cast<index_t>(totals.size()), kernel::warps),
         kernel{{}, in, reducer, totals, chunk});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
