// The calls of the CUDA build.
#include "../open_capture.hpp"
#include "../refusals.hpp"
#include "../trace.hpp"
#include "check.hpp"
#include "checked.hpp"
#include "lanes.hpp"

#include <cuda.h>

#if __has_include(<nvtx3/nvToolsExt.h>) // Some packages of the toolkit leave it out.
#include <nvtx3/nvToolsExt.h>
#define SLUICE_NVTX(statement) statement
#else
#define SLUICE_NVTX(statement)
#endif

#include <algorithm>
#include <array>
#include <climits>

namespace SLUICE_NAMESPACE {
namespace detail {

namespace {

/// It uses the room that is set aside in the L2 cache. To change that would wait for the whole device, and hold up
/// every other thread's launches meanwhile. The window is empty if the GPU cannot keep a range in its cache.
cudaAccessPolicyWindow persisting_window(int device, const call_options& options, const char* who) {
  const char* action = "keep a range in the L2 cache";
  int most = 0;
  check(cudaDeviceGetAttribute(&most, cudaDevAttrMaxAccessPolicyWindowSize, device), who, action);
  const std::size_t bytes = std::min<std::size_t>(options.persisted_bytes, most);
  if (bytes == 0) {
    return {};
  }
  std::size_t room = 0;
  check(cudaDeviceGetLimit(&room, cudaLimitPersistingL2CacheSize), who, action);
  // Of a window larger than the room, only that share persists, so that its lines do not evict one another.
  const float share = static_cast<float>(std::min(room, bytes)) / static_cast<float>(bytes);
  return {const_cast<void*>(options.persisted), bytes, share, cudaAccessPropertyPersisting, cudaAccessPropertyNormal};
}

/// For the trace. Null if CUDA cannot tell.
const char* kind_of_memory(const void* data) {
  cudaPointerAttributes memory{};
  if (!succeeded(cudaPointerGetAttributes(&memory, data))) {
    return nullptr;
  }
  if (memory.type == cudaMemoryTypeManaged) {
    return "managed";
  }
  return memory.type == cudaMemoryTypeDevice ? "device" : "host";
}

} // namespace

void release(const allocation& memory) noexcept {
  if (memory.data == nullptr || (memory.owner && memory.lasting) || open_capture::takes(memory)) {
    return;
  }
  const on_device scope(memory.device);
  try {
    if (memory.owner) {
      lanes::of(memory.device, "release").give_back(memory);
    } else if (memory.lasting) {
      lanes::of(memory.device, "release").retire(memory);
    } else if (memory.resource.object == nullptr) {
      succeeded(cudaFreeAsync(memory.data, memory.stream));
    } else {
      if (!memory.resource.stream_ordered) {
        trace_wait("release");
        succeeded(cudaStreamSynchronize(memory.stream));
      }
      memory.resource.deallocate(memory.resource.object, memory.data, memory.bytes, memory.stream);
    }
  } catch (...) { // NOLINT(bugprone-empty-catch): a destructor can only leave the memory unfreed
  }
}

call::call(const char* name, const call_options& options) : name_(name), options_(options) {
  device_ = callers_device_ = current_device(name_);

  // The default stream fails this, harmlessly, while a stream that waits for it is being captured.
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t asked = cudaStreamIsCapturing(stream(), &status);
  captured_ = status == cudaStreamCaptureStatusActive;
  if (asked == cudaErrorStreamCaptureImplicit || (captured_ && !options_.async)) {
    cudaGetLastError();
    throw waits_under_capture(name_);
  }
  check(asked, name_, "use the stream");

  // A capture elsewhere would forbid this thread to wait or to allocate.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  check(cudaThreadExchangeStreamCaptureMode(&mode), name_, "use the stream");
  callers_capture_mode_ = mode;
  SLUICE_NVTX(nvtxRangePushA(name_));
  try {
    if (stream() != nullptr && !captured_) { // Asking would end the capture, which is on the current device anyway.
      device_ = device_of_stream(stream(), name_);
    } else if (options_.device >= 0) {
      device_ = options_.device;
    }
    if (device_ != callers_device_) {
      check(cudaSetDevice(device_), name_, "use the stream's GPU");
    }
    if (is_checked() && !captured_) {
      prepare_checked_files(device_, name_);
    }
    if (options_.async) {
      lane_ = &lanes::of(device_, name_).enter(stream(), captured_, name_);
    }
    if (options_.resource.object != nullptr && call_with_resource() == nullptr) {
      call_with_resource() = this;
    }
  } catch (...) {
    finish();
    throw;
  }
}

call::~call() { finish(); }

void call::finish() noexcept { // NOLINT(*-exception-escape): a call with a lane or a workspace has found its pool
  if (options_.resource.object != nullptr && call_with_resource() == this) {
    call_with_resource() = nullptr;
  }
  if (lane_ != nullptr) {
    lanes::of(device_, name_).leave(*lane_, stream(), std::move(end_), kept_);
  } else {
    if (pending_) { // Only when an exception ends the call. Its work may still use the caller's memory.
      succeeded(cudaStreamSynchronize(stream()));
    }
    if (!captured_) {
      lanes::leave(device_, stream());
    }
  }
  if (workspace_ != nullptr) {
    device_pool::of(device_, name_).take_back(workspace_);
  }
  if (device_ != callers_device_) {
    succeeded(cudaSetDevice(callers_device_));
  }
  SLUICE_NVTX(nvtxRangePop());
  auto mode = static_cast<cudaStreamCaptureMode>(callers_capture_mode_);
  succeeded(cudaThreadExchangeStreamCaptureMode(&mode));
}

int call::multiprocessors() const { return device_pool::of(device_, name_).multiprocessors(); }

allocation call::obtain(std::size_t bytes) const {
  allocation memory;
  memory.device = device_;
  if (bytes == 0) {
    return memory;
  }
  lanes& all = lanes::of(device_, name_);
  pending_ = true;
  if (captured_) {
    return all.allocate_for_graph(*lane_, bytes, nullptr, name_);
  }
  memory.bytes = bytes;
  memory.stream = stream();
  memory.resource = options_.resource;
  const stream_id id = lane_ != nullptr ? lane_->id : id_of(stream(), name_);
  memory.data = options_.resource.object != nullptr ? allocate_from(options_.resource, bytes, stream(), name_)
                                                    : all.allocate(bytes, stream(), id, name_);
  return memory;
}

allocation call::allocate_lasting(std::size_t bytes) const {
  trace_bytes(name_, "container", bytes);
  auto own = is_default_stream(stream()) ? nullptr : own_stream::find(stream());
  const stream_id id =
      own ? own->id() : (captured_ ? unknown_stream : id_of(stream(), name_)); // NOLINT(*-nested-conditional-operator)
  const stream_name home{id, std::move(own)};
  if (captured_ && bytes != 0) {
    return lanes::of(device_, name_).allocate_for_graph(*lane_, bytes, &home, name_);
  }
  allocation memory = obtain(bytes);
  memory.lasting = true;
  memory.home = home;
  return memory;
}

const workspace& call::borrow_workspace() const {
  if (lane_ != nullptr) {
    return *lane_->space; // A kernel is done with it before the next on the stream starts.
  }
  if (workspace_ == nullptr) {
    workspace_ = device_pool::of(device_, name_).lend_workspace(name_);
  }
  return *workspace_;
}

void call::keep(std::shared_ptr<void> owned) const { kept_.push_back(std::move(owned)); }

std::shared_ptr<marker> call::end(const std::shared_ptr<marker>& earlier) const {
  if (earlier && earlier->captured) {
    return earlier;
  }
  if (lane_ != nullptr && !end_) {
    end_ = std::make_shared<marker>(device_, lane_->id, captured_);
  }
  return end_;
}

void call::launch(const void* entry, unsigned blocks, unsigned threads, std::size_t shared_bytes,
                  void* argument) const {
  cudaLaunchAttribute window{};
  cudaLaunchConfig_t config{blocks, threads, shared_bytes, stream(), &window, 0};
  if (options_.persisted_bytes != 0) {
    window.id = cudaLaunchAttributeAccessPolicyWindow;
    window.val.accessPolicyWindow = persisting_window(device_, options_, name_);
    config.numAttrs = window.val.accessPolicyWindow.num_bytes == 0 ? 0 : 1;
  }
  // The launch's own status is checked, not cudaGetLastError(), which may hold someone else's old error.
  queued(cudaLaunchKernelExC(&config, entry, &argument), "launch a kernel");
}

void call::copy(byte_rows<void*> to, byte_rows<const void*> from, std::size_t row_bytes, std::size_t rows) const {
  if (row_bytes == 0 || rows == 0) {
    return;
  }
  if (is_traced()) { // A graph's own allocations are not mapped yet, and would pass for host memory.
    trace_bytes(name_, "copy", row_bytes * rows, captured_ ? nullptr : kind_of_memory(from.data),
                captured_ ? nullptr : kind_of_memory(to.data));
  }
  if (rows == 1 || (to.pitch == row_bytes && from.pitch == row_bytes)) {
    queued(cudaMemcpyAsync(to.data, from.data, row_bytes * rows, cudaMemcpyDefault, stream()), "copy");
  } else if (to.pitch <= INT_MAX && from.pitch <= INT_MAX) { // The limit on a 2D copy's pitch.
    queued(cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, row_bytes, rows, cudaMemcpyDefault, stream()),
           "copy");
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      queued(cudaMemcpyAsync(static_cast<char*>(to.data) + (row * to.pitch),
                             static_cast<const char*>(from.data) + (row * from.pitch), row_bytes, cudaMemcpyDefault,
                             stream()),
             "copy");
    }
  }
}

