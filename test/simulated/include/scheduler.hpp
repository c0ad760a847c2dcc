// Runs a grid of GPU threads on one CPU thread, each as a fiber.
#pragma once

#include <sluice/core/error.hpp>

#include <array>

namespace simulation {

/// A kernel did what CUDA leaves undefined, or would hang.
struct fault : std::logic_error {
  using std::logic_error::logic_error;
};

struct grid {
  sluice::index_t blocks;
  int threads;
  std::size_t shared_bytes;
  const void* kernel;
  void (*body)(const void* kernel, void* shared);
};

/// Returns when every thread has. Blocks start, and warps take turns, in an order drawn from the
/// environment's SLUICE_SIMULATION_SEED.
void run(const grid& launched);

// The rest is for the running fiber.

int thread_index();
sluice::index_t block_index();
sluice::index_t block_count();

enum class collective : std::uint8_t { ballot, shuffle, warp_barrier };

/// Waits for the whole warp, and returns the word that each lane brought.
const std::array<std::uint32_t, 32>& meet_warp(collective kind, std::uint32_t word);
void meet_block();

/// Lets other threads run. A thread that is `polling` needs one of them to make progress.
void yield(bool polling);

/// Ends the launch with a `fault`.
void fail(const char* what);

} // namespace simulation
