// All that the kernels ask of the hardware. The tests put a CPU implementation of this header first on
// the include path, and run the same kernels on it.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/detail/pack.hpp>
#include <sluice/detail/shape.hpp>

#include <cuda_runtime.h>

#include <utility>

namespace SLUICE_NAMESPACE::detail::simt {

SLUICE_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
SLUICE_DEVICE index_t block_index() { return blockIdx.x; }
SLUICE_DEVICE index_t block_count() { return gridDim.x; }

// Every lane of the warp must reach each of these six.
SLUICE_DEVICE unsigned ballot(bool vote) { return __ballot_sync(~0U, static_cast<int>(vote)); }
SLUICE_DEVICE std::uint32_t shuffle_word(std::uint32_t word, int from_lane) {
  return __shfl_sync(~0U, word, from_lane);
}
/// `value` plus that of the lane `distance` below, if there is one. The shuffle itself tells, which saves a test.
SLUICE_DEVICE int add_lane_below(int value, int distance) {
  asm volatile(
      "{ .reg .pred has; .reg .b32 other; shfl.sync.up.b32 other|has, %0, %1, 0, -1; @has add.s32 %0, %0, other; }"
      : "+r"(value)
      : "r"(distance));
  return value;
}
SLUICE_DEVICE void warp_barrier() { __syncwarp(); }

/// The sum of all lanes' numbers.
SLUICE_DEVICE int warp_sum(int number) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, number);
#else
  for (int apart = 16; apart > 0; apart /= 2) {
    number += __shfl_xor_sync(~0U, number, apart);
  }
  return number;
#endif
}

/// The lanes whose `word` has the same low byte. `match.any` would take a turn for each value that differs.
SLUICE_DEVICE unsigned lanes_with_same_byte(unsigned word) {
  const int minus_one = static_cast<int>(blockDim.y) - 2; // The compiler must not know.
  unsigned agree[8];
  SLUICE_UNROLL
  for (unsigned bit = 0; bit < 8; ++bit) { // It inverts by multiplying, since the units for logic are the busy ones.
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, -1;"
                 "@!set mad.lo.s32 %0, %0, %3, %3; }"
                 : "=&r"(agree[bit])
                 : "r"(word), "r"(1U << bit), "r"(minus_one));
  }
  unsigned same = agree[0] & agree[1];
  SLUICE_UNROLL
  for (int bit = 2; bit < 8; bit += 2) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(same) : "r"(agree[bit]), "r"(agree[bit + 1]));
  }
  return same;
}

/// Every thread of the block must reach it.
SLUICE_DEVICE void barrier() { __syncthreads(); }

SLUICE_DEVICE int popcount(unsigned bits) { return __popc(bits); }
SLUICE_DEVICE int highest_bit(unsigned bits) { return 31 - __clz(static_cast<int>(bits)); }

/// The same number, as if it were new. Otherwise the compiler computes all that a loop adds to it beforehand, and
/// spills.
SLUICE_DEVICE int anew(int number) {
  asm volatile("" : "+r"(number));
  return number;
}

/// The greater or the lesser, or NaN if either is one, in one instruction. It needs sm_80.
template <bool Greater> SLUICE_DEVICE float extreme(float a, float b) {
  if constexpr (Greater) { // NOLINT(bugprone-branch-clone): the branches differ in their assembly
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  } else {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  }
  return a;
}

/// Orders this thread's memory accesses as every other block sees them.
SLUICE_DEVICE void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

/// The same as its own block sees them. With either in a kernel, every atomic there waits for its answer.
SLUICE_DEVICE void block_fence() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }

/// Sets a word, after this thread's earlier accesses as its own block sees them.
SLUICE_DEVICE void release_to_block(unsigned* word, unsigned to) {
  asm volatile("{ .reg .b32 old; atom.release.cta.exch.b32 old, [%0], %1; }" ::"l"(word), "r"(to) : "memory");
}