void call::set_bytes(void* to, unsigned char value, std::size_t bytes) const {
  if (bytes != 0) {
    trace_bytes(name_, "memset", bytes);
    queued(cudaMemsetAsync(to, value, bytes, stream()), "fill memory");
  }
}

void call::queued(int status, const char* action) const {
  check(static_cast<cudaError_t>(status), name_, action);
  pending_ = true;
  if (is_checked() && !captured_) {
    check(cudaStreamSynchronize(stream()), name_, "finish the work on its stream");
  }
}

// Asking CUDA would add to every short call, so each thread remembers where it has found GPU memory. Under capture
// nothing is asked, because a graph's own allocations are not mapped yet.
void call::require_device_memory(const void* data) const {
  constexpr unsigned page_bits = 16;
  thread_local std::array<std::pair<std::uintptr_t, int>, 251> known_pages{};
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(data) >> page_bits;
  auto& known = known_pages[page % known_pages.size()];
  if (captured_ || (known == std::pair(page, device_) && page != 0)) {
    return;
  }
  cudaPointerAttributes memory{};
  check(cudaPointerGetAttributes(&memory, data), name_, "tell where its memory is");
  if (memory.type == cudaMemoryTypeDevice && memory.device != device_ && memory.devicePointer == nullptr) {
    throw cuda_error(message(name_, "it runs on GPU ", device_, ", which cannot reach memory of GPU ", memory.device,
                             ". Use a stream of GPU ", memory.device, ", or sl::copy the data over"),
                     cudaErrorInvalidDevicePointer);
  }
  if (memory.type == cudaMemoryTypeDevice) {
    known = {page, device_};
  } else if (memory.type == cudaMemoryTypeUnregistered && !device_pool::of(device_, name_).reads_pageable_memory()) {
    throw cuda_error(message(name_, "it was given host memory, which the GPU cannot reach. Copy it to a "
                                    "sl::device_vector first, or keep it in a sl::pinned_vector"),
                     cudaErrorInvalidDevicePointer);
  }
}

