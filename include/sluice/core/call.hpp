// One running call: its name, stream and device, and all that it asks of the runtime.
// src/cuda/ and src/host/ each implement this header.
#pragma once

#include <sluice/core/policy.hpp>
#include <sluice/detail/fault.hpp>

#include <functional>
#include <utility>
#include <vector>

namespace SLUICE_NAMESPACE::detail {

/// Small memory that calls borrow in turn, so that a reduction allocates nothing and is one launch.
struct workspace {
  static constexpr std::size_t zeroed_bytes = std::size_t{16} * 1024;
  static constexpr std::size_t partial_bytes = std::size_t{64} * 1024;
  static constexpr std::size_t result_bytes = 1024;

  void* zeroed;   ///< On the device. Zero between launches: a kernel that uses it resets it.
  void* partials; ///< On the device.
  void* result;   ///< On the host, and writable from the device. Only for calls that wait.
  fault* noted;   ///< Likewise, for any call.
};

/// What the runtime keeps for a stream that has asynchronous work, or is being captured.
class lane;

/// What the runtime keeps for an `sl::stream`.
class own_stream;

/// A stream that may have been destroyed since. Its handle may be another's by now, but no id is used twice.
struct stream_name {
  unsigned long long id = 0;
  std::shared_ptr<own_stream> own; ///< Null for any other stream.
};

/// Memory from `call::allocate`, with what is needed to free it.
struct allocation {
  void* data = nullptr;
  std::size_t bytes = 0;
  int device = -1;
  stream_handle stream = nullptr; ///< Where it is freed.
  resource_ref resource;
  bool lasting = false;
  lane* origin = nullptr;      ///< Of the capture that made it.
  stream_name home{};          ///< Of a container: the stream that made it.
  std::shared_ptr<void> owner; ///< Of memory that a graph uses too. The last holder frees it.
};

/// Frees scratch after the work now queued on its stream, and a container's memory after that on the stream that
/// made it and all asynchronous work.
void release(const allocation& memory) noexcept;

/// Rows of bytes, each `pitch` after the last.
template <class Pointer> struct byte_rows {
  Pointer data;
  std::size_t pitch;
};

struct on_default_stream_of {
  int device;
};

class call {
public:
  /// Makes the stream's device the current one until the call ends. A call that is not asynchronous would have to
  /// wait, so it is refused on a stream that is being captured.
  call(const char* name, const call_options& options);
  call(const char* name, stream_handle stream) : call(name, on(stream)) {}
  /// On the default stream of a device, or if that is -1, of the current one.
  call(const char* name, on_default_stream_of where)
      : call(name, call_options{.resource = {}, .device = where.device}) {}

  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call();

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] stream_handle stream() const { return options_.stream; }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] bool is_captured() const { return captured_; }
  [[nodiscard]] bool waits() const { return !options_.async; }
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

  /// Throws `cuda_error` for memory that its kernels cannot reach.
  void require_device_memory(const void* data) const;

  /// Queues a kernel with one argument, under the policy's L2 window. It is for the CUDA build.
  SLUICE_OWN_RUNTIME void launch(const void* entry, unsigned blocks, unsigned threads, std::size_t shared_bytes,
                                 void* argument) const;

  /// Does some work now, or under capture at each launch of the graph. It is for the host build.
  template <class Work> void perform(Work work) const {
    pending_ = true;
    if (captured_) {
      record(
          new Work(std::move(work)), [](const void* kept) { (*static_cast<const Work*>(kept))(); },
          [](const void* kept) { delete static_cast<const Work*>(kept); });
    } else {
      work();
    }
  }

  /// For when the host needs a result. It throws any fault that the device has noted. An asynchronous call cannot.
  void wait() const;

  /// Waits, unless the call is asynchronous: then what it uses is kept for it.
  void settle() const {
    if (!options_.async) {
      wait();
    }
  }

  /// Keeps something until this call's work is done, or for as long as the graph that is being captured.
  void keep(std::shared_ptr<void> owned) const;

  /// What to wait for to read a value that this call writes: its end, or null if it waits. If the `earlier` writer is
  /// a graph, it may write again, so that stays.
  [[nodiscard]] std::shared_ptr<marker> end(const std::shared_ptr<marker>& earlier = nullptr) const;

  [[nodiscard]] fault_reporter reporter(const char* what, index_t limit) const {
    return {borrow_workspace().noted, name_, what, limit};
  }

