// One pass on many threads, in which each tile needs something from those before it.
#pragma once

#include <sluice/fallback/cpu/threads.hpp>

#include <atomic>
#include <bit>
#include <thread>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Hands out tiles in order, and lets each in turn at a `Baton`. A tile waits only for tiles that some thread has
/// already taken, so it does not matter how many threads really run.
template <class Baton> class relay {
public:
  [[nodiscard]] index_t take_tile() { return taken_++; }

  /// Calls `use(baton)` once every earlier tile has. It gives false instead if one of those never will.
  template <class Use> [[nodiscard]] bool in_turn(index_t tile, Use use) {
    constexpr int patience = 4096; // Most waits are shorter than a system call.
    for (int polls = 0; turn_.load(std::memory_order_acquire) != tile; polls += polls < patience ? 1 : 0) {
      if (abandoned_) {
        return false;
      }
      if (polls == patience) {
        std::this_thread::yield();
      }
    }
    use(baton_);
    turn_.store(tile + 1, std::memory_order_release);
    return true;
  }

  void abandon() { abandoned_ = true; }
  [[nodiscard]] bool is_abandoned() const { return abandoned_; }

private:
  std::atomic<index_t> taken_ = 0;
  std::atomic<index_t> turn_ = 0;
  std::atomic<bool> abandoned_ = false;
  Baton baton_{};
};

/// Calls `job(tile, thread, relay)` for each tile. Each call must take its turn, with a `Job::baton`.
template <class Job> void run_relay(index_t threads, index_t tiles, const Job& job) {
  relay<typename Job::baton> turns;
  run_on_threads(threads, std::min(threads, tiles), [&turns, tiles, job](index_t thread) {
    try {
      for (index_t tile = turns.take_tile(); tile < tiles && !turns.is_abandoned(); tile = turns.take_tile()) {
        job(tile, thread, turns);
      }
    } catch (...) {
      turns.abandon();
      throw;
    }
  });
}

/// How many elements a tile has, if each leaves a `Staged` waiting for its turn. They stay in a core's own cache.
template <class Staged> constexpr index_t relay_tile() {
  return std::clamp<index_t>(std::bit_floor((std::size_t{128} << 10U) / sizeof(Staged)), 256, 1 << 14);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