void call::wait() const {
  if (options_.async) {
    throw waits_under_async(name_);
  }
  if (pending_) {
    pending_ = false;
    trace_wait(name_);
    check(cudaStreamSynchronize(stream()), name_, "finish the work on its stream");
  }
  if (workspace_ != nullptr) {
    workspace_->noted->throw_if_any();
  }
}

std::pair<const char*, std::size_t> allocation_around(const void* data) {
  static auto* const range_of = driver_function<decltype(cuMemGetAddressRange)>("cuMemGetAddressRange", 12000);
  const auto address = reinterpret_cast<CUdeviceptr>(data);
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  if (range_of == nullptr || range_of(&start, &bytes, address) != CUDA_SUCCESS) {
    return all_of_memory();
  }
  return {static_cast<const char*>(data) - (address - start), bytes};
}

int current_device(const char* who) {
  int device = 0;
  check(cudaGetDevice(&device), who, "find a GPU");
  return device;
}

int device_holding(const void* data, const char* who) {
  if (data == nullptr) {
    return current_device(who);
  }
  cudaPointerAttributes memory{};
  check(cudaPointerGetAttributes(&memory, data), who, "tell where its memory is");
  return memory.type == cudaMemoryTypeDevice ? memory.device : current_device(who);
}

} // namespace detail

std::string device_description() {
  const char* who = "device_description";
  cudaDeviceProp properties{};
  detail::check(cudaGetDeviceProperties(&properties, detail::current_device(who)), who, "find a GPU");
  return std::string("GPU (") + properties.name + ")";
}

void release_memory() {
  const detail::call running("release_memory", nullptr);
  detail::lanes::of(running.device(), running.name()).free_all(running.name());
}

} // namespace SLUICE_NAMESPACE
