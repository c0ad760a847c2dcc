// Streams, events, graphs and pinned memory in the CUDA build.
#include "../open_capture.hpp"
#include "../refusals.hpp"
#include "../trace.hpp"
#include "check.hpp"
#include "lanes.hpp"

#include <sluice/core/graph.hpp>
#include <sluice/core/stream.hpp>
#include <sluice/memory/pinned_vector.hpp>

namespace SLUICE_NAMESPACE {
namespace detail {
namespace {

bool is_captured(stream_handle stream, const char* who) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), who, "use the stream");
  return status != cudaStreamCaptureStatusNone;
}

int device_of(stream_handle stream, const char* who) {
  int device = current_device(who);
  if (stream != nullptr && !is_captured(stream, who)) {
    device = device_of_stream(stream, who);
  }
  return device;
}

cudaEvent_t as_event(const std::shared_ptr<void>& handle) { return static_cast<cudaEvent_t>(handle.get()); }

} // namespace

void wait_for_writer(const marker* written) {
  const char* who = "device_value";
  if (written == nullptr) {
    return;
  }
  const on_device scope(written->device);
  lanes& all = lanes::of(written->device, who);
  if (written->captured && open_capture::exists()) {
    throw waits_under_capture(who);
  }
  if (written->captured) {
    all.wait_for_all(who);
  } else {
    trace_wait(who);
    check(cudaEventSynchronize(written->event), who, "finish the call that writes it");
  }
  all.sweep();
  all.throw_fault(written->captured ? no_stream : written->stream);
}

void read_now(void* to, const void* from, std::size_t bytes, int device) {
  const char* who = "device_value";
  const on_device scope(device);
  cudaStream_t idle = device_pool::of(device, who).idle_stream();
  trace_bytes(who, "copy", bytes, "device", "host");
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, idle), who, "copy");
  trace_wait(who);
  check(cudaStreamSynchronize(idle), who, "copy");
}

void wait_for_async_work(const char* who) {
  const int device = current_device(who);
  const on_device scope(device);
  lanes::of(device, who).wait_for_all(who);
}

void* allocate_pinned(std::size_t bytes) {
  const char* who = "pinned_vector";
  const on_device scope(current_device(who));
  void* data = nullptr;
  const cudaError_t status = cudaHostAlloc(&data, bytes, cudaHostAllocPortable);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw out_of_memory(message(who, "cannot pin ", bytes, " bytes of host memory"), bytes);
  }
  check(status, who, "pin host memory");
  return data;
}

void free_pinned(void* data) noexcept {
  int device = 0;
  if (succeeded(cudaGetDevice(&device))) {
    const on_device scope(device);
    succeeded(cudaFreeHost(data));
  }
}

} // namespace detail

using detail::as_event;
using detail::check;

// Each recording makes a new event, so that copies of this one keep their meaning, and any device's stream will do.
void event::record(detail::any_stream stream) {
  const detail::on_device scope(detail::device_of(stream.handle, "event"));
  cudaEvent_t made = nullptr;
  check(cudaEventCreate(&made), "event", "make an event");
  const std::shared_ptr<void> owned(made, [](cudaEvent_t done) { detail::succeeded(cudaEventDestroy(done)); });
  check(cudaEventRecord(made, stream.handle), "event", "record an event");
  handle_ = owned;
  captured_ = detail::is_captured(stream.handle, "event");
}

void event::wait() const {
  if (!is_done()) {
    const detail::on_device scope(detail::current_device("event"));
    detail::trace_wait("event");
    check(cudaEventSynchronize(as_event(handle_)), "event", "finish the work before it");
  }
}

bool event::is_done() const {
  if (captured_) {
    throw detail::waits_under_capture("event");
  }
  const detail::on_device scope(detail::current_device("event"));
  const cudaError_t status = handle_ ? cudaEventQuery(as_event(handle_)) : cudaSuccess;
  check(status == cudaErrorNotReady ? cudaSuccess : status, "event", "finish the work before it");
  return status == cudaSuccess;
}

std::chrono::duration<double, std::milli> operator-(const event& stop, const event& start) {
  if (!stop.handle_ || !start.handle_) {
    throw detail::never_recorded();
  }
  start.wait();
  stop.wait();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, as_event(start.handle_), as_event(stop.handle_)), "event", "take the time");
  return std::chrono::duration<double, std::milli>(milliseconds);
}

stream::stream() {
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "stream", "make a stream");
  handle_.reset(made);
  detail::own_stream::add(made);
}

void stream::destroy::operator()(detail::stream_handle handle) const noexcept {
  detail::own_stream::remove(handle);
  detail::succeeded(cudaStreamDestroy(handle));
}

void stream::wait() const { ::sluice::wait(get()); }

void stream::wait(const event& earlier) const {
  if (earlier.handle_) {
    check(cudaStreamWaitEvent(get(), as_event(earlier.handle_)), "stream", "wait for an event");
  }
}

void wait(detail::any_stream stream) {
  const detail::call running("wait", stream.handle);
  running.queued(cudaSuccess, "");
  running.wait();
  detail::lanes& all = detail::lanes::of(detail::current_device(running.name()), running.name());
  all.sweep();
  all.throw_fault(detail::id_of(stream.handle, running.name()));
}

graph capture(detail::any_stream stream, const std::function<void()>& calls) {
  const char* who = "capture";
  if (detail::is_default_stream(stream.handle) || detail::is_captured(stream.handle, who)) {
    throw detail::cannot_capture();
  }
  const detail::on_device scope(detail::device_of(stream.handle, who));
  const detail::capture_guard guard;
  check(cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeRelaxed), who, "start capturing");
  const auto dropped = std::make_shared<detail::open_capture::holdings>();
  std::exception_ptr failure;
  try {
    const detail::open_capture open(*dropped);
    calls();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t recorded = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream.handle, &recorded);
  const auto destroy = [](cudaGraph_t done) { detail::succeeded(cudaGraphDestroy(done)); };
  const std::unique_ptr<CUgraph_st, decltype(destroy)> owned(recorded);
  if (failure) {
    cudaGetLastError();
    std::rethrow_exception(failure);
  }
  check(ended, who, "finish capturing");

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, recorded), who, "make the graph ready to launch");
  graph made;
  made.handle_ = std::shared_ptr<void>(
      executable, [dropped](cudaGraphExec_t done) { detail::succeeded(cudaGraphExecDestroy(done)); });
  return made;
}

void graph::launch(detail::any_stream stream) const {
  if (!handle_) {
    throw detail::empty_graph();
  }
  const detail::call running("graph", async(stream));
  if (running.is_captured()) {
    throw detail::launches_under_capture();
  }
  running.queued(cudaGraphLaunch(static_cast<cudaGraphExec_t>(handle_.get()), stream.handle), "launch the graph");
}

} // namespace SLUICE_NAMESPACE