private:
  /// What scratch and a container's memory share.
  [[nodiscard]] allocation obtain(std::size_t bytes) const;

  /// It owns `work`. A `std::function` would make the compiler write sixteen functions for each type of work.
  void record(const void* work, void (*run)(const void*), void (*drop)(const void*)) const;
  void finish() noexcept;

  const char* name_;
  call_options options_;
  int device_ = 0;
  int callers_device_ = 0;
  int callers_capture_mode_ = 0;
  bool captured_ = false;
  lane* lane_ = nullptr;
  mutable bool pending_ = false;
  mutable workspace* workspace_ = nullptr;
  mutable std::shared_ptr<marker> end_;

  mutable std::vector<std::shared_ptr<void>> kept_;
};

/// A call that remembers the compile-time half of its policy.
template <bool Fallback, bool Async = false, class Result = void> struct policy_call : call {
  static constexpr bool uses_fallback = Fallback;
  static constexpr bool is_async = Async;
  using result_type = Result;

  result_place<Result> result;

  policy_call(const char* name, const policy<Fallback, Async, Result>& chosen)
      : call(name, chosen), result(chosen.result) {}
};

template <class Policy>
using call_for = const policy_call<Policy::wants_fallback, Policy::is_async, typename Policy::result_type>;

/// Refuses an asynchronous call to what cannot go on without a result from the device.
template <class Call> constexpr void must_wait() {
  static_assert(!Call::is_async, "sluice: the host has to wait for this result or its size, so write sl::on(stream); "
                                 "or under async, use the range form and give it a destination on the device");
}

/// Waits for the call that `written` marks, or if a graph may have done the writing, for all asynchronous work.
/// Then throws any fault that was noted.
void wait_for_writer(const marker* written);

/// Copies some bytes to the host, and waits for nothing else.
void read_now(void* to, const void* from, std::size_t bytes, int device);

// Once a `device_value` has given out a view that can be written, the runtime watches for the calls that are given it.
void watch_value(const void* value);
void forget_value(const void* value) noexcept;
std::shared_ptr<marker> last_writer_of(const void* value);

/// Every address that a program can have.
inline std::pair<const char*, std::size_t> all_of_memory() { return {nullptr, std::size_t{1} << 62U}; }

/// The allocation that `data` lies in, as its first byte and its length. Where that is not known, all of memory.
std::pair<const char*, std::size_t> allocation_around(const void* data);

/// Device numbers. The CPU is device 0.
int current_device(const char* who);
int device_holding(const void* data, const char* who);

/// Waits for every asynchronous call so far on the current device.
void wait_for_async_work(const char* who);

/// `bytes` from a user's resource. Its failure becomes `out_of_memory`.
void* allocate_from(const resource_ref& resource, std::size_t bytes, stream_handle stream, const char* who);

/// Under SLUICE_TRACE=1, prints a line for one launch. With a reason, the launch is Thrust's. The runtime prints
/// its own lines for allocations, copies and waits.
void trace(const call& running, index_t size, const char* fallback_reason = nullptr);

/// Prints which of several kernels the next launches are, and why.
void trace_choice(const call& running, const char* kernel, const char* reason);

/// Under SLUICE_ZERO_PADDING=1, new memory for structs that may have padding is zeroed, and so is the padding after a
/// product's rows. compute-sanitizer's initcheck would otherwise report wide loads there.
bool zeroes_padding();

/// `count * size`, or `out_of_memory` where that overflows.
std::size_t byte_count(const char* who, std::size_t count, std::size_t size);

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE {

/// What the algorithms run on, such as "GPU (NVIDIA H100 80GB HBM3)" or "CPU (8 threads)".
/// Throws `cuda_error` in the CUDA build when no GPU can be used.
std::string device_description();

/// Gives the memory that sluice's pool holds, and nothing uses, back to the driver.
void release_memory();

} // namespace SLUICE_NAMESPACE
