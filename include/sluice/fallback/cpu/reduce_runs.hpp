// One key and one fold for each run, on the CPU. kernels/reduce_runs.hpp describes the elements.
#pragma once

#include <sluice/fallback/cpu/carry.hpp>
#include <sluice/fallback/cpu/relay.hpp>
#include <sluice/fallback/cpu/stretches.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Folds the runs of a tile into the thread's own scratch. In its turn it learns where they go, and what the first of
/// them holds in earlier tiles.
template <class In, class Keys, class Reducer, class Out> struct reduce_runs_job {
  using state = typename Reducer::state;

  struct ended_run {
    state total;
    int last; ///< Its last element, within the tile.
  };
  struct baton {
    index_t runs = 0;
    carry<state> open; ///< The tiles of the run that has not ended.
  };
  static constexpr index_t length = relay_tile<ended_run>();

  In in;
  Keys keys;
  Reducer reducer;
  Out out;
  ended_run* scratch;
  index_t* count;

  void operator()(index_t tile, index_t thread, relay<baton>& turns) const {
    const index_t first = tile * length;
    const index_t last = std::min(first + length, in.extent());
    ended_run* const staged = scratch + (thread * length);
    carry<state> open;
    index_t ended = 0;
    for (index_t block = first; block < last; block += fold_block) {
      ended += fold(block, std::min(block + fold_block, last), open, staged + ended);
    }

    index_t start = 0;
    const auto pass_on = [&](baton& shared) {
      start = std::exchange(shared.runs, shared.runs + ended);
      if (ended > 0) {
        end_run(shared.open, *staged);
      }
      if (!open.empty()) {
        shared.open.add(open, 1, reducer);
      }
    };
    if (turns.in_turn(tile, pass_on)) {
      write_runs(first, staged, ended, start);
      if (last == in.extent()) {
        *count = start + ended;
      }
    }
  }

  /// Stages the runs that end in one block, and returns their number.
  index_t fold(index_t first, index_t last, carry<state>& open, ended_run* staged) const {
    ended_run* next = staged;
    bool ends = false;
    const auto lift = [&](index_t i) {
      const auto& marked = read(in, i);
      ends = static_cast<bool>(cuda::std::get<1>(marked));
      return reducer.lift(cuda::std::get<0>(marked), i);
    };
    for (index_t i = first; i < last; ++i) {
      state total = lift(i);
      while (!ends && i + 1 < last) {
        replace<state>(total, reducer(total, lift(++i)));
      }
      ::new (static_cast<void*>(next++)) ended_run{total, static_cast<int>(i & (length - 1))};
    }
    const index_t ended = next - staged - (ends ? 0 : 1);
    if (ended > 0) {
      end_run(open, *staged);
    }
    if (!ends) {
      open.add(&staged[ended].total, 1, reducer);
    }
    return ended;
  }

  /// Puts what a run held earlier in front of its last part.
  void end_run(carry<state>& open, ended_run& run) const {
    if (!open.empty()) {
      replace<state>(run.total, reducer(open[0], run.total));
      open.clear();
    }
  }

  /// With each run's fold goes the next run's key.
  void write_runs(index_t first, const ended_run* staged, index_t ended, index_t start) const {
    if (first == 0) {
      write_member<0>(out, 0, read(keys, first));
    }
    const index_t room = out.extent() - start;
    for (index_t k = 0; k < std::min(ended, room); ++k) {
      assign(cuda::std::get<1>(out.element(start + k)), reducer.finish(staged[k].total, 0));
    }
    const index_t followed = first + length < in.extent() ? ended : ended - 1;
    for (index_t k = 0; k < std::min(followed, room - 1); ++k) {
      assign(cuda::std::get<0>(out.element(start + k + 1)), read(keys, first + staged[k].last + 1));
    }
  }
};

template <class In, class Keys, class Reducer, class Out>
void run_reduce_runs(by_thrust by, const In& in, const Keys& keys, const Reducer& reducer, const Out& out,
                     index_t* count) {
  using job = reduce_runs_job<remembering_t<In>, Keys, Reducer, Out>;
  const index_t size = in.extent();
  trace(by.running, size, by.reason);
  const index_t tiles = ceil_div(size, job::length);
  const index_t threads = std::min<index_t>(by.running.multiprocessors(), tiles);
  const auto scratch = buffer<typename job::ended_run>::scratch(by.running, threads * std::min(size, job::length));
  const job each{remembering(in), keys, reducer, out, scratch.data(), count};
  by.running.perform([=] { run_relay(threads, tiles, each); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