// These return the old value. `T` is `unsigned` or `unsigned long long`, or for addition, `float` or `double` too.
template <class T> SLUICE_DEVICE T atomic_add(T* sum, std::type_identity_t<T> amount) { return atomicAdd(sum, amount); }
template <class T> SLUICE_DEVICE T atomic_exchange(T* word, std::type_identity_t<T> to) { return atomicExch(word, to); }
template <class T> SLUICE_DEVICE T atomic_compare_exchange(T* word, T expected, T to) {
  return atomicCAS(word, expected, to);
}

template <class T> SLUICE_DEVICE T atomic_peek(const T* word) { return *static_cast<const volatile T*>(word); }
SLUICE_DEVICE void atomic_max(std::uint64_t* most, std::uint64_t value) {
  atomicMax(reinterpret_cast<unsigned long long*>(most), value);
}
template <class T> SLUICE_DEVICE void atomic_or(T* word, std::type_identity_t<T> bits) { atomicOr(word, bits); }

struct word_pair {
  std::uint64_t first;
  std::uint64_t second;
};

/// One access to 1 or 2 words, each of which is atomic on its own. A single word is returned twice.
template <int Count> SLUICE_DEVICE word_pair atomic_load(const std::uint64_t* from) {
  word_pair w;
  if constexpr (Count == 2) {
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(w.first), "=l"(w.second) : "l"(from) : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(w.first) : "l"(from) : "memory");
    w.second = w.first;
  }
  return w;
}

template <int Count> SLUICE_DEVICE void atomic_store(std::uint64_t* to, word_pair w) {
  if constexpr (Count == 2) {
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(w.first), "l"(w.second) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(w.first) : "memory");
  }
}

SLUICE_DEVICE unsigned atomic_load(const unsigned* from) {
  unsigned word = 0;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(from) : "memory");
  return word;
}
SLUICE_DEVICE void atomic_store(unsigned* to, unsigned word) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(to), "r"(word) : "memory");
}

/// Call it between polls of memory that another block will write.
SLUICE_DEVICE void pause(unsigned nanoseconds) { __nanosleep(nanoseconds); }

/// One load of 1, 2 or 4 words from global memory aligned to that size. In assembly, so that the
/// compiler neither narrows it nor sinks it to its first use.
template <int Count> SLUICE_DEVICE words<Count> load(const void* from) {
  words<Count> w;
  if constexpr (Count == 4) {
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(w.at[0]), "=r"(w.at[1]), "=r"(w.at[2]), "=r"(w.at[3])
                 : "l"(from));
  } else if constexpr (Count == 2) {
    asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(w.at[0]), "=r"(w.at[1]) : "l"(from));
  } else {
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(w.at[0]) : "l"(from));
  }
  return w;
}

SLUICE_DEVICE word_pair load_pair(const void* from) {
  word_pair w;
  asm volatile("ld.global.v2.u64 {%0, %1}, [%2];" : "=l"(w.first), "=l"(w.second) : "l"(from));
  return w;
}

template <int Count> SLUICE_DEVICE void store(void* to, const words<Count>& w) {
  if constexpr (Count == 4) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w.at[0]), "r"(w.at[1]), "r"(w.at[2]),
                 "r"(w.at[3]));
  } else if constexpr (Count == 2) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(w.at[0]), "r"(w.at[1]));
  } else {
    asm volatile("st.global.u32 [%0], %1;" ::"l"(to), "r"(w.at[0]));
  }
}

/// For an address that has been through memory, of which the compiler no longer knows that.
template <class T> SLUICE_DEVICE T* in_global_memory(T* address) {
  __builtin_assume(__isGlobal(address) != 0);
  return address;
}

/// `load` and `store` for shared memory.
template <int Count>
using word_vector = std::conditional_t<Count == 4, uint4, std::conditional_t<Count == 2, uint2, unsigned>>;

