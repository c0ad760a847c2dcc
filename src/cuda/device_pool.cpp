#include "device_pool.hpp"

#include "check.hpp"

#include <bit>

namespace SLUICE_NAMESPACE::detail {

on_device::on_device(int device) noexcept : device_(device), callers_(device) {
  relaxed_ = succeeded(cudaThreadExchangeStreamCaptureMode(&mode_));
  switched_ = succeeded(cudaGetDevice(&callers_)) && callers_ != device_ && succeeded(cudaSetDevice(device_));
}

on_device::~on_device() {
  if (switched_) {
    succeeded(cudaSetDevice(callers_));
  }
  if (relaxed_) {
    succeeded(cudaThreadExchangeStreamCaptureMode(&mode_));
  }
}

device_pool& device_pool::of(int device, const char* who) {
  return kept_for<device_pool>(device, [&] { return new device_pool(device, who); });
}

device_pool::device_pool(int device, const char* who) {
  const char* action = "make a memory pool";
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), who, action);

  check(cudaDeviceGetAttribute(&pageable_, cudaDevAttrPageableMemoryAccess, device), who, action);

  std::size_t free_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes_), who, action);

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  check(cudaMemPoolCreate(&pool_, &properties), who, action);

  // By default a pool returns its memory to the driver at every wait.
  std::uint64_t keep_everything = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_everything), who, action);

  // By default it may also make one stream wait for another, in order to reuse a block.
  int allowed = 0;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &allowed), who, action);

  check(cudaStreamCreateWithFlags(&idle_stream_, cudaStreamNonBlocking), who, action);
  check(cudaStreamCreateWithFlags(&freeing_stream_, cudaStreamNonBlocking), who, action);
}

void* device_pool::allocate(std::size_t bytes, cudaStream_t stream, const char* who) const {
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool_, stream);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    trim(); // A failed request leaves the pool holding all that it could get.
    throw out_of_memory(message(who, "cannot allocate ", bytes, " bytes of GPU memory"), bytes);
  }
  check(status, who, "allocate GPU memory");
  return data;
}

void* device_pool::allocate_now(std::size_t bytes, const char* who) const {
  void* data = allocate(bytes, idle_stream_, who);
  check(cudaStreamSynchronize(idle_stream_), who, "allocate GPU memory");
  return data;
}

void device_pool::trim() const {
  // A free counts only once the host has seen it happen.
  if (succeeded(cudaStreamSynchronize(idle_stream_))) {
    succeeded(cudaMemPoolTrimTo(pool_, 0));
  }
}

template <class T> T device_pool::take_from(shelf<T>& from) {
  const std::scoped_lock lock(mutex_);
  if (from.idle.empty()) {
    from.idle.reserve(std::bit_ceil(++from.made)); // So that taking one back cannot fail.
    return nullptr;
  }
  T idle = from.idle.back();
  from.idle.pop_back();
  return idle;
}

workspace* device_pool::lend_workspace(const char* who) {
  if (workspace* idle = take_from(workspaces_)) {
    return idle;
  }
  auto* on_gpu = static_cast<char*>(allocate(workspace::zeroed_bytes + workspace::partial_bytes, idle_stream_, who));
  constexpr std::size_t host_bytes = workspace::result_bytes + sizeof(fault);
  void* on_host = nullptr;
  cudaError_t status = cudaMemsetAsync(on_gpu, 0, workspace::zeroed_bytes + workspace::partial_bytes, idle_stream_);
  status = status == cudaSuccess ? cudaStreamSynchronize(idle_stream_) : status;
  status = status == cudaSuccess ? cudaHostAlloc(&on_host, host_bytes, cudaHostAllocMapped) : status;
  if (status != cudaSuccess) {
    succeeded(cudaFreeAsync(on_gpu, idle_stream_));
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw out_of_memory(message(who, "cannot pin ", host_bytes, " bytes of host memory"), host_bytes);
    }
    check(status, who, "set up a workspace");
  }
  auto* noted = ::new (static_cast<char*>(on_host) + workspace::result_bytes) fault{};
  return new workspace{on_gpu, on_gpu + workspace::zeroed_bytes, on_host, noted};
}

void device_pool::take_back(workspace* borrowed) noexcept {
  *borrowed->noted = {};
  const std::scoped_lock lock(mutex_);
  workspaces_.idle.push_back(borrowed);
}

cudaEvent_t device_pool::lend_event(const char* who) {
  cudaEvent_t event = take_from(events_);
  if (event == nullptr) {
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), who, "make an event");
  }
  return event;
}

void device_pool::take_back(cudaEvent_t borrowed) noexcept {
  const std::scoped_lock lock(mutex_);
  events_.idle.push_back(borrowed);
}

} // namespace SLUICE_NAMESPACE::detail
