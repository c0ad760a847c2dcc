// What sluice keeps for one GPU: memory, workspaces and events.
#pragma once

#include <sluice/core/call.hpp>

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>
#include <vector>

namespace SLUICE_NAMESPACE::detail {

/// Makes a device the current one while it lives. It ignores failures: at exit, CUDA may be gone before a container is.
/// It also lets the thread call CUDA freely while some other stream is being captured.
class on_device {
public:
  explicit on_device(int device) noexcept;
  on_device(const on_device&) = delete;
  on_device& operator=(const on_device&) = delete;
  ~on_device();

private:
  int device_;
  int callers_;
  bool relaxed_ = false;
  bool switched_ = false;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// A device's one `T`, which `make()` gives at the first use. It is never destroyed, because a global container may be
/// freed after every static object. Each call asks several times, so a thread remembers the last answer.
template <class T, class Make> T& kept_for(int device, Make make) {
  thread_local std::pair<int, T*> last{};
  if (last.second == nullptr || last.first != device) {
    static auto* const mutex = new std::mutex;
    static auto* const all = new std::map<int, T*>;
    const std::scoped_lock lock(*mutex);
    T*& found = (*all)[device];
    found = found != nullptr ? found : make();
    last = {device, found};
  }
  return *last.second;
}

class device_pool {
public:
  /// The pool of the current device, whose number is `device`.
  static device_pool& of(int device, const char* who);

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  [[nodiscard]] std::size_t total_bytes() const { return total_bytes_; }

  /// Whether kernels can use ordinary host memory, as on Grace Hopper.
  [[nodiscard]] bool reads_pageable_memory() const { return pageable_ != 0; }

  /// A stream that waits for nothing, so that work on it is done at once and holds up nothing.
  [[nodiscard]] cudaStream_t idle_stream() const { return idle_stream_; }

  /// A stream that waits for others, and then gives memory back to a user's resource.
  [[nodiscard]] cudaStream_t freeing_stream() const { return freeing_stream_; }

  [[nodiscard]] void* allocate(std::size_t bytes, cudaStream_t stream, const char* who) const;

  /// Memory that any stream or graph may use at once.
  [[nodiscard]] void* allocate_now(std::size_t bytes, const char* who) const;

  void trim() const;

  [[nodiscard]] workspace* lend_workspace(const char* who);
  void take_back(workspace* borrowed) noexcept;

  [[nodiscard]] cudaEvent_t lend_event(const char* who);
  void take_back(cudaEvent_t borrowed) noexcept;

private:
  /// What has been made and is not lent.
  template <class T> struct shelf {
    std::vector<T> idle;
    std::size_t made = 0;
  };

  device_pool(int device, const char* who);

  /// An idle one, or else null and room on the shelf for one more.
  template <class T> T take_from(shelf<T>& from);

  cudaMemPool_t pool_ = nullptr;
  cudaStream_t idle_stream_ = nullptr;
  cudaStream_t freeing_stream_ = nullptr;
  int multiprocessors_ = 0;
  int pageable_ = 0;
  std::size_t total_bytes_ = 0;

  std::mutex mutex_;
  shelf<workspace*> workspaces_;
  shelf<cudaEvent_t> events_;
};

} // namespace SLUICE_NAMESPACE::detail