template <int Count> SLUICE_DEVICE words<Count> load_shared(const void* from) {
  const word_vector<Count> loaded = *static_cast<const word_vector<Count>*>(from);
  return from_bytes<words<Count>>(loaded);
}

template <int Count> SLUICE_DEVICE void store_shared(void* to, const words<Count>& w) {
  *static_cast<word_vector<Count>*>(to) = from_bytes<word_vector<Count>>(w);
}

/// Starts to copy 4, 8 or 16 aligned bytes from global to shared memory, through no register from sm_80 on.
template <int Bytes> SLUICE_DEVICE void start_copy_to_shared(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(to))),
               "l"(from), "n"(Bytes));
#else
  store_shared<Bytes / 4>(to, load<Bytes / 4>(from));
#endif
}

/// Waits for this thread's.
SLUICE_DEVICE void finish_copies_to_shared() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Brings a line into the L2 cache, to be evicted after the data that streams past. Before sm_80 it does nothing.
SLUICE_DEVICE void keep_cached([[maybe_unused]] const void* line) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("prefetch.global.L2::evict_last [%0];" ::"l"(line));
#endif
}

/// Starts to bring bytes into the L2 cache. Both arguments are multiples of 16. Before sm_90 it does nothing.
SLUICE_DEVICE void fetch_to_cache([[maybe_unused]] const void* start, [[maybe_unused]] unsigned bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes));
#endif
}

/// The most shared memory that a block of the running GPU may have.
inline std::size_t shared_memory_limit() {
  int device = 0;
  int bytes = 0;
  if (cudaGetDevice(&device) != cudaSuccess ||
      cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device) != cudaSuccess) {
    return std::size_t{48} * 1024; // Every GPU has that. The launch will report what is wrong.
  }
  return static_cast<std::size_t>(bytes);
}

/// How many blocks should fit on a multiprocessor. It caps a kernel's registers, on the GPU that it was tuned for.
template <class Kernel> constexpr int blocks_to_fit() {
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
  return Kernel::resident_blocks;
#else
  return 1;
#endif
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel's arguments are copied
template <class Kernel> __global__ void __launch_bounds__(Kernel::threads, blocks_to_fit<Kernel>()) run(Kernel kernel) {
  extern __shared__ __align__(128) unsigned char shared_bytes[]; // NOLINT(*-dynamic-static-initializers)
  kernel(*reinterpret_cast<typename Kernel::shared*>(shared_bytes));
}

} // namespace SLUICE_NAMESPACE::detail::simt

namespace SLUICE_LAUNCH_NAMESPACE {

/// Queues `blocks` blocks of a kernel: a struct with `threads`, `resident_blocks`, a type `shared` for its
/// shared memory, and `operator()(shared&)`. `size` is the element count that the trace shows.
/// `more_shared` bytes follow the `shared` object.
template <class Kernel>
void launch(const call& running, index_t size, index_t blocks, const Kernel& kernel, std::size_t more_shared = 0) {
  using shared = typename Kernel::shared;
  const std::size_t shared_bytes = std::is_empty_v<shared> && more_shared == 0 ? 0 : sizeof(shared) + more_shared;
  if (blocks > INT32_MAX) {
    bad_shape(running.name(), size, " elements are more than one launch can take");
  }
  trace(running, size);
  const auto* entry = reinterpret_cast<const void*>(&simt::run<Kernel>);
  // Asking takes a microsecond, so it asks once, for all there is. Each file has an entry of its own for a kernel.
  thread_local std::pair<const void*, int> reserved;
  if (shared_bytes > std::size_t{48} * 1024 && reserved != std::pair(entry, running.device())) {
    const auto most = static_cast<int>(simt::shared_memory_limit());
    running.queued(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
                   "reserve shared memory");
    reserved = {entry, running.device()};
  }
  running.launch(entry, static_cast<unsigned>(blocks), Kernel::threads, shared_bytes, const_cast<Kernel*>(&kernel));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
