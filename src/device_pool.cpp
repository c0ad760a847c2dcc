#include "device_pool.hpp"

#include "cuda_check.hpp"

#include <map>

namespace SLUICE_NAMESPACE::detail {

device_pool& device_pool::of(int device, const char* who) {
  static auto* const mutex = new std::mutex;
  static auto* const pools = new std::map<int, device_pool*>;
  const std::scoped_lock lock(*mutex);
  device_pool*& pool = (*pools)[device];
  if (pool == nullptr) {
    pool = new device_pool(device, who);
  }
  return *pool;
}

device_pool::device_pool(int device, const char* who) {
  const char* action = "make a memory pool";
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), who, action);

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
}

void* device_pool::allocate(std::size_t bytes, cudaStream_t stream, const char* who) const {
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool_, stream);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    cudaMemPoolTrimTo(pool_, 0); // A failed request leaves the pool holding all that it could get.
    throw out_of_memory(message(who, "cannot allocate ", bytes, " bytes of GPU memory"), bytes);
  }
  check(status, who, "allocate GPU memory");
  return data;
}

workspace* device_pool::lend_workspace(cudaStream_t stream, const char* who) {
  {
    const std::scoped_lock lock(mutex_);
    if (!idle_workspaces_.empty()) {
      workspace* idle = idle_workspaces_.back();
      idle_workspaces_.pop_back();
      return idle;
    }
    idle_workspaces_.reserve(++workspace_count_); // So that taking one back cannot fail.
  }
  auto* on_device = static_cast<char*>(allocate(workspace::zeroed_bytes + workspace::partial_bytes, stream, who));
  void* on_host = nullptr;
  cudaError_t status = cudaMemsetAsync(on_device, 0, workspace::zeroed_bytes, stream);
  if (status == cudaSuccess) {
    status = cudaHostAlloc(&on_host, workspace::result_bytes, cudaHostAllocMapped);
  }
  if (status != cudaSuccess) {
    cudaFreeAsync(on_device, stream);
    check(status, who, "set up a workspace");
  }
  return new workspace{on_device, on_device + workspace::zeroed_bytes, on_host};
}

void device_pool::take_back(workspace* borrowed) noexcept {
  const std::scoped_lock lock(mutex_);
  idle_workspaces_.push_back(borrowed);
}

} // namespace SLUICE_NAMESPACE::detail
