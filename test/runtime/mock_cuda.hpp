// A stand-in for the CUDA runtime, so that sluice's own can be made to fail, and run under ThreadSanitizer, with no
// GPU. Its work is done at once, on host memory, but its events pretend for a while that it is not. It runs no kernel.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>

namespace mock {

/// Relaxed, so that the mock orders no threads and hides no race.
template <class T> class setting {
public:
  constexpr explicit setting(T value) : value_(value) {}
  [[nodiscard]] T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T to) { value_.store(to, std::memory_order_relaxed); }
  T add(T amount) { return value_.fetch_add(amount, std::memory_order_relaxed); }

private:
  std::atomic<T> value_;
};

inline constinit setting<cudaError_t> every_call_gives{cudaSuccess};
inline constinit setting<cudaError_t> a_launch_gives{cudaSuccess};
inline constinit setting<int> driver_version{CUDART_VERSION};
inline constinit setting<const void*> host_memory{nullptr}; ///< Every other address is the device's.
inline constinit setting<long> allocations_until_full{-1};  ///< Then all fail.
inline constinit setting<cudaError_t> recording_gives{cudaSuccess};
inline constinit setting<int> device_of_memory{0}; ///< Of every address. No device can reach another's.
inline constinit setting<int> last_allocated_on{0};
inline constinit setting<long> marks_of_all_streams{0};
inline constinit setting<long> live_allocations{0};
inline constinit setting<long> waits{0};

} // namespace mock
