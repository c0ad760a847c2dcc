// Runs one of Thrust's algorithms on a call's stream, with the call's memory and sluice's errors.
#pragma once

#include <sluice/detail/back_end.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <algorithm>
#include <vector>
#elif defined(SLUICE_HOST)
#include <thrust/system/cpp/execution_policy.h>
#include <thrust/system/omp/execution_policy.h>
#else
#error "sluice: compile a file that calls algorithms with nvcc, or link sluice::host"
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

#if SLUICE_COMPILES_FOR_GPU

/// Gives Thrust its scratch from the pool. It frees what Thrust, when it throws, may leave behind.
class scratch_allocator {
public:
  using value_type = char;

  explicit scratch_allocator(const call& running) : running_(running) {}
  scratch_allocator(const scratch_allocator&) = delete;
  scratch_allocator& operator=(const scratch_allocator&) = delete;
  ~scratch_allocator() { std::ranges::for_each(live_, release); }

  char* allocate(std::ptrdiff_t bytes) {
    live_.reserve(live_.size() + 1);
    const allocation& memory = live_.emplace_back(running_.allocate(static_cast<std::size_t>(bytes) + 1));
    if (zeroes_padding()) { // It may hold any type.
      running_.set_bytes(memory.data, 0, memory.bytes);
    }
    return static_cast<char*>(memory.data);
  }

  void deallocate(const char* data, std::size_t /*bytes*/) {
    if (const auto found = std::ranges::find(live_, data, &allocation::data); found != live_.end()) {
      release(*found);
      live_.erase(found);
    }
  }

private:
  const call& running_;
  std::vector<allocation> live_;
};

/// Thrust and CUB are compiled with the user's flags, under which a null stream may mean the thread's own.
inline cudaStream_t stream_for_cccl(const call& running) {
  return running.stream() == nullptr ? cudaStreamLegacy : running.stream();
}

/// Returns `work(policy)`.
template <class Work> auto through_thrust(const call& running, Work work) {
  cudaGetLastError(); // Thrust would take someone else's old error for its own.
  running.queued(cudaSuccess, "");
  try {
    scratch_allocator allocator(running);
    const auto policy = thrust::cuda::par_nosync(allocator).on(stream_for_cccl(running));
    if constexpr (std::is_void_v<decltype(work(policy))>) {
      work(policy);
      running.queued(cudaSuccess, "");
    } else {
      auto result = work(policy);
      running.queued(cudaSuccess, "");
      return result;
    }
  } catch (const thrust::system_error& failure) {
    running.queued(failure.code().value(), "launch through Thrust");
    throw;
  }
}

#else

/// On the calling thread, because an exception from a user's function cannot leave one of Thrust's parallel regions.
template <class Work> auto through_thrust(const call& running, Work work) {
  running.queued(0, "");
  return work(thrust::cpp::par);
}

#endif

/// The same for work that gives no result and holds all that it needs, so that a graph can record it.
template <class Work> void queue_through_thrust(const call& running, Work work) {
#if SLUICE_COMPILES_FOR_GPU
  through_thrust(running, work);
#else
  running.perform([work] { work(thrust::omp::par); });
#endif
}

} // namespace SLUICE_LAUNCH_NAMESPACE
