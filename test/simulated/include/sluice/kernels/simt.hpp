// The kernels' view of the hardware, on the CPU. The real header documents each function.
#pragma once

#include <scheduler.hpp>

#include <sluice/core/call.hpp>
#include <sluice/detail/pack.hpp>
#include <sluice/detail/shape.hpp>

#include <bit>
#include <numeric>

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

inline int add_lane_below(int value, int distance) {
  const int lane = thread_index() % 32;
  const auto other = static_cast<int>(shuffle_word(static_cast<std::uint32_t>(value), lane - distance));
  return lane >= distance ? value + other : value;
}

inline void warp_barrier() { simulation::meet_warp(simulation::collective::warp_barrier, 0); }

inline int warp_sum(int number) {
  const auto& all = simulation::meet_warp(simulation::collective::ballot, static_cast<std::uint32_t>(number));
  return static_cast<int>(std::reduce(all.begin(), all.end()));
}

inline unsigned lanes_with_same_byte(unsigned word) {
  unsigned same = 0;
  for (const std::uint32_t other : simulation::meet_warp(simulation::collective::ballot, word)) {
    same = (same >> 1U) | (((other ^ word) & 0xFFU) == 0 ? 1U << 31U : 0);
  }
  return same;
}

inline void barrier() { simulation::meet_block(); }
inline int popcount(unsigned bits) { return std::popcount(bits); }
inline int anew(int number) { return number; }
inline int highest_bit(unsigned bits) { return 31 - std::countl_zero(bits); }

// One CPU thread runs every fiber, so each access is atomic already. Others may run around it.
inline void fence() { simulation::yield(false); }
inline void block_fence() { simulation::yield(false); }
inline void release_to_block(unsigned* word, unsigned to) {
  simulation::yield(false);
  *word = to;
}

template <class T> T atomic_add(T* sum, std::type_identity_t<T> amount) {
  simulation::yield(false);
  return std::exchange(*sum, *sum + amount);
}

template <class T> T atomic_exchange(T* word, std::type_identity_t<T> to) { return std::exchange(*word, to); }

template <class T> T atomic_compare_exchange(T* word, T expected, T to) {
  simulation::yield(false);
  return *word == expected ? std::exchange(*word, to) : *word;
}

template <class T> T atomic_peek(const T* word) { return *word; }
inline void atomic_max(std::uint64_t* most, std::uint64_t value) { *most = std::max(*most, value); }
template <class T> void atomic_or(T* word, std::type_identity_t<T> bits) { *word |= bits; }
inline void pause(unsigned /*nanoseconds*/) { simulation::yield(true); }

/// A GPU faults on a misaligned access, where a CPU would carry on.
inline void require_aligned(const void* address, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0) {
    simulation::fail("a wide access is misaligned");
  }
}

struct word_pair {
  std::uint64_t first;
  std::uint64_t second;
};

template <int Count> word_pair atomic_load(const std::uint64_t* from) {
  require_aligned(from, sizeof(*from) * Count);
  return {from[0], from[Count - 1]};
}

/// Others may see one word of the two.
template <int Count> void atomic_store(std::uint64_t* to, word_pair w) {
  require_aligned(to, sizeof(*to) * Count);
  simulation::yield(false);
  to[0] = w.first;
  if constexpr (Count == 2) {
    simulation::yield(false);
    to[1] = w.second;
  }
}

inline unsigned atomic_load(const unsigned* from) { return *from; }
inline void atomic_store(unsigned* to, unsigned word) {
  simulation::yield(false);
  *to = word;
}

template <int Count> words<Count> load(const void* from) {
  require_aligned(from, sizeof(words<Count>));
  words<Count> loaded{};
  std::memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

inline word_pair load_pair(const void* from) { return std::bit_cast<word_pair>(load<4>(from)); }

template <int Count> void store(void* to, const words<Count>& stored) {
  require_aligned(to, sizeof stored);
  std::memcpy(to, &stored, sizeof stored);
}

template <class T> T* in_global_memory(T* address) { return address; }

template <int Count> words<Count> load_shared(const void* from) { return load<Count>(from); }
template <int Count> void store_shared(void* to, const words<Count>& stored) { store<Count>(to, stored); }

template <int Bytes> void start_copy_to_shared(void* to, const void* from) {
  store<Bytes / 4>(to, load<Bytes / 4>(from));
}
inline void finish_copies_to_shared() {}

/// Reads a byte, so that AddressSanitizer checks the address.
inline void keep_cached(const void* line) {
  [[maybe_unused]] const char byte = *static_cast<const volatile char*>(line);
}

inline void fetch_to_cache(const void* start, unsigned bytes) {
  require_aligned(start, 16);
  require_aligned(static_cast<const char*>(start) + bytes, 16);
  keep_cached(start);
  keep_cached(static_cast<const char*>(start) + bytes - 1);
}

/// The least of the GPUs that sluice supports.
inline std::size_t shared_memory_limit() { return std::size_t{64} * 1024; }

} // namespace SLUICE_NAMESPACE::detail::simt

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Kernel>
void launch(const call& running, index_t size, index_t blocks, const Kernel& kernel, std::size_t more_shared = 0) {
  using shared = typename Kernel::shared;
  if (blocks < 1 || blocks > INT32_MAX || sizeof(shared) + more_shared > simt::shared_memory_limit()) {
    throw simulation::fault("a GPU would refuse this launch");
  }
  trace(running, size);
  running.perform([=] {
    simulation::run(
        {blocks, Kernel::threads, sizeof(shared) + more_shared, &kernel, [](const void* given, void* memory) {
           const Kernel mine = *static_cast<const Kernel*>(given); // Each thread has its own copy.
           mine(*static_cast<shared*>(memory));
         }});
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
