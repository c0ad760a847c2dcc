// The memory that sluice keeps for one GPU.
#pragma once

#include <sluice/core/call.hpp>

#include <cuda_runtime_api.h>

#include <mutex>
#include <vector>

namespace SLUICE_NAMESPACE::detail {

class device_pool {
public:
  /// The pool of the current device, whose number is `device`. Pools are never destroyed, because a
  /// global container may be freed after every static object.
  static device_pool& of(int device, const char* who);

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  /// A stream that never has work, on which a free waits for nothing and holds up nothing.
  [[nodiscard]] cudaStream_t idle_stream() const { return idle_stream_; }

  [[nodiscard]] void* allocate(std::size_t bytes, cudaStream_t stream, const char* who) const;

  [[nodiscard]] workspace* lend_workspace(cudaStream_t stream, const char* who);
  void take_back(workspace* borrowed) noexcept;

private:
  device_pool(int device, const char* who);

  cudaMemPool_t pool_ = nullptr;
  cudaStream_t idle_stream_ = nullptr;
  int multiprocessors_ = 0;

  std::mutex mutex_;
  std::vector<workspace*> idle_workspaces_;
  std::size_t workspace_count_ = 0;
};

} // namespace SLUICE_NAMESPACE::detail
