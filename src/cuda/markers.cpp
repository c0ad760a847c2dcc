#include "markers.hpp"

#include "check.hpp"

#include <cuda.h>

#include <unordered_map>
#include <utility>

namespace SLUICE_NAMESPACE::detail {
namespace {

struct known_streams {
  std::mutex mutex;
  /// By handle, because each leaves before it is destroyed.
  std::unordered_map<cudaStream_t, std::shared_ptr<own_stream>> own;
  int open_captures = 0;
};

known_streams& streams() {
  static auto* const all = new known_streams; // Never destroyed: a global stream may outlive every static object.
  return *all;
}

} // namespace

stream_id id_of(cudaStream_t stream, const char* who) {
  stream_id id = default_stream;
  if (!is_default_stream(stream)) {
    check(cudaStreamGetId(stream, &id), who, "use the stream");
  }
  return id;
}

bool is_busy_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return !succeeded(cudaStreamIsCapturing(stream, &status)) || status != cudaStreamCaptureStatusNone;
}

marker::marker(int device_number, stream_id in, bool is_captured)
    : device(device_number), stream(in), captured(is_captured), pool_(device_pool::of(device, "async")) {
  event = pool_.lend_event("async");
}

marker::~marker() { pool_.take_back(event); }

bool marker::is_passed() const {
  const cudaError_t status = cudaEventQuery(event);
  if (status == cudaSuccess) { // It returns at once. compute-sanitizer takes a wait for proof of order, and no query.
    succeeded(cudaEventSynchronize(event));
  }
  return status != cudaErrorNotReady && (succeeded(status) || status != cudaErrorCapturedEvent);
}

std::shared_ptr<marker> mark_end(int device, cudaStream_t stream, stream_id id) {
  if (is_busy_capturing(stream)) {
    return nullptr;
  }
  auto end = std::make_shared<marker>(device, id, false);
  if (!succeeded(cudaEventRecord(end->event, stream))) {
    check(cudaStreamSynchronize(stream), "release", "finish the work on a stream");
  }
  // If another thread has begun a capture meanwhile, the event may be in it, so take it out.
  if (is_busy_capturing(stream)) {
    check(cudaEventRecord(end->event, device_pool::of(device, "release").idle_stream()), "release", "record an event");
    return nullptr;
  }
  return end;
}

std::shared_ptr<marker> mark_all_streams(int device) {
  static auto* const current_context = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent", 12050);
  static auto* const record = driver_function<CUresult(CUcontext, CUevent)>("cuCtxRecordEvent", 12050);
  auto end = std::make_shared<marker>(device, unknown_stream, false);
  static_cast<void>(end->is_passed()); // Any call of the runtime makes its context the current one.
  CUcontext context = nullptr;
  const std::scoped_lock lock(streams().mutex);
  const bool marked = streams().open_captures == 0 && current_context != nullptr && record != nullptr &&
                      current_context(&context) == CUDA_SUCCESS && record(context, end->event) == CUDA_SUCCESS;
  return marked ? end : nullptr;
}

capture_guard::capture_guard() {
  const std::scoped_lock lock(streams().mutex);
  ++streams().open_captures;
}

capture_guard::~capture_guard() { // NOLINT(*-exception-escape): the table exists
  const std::scoped_lock lock(streams().mutex);
  --streams().open_captures;
}

void own_stream::add(cudaStream_t made) {
  const int device = current_device("stream");
  const on_device scope(device);
  auto known = std::make_shared<own_stream>(made, device, id_of(made, "stream"));
  const std::scoped_lock lock(streams().mutex);
  streams().own.emplace(made, std::move(known));
}

void own_stream::remove(cudaStream_t going) noexcept { // NOLINT(*-exception-escape): the table exists
  std::unique_lock lock(streams().mutex);
  const auto entry = streams().own.extract(going);
  lock.unlock();
  if (!entry || entry.mapped().use_count() == 1) { // No container was made on it.
    return;
  }
  own_stream& self = *entry.mapped();
  const on_device scope(self.device_);
  const std::scoped_lock own_lock(self.mutex_);
  try {
    self.last_ = detail::mark_end(self.device_, std::exchange(self.handle_, nullptr), self.id_);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): then it is like a stream of the user's own
  }
}

std::shared_ptr<own_stream> own_stream::find(cudaStream_t stream) {
  const std::scoped_lock lock(streams().mutex);
  const auto found = streams().own.find(stream);
  return found == streams().own.end() ? nullptr : found->second;
}

std::shared_ptr<marker> own_stream::mark_end() {
  const std::scoped_lock lock(mutex_);
  return handle_ == nullptr ? last_ : detail::mark_end(device_, handle_, id_);
}

} // namespace SLUICE_NAMESPACE::detail
