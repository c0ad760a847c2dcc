// One running call: its name, stream and device, and all that it asks of the runtime.
// src/cuda_runtime.cpp and src/host_runtime.cpp each implement this header.
#pragma once

#include <sluice/core/error.hpp>
#include <sluice/core/policy.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Small memory that calls borrow in turn, so that a reduction allocates nothing and is one launch.
struct workspace {
  static constexpr std::size_t zeroed_bytes = std::size_t{16} * 1024;
  static constexpr std::size_t partial_bytes = std::size_t{64} * 1024;
  static constexpr std::size_t result_bytes = 1024;

  void* zeroed;   ///< On the device. Zero between launches: a kernel that uses it resets it.
  void* partials; ///< On the device.
  void* result;   ///< On the host, and writable from the device.
};

/// Memory from `call::allocate`, with what is needed to free it.
struct allocation {
  void* data = nullptr;
  int device = 0;
  stream_handle stream = nullptr;
};

/// Frees `memory` after the work now queued on its stream.
void release(const allocation& memory) noexcept;

/// Rows of bytes, each `pitch` after the last.
template <class Pointer> struct byte_rows {
  Pointer data;
  std::size_t pitch;
};

class call {
public:
  /// Makes the stream's device the current one until the call ends.
  call(const char* name, stream_handle stream);
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call();

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] stream_handle stream() const { return stream_; }
  [[nodiscard]] int multiprocessors() const;

  /// Stream-ordered memory that is freed on this call's stream.
  [[nodiscard]] allocation allocate(std::size_t bytes) const;

  /// The same for memory that outlives the call, and may outlive the stream.
  [[nodiscard]] allocation allocate_lasting(std::size_t bytes) const;

  [[nodiscard]] const workspace& borrow_workspace() const;

  /// Each side may be on the host or on the device. They must not overlap.
  void copy(byte_rows<void*> to, byte_rows<const void*> from, std::size_t row_bytes, std::size_t rows) const;
  void copy(void* to, const void* from, std::size_t bytes) const { copy({to, bytes}, {from, bytes}, bytes, 1); }
  void set_bytes(void* to, unsigned char value, std::size_t bytes) const;

  /// Takes the `cudaError_t` from queueing some work: throws if it failed, else `wait` will wait for it.
  void queued(int status, const char* action) const;

  void wait() const;

private:
  const char* name_;
  stream_handle stream_;
  int device_ = 0;
  int callers_device_ = 0;
  mutable bool pending_ = false;
  mutable workspace* workspace_ = nullptr;
};

/// A call that remembers the compile-time half of its policy.
template <bool Fallback> struct policy_call : call {
  static constexpr bool uses_fallback = Fallback;

  policy_call(const char* name, policy<Fallback> chosen) : call(name, chosen.stream) {}
};

/// Under SLUICE_TRACE=1, prints a line for one launch. With a reason, the launch is Thrust's.
void trace(const call& running, index_t size, const char* fallback_reason = nullptr);

/// `count * size`, or `out_of_memory` where that overflows.
std::size_t byte_count(const char* who, std::size_t count, std::size_t size);

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE {

/// What the algorithms run on, such as "GPU (NVIDIA H100 80GB HBM3)" or "CPU (8 threads)".
/// Throws `cuda_error` in the CUDA build when no GPU can be used.
std::string device_description();

} // namespace SLUICE_NAMESPACE
