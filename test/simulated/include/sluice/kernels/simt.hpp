// The kernels' view of the hardware, on the CPU. The real header documents each function.
#pragma once

#include <scheduler.hpp>

#include <sluice/core/call.hpp>
#include <sluice/core/pack.hpp>
#include <sluice/core/shape.hpp>

#include <bit>

namespace SLUICE_NAMESPACE::detail::simt {

using simulation::block_count;
using simulation::block_index;
using simulation::thread_index;

inline unsigned ballot(bool vote) {
  unsigned votes = 0;
  for (const std::uint32_t lane_vote : simulation::meet_warp(simulation::collective::ballot, vote ? 1U << 31U : 0)) {
    votes = (votes >> 1U) | lane_vote;
  }
  return votes;
}

inline std::uint32_t shuffle_word(std::uint32_t word, int from_lane) {
  return simulation::meet_warp(simulation::collective::shuffle, word)[static_cast<unsigned>(from_lane) % 32];
}

inline void warp_barrier() { simulation::meet_warp(simulation::collective::warp_barrier, 0); }
inline void barrier() { simulation::meet_block(); }
inline int popcount(unsigned bits) { return std::popcount(bits); }

// One CPU thread runs every fiber, so each access is atomic already. Others may run around it.
inline void fence() { simulation::yield(false); }

inline unsigned atomic_add(unsigned* counter, unsigned amount) {
  simulation::yield(false);
  return std::exchange(*counter, *counter + amount);
}

inline void atomic_or(unsigned* word, unsigned bits) { *word |= bits; }
inline std::uint64_t atomic_load(const std::uint64_t* word) { return *word; }

inline void atomic_store(std::uint64_t* word, std::uint64_t value) {
  simulation::yield(false);
  *word = value;
}

inline void pause() { simulation::yield(true); }

/// A GPU faults on a misaligned access, where a CPU would carry on.
inline void require_aligned(const void* address, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0) {
    simulation::fail("a wide access is misaligned");
  }
}

template <int Count> words<Count> load(const void* from) {
  require_aligned(from, sizeof(words<Count>));
  words<Count> loaded{};
  std::memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

template <int Count> void store(void* to, const words<Count>& stored) {
  require_aligned(to, sizeof stored);
  std::memcpy(to, &stored, sizeof stored);
}

/// Reads the two ends, so that AddressSanitizer checks them.
inline void prefetch(const void* from, unsigned bytes) {
  require_aligned(from, 16);
  require_aligned(static_cast<const char*>(from) + bytes, 16);
  const auto* first = static_cast<const volatile char*>(from);
  static_cast<void>(first[0] + first[bytes - 1]);
}

/// The least of the GPUs that sluice supports.
inline std::size_t shared_memory_limit() { return std::size_t{64} * 1024; }

} // namespace SLUICE_NAMESPACE::detail::simt

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Kernel> void launch(const call& running, index_t size, index_t blocks, const Kernel& kernel) {
  using shared = typename Kernel::shared;
  if (blocks < 1 || blocks > INT32_MAX || sizeof(shared) > simt::shared_memory_limit()) {
    throw simulation::fault("a GPU would refuse this launch");
  }
  trace(running, size);
  simulation::run({blocks, Kernel::threads, sizeof(shared), [&](void* memory) {
                     const Kernel mine = kernel; // Each thread has its own copy of a kernel's arguments.
                     mine(*static_cast<shared*>(memory));
                   }});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
