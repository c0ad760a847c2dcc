// Streams, events, graphs and pinned memory in the host build.
#include "../open_capture.hpp"
#include "../refusals.hpp"
#include "../trace.hpp"
#include "lane.hpp"

#include <sluice/core/graph.hpp>
#include <sluice/core/stream.hpp>
#include <sluice/memory/pinned_vector.hpp>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

namespace SLUICE_NAMESPACE {
namespace detail {
namespace {

using clock = std::chrono::steady_clock;
constexpr std::align_val_t pinned_alignment{256};

struct stream_states {
  std::mutex mutex;
  std::atomic<int> captures = 0; ///< So that other calls need no lock.
  std::map<stream_handle, lane*> capturing;
  std::map<stream_handle, fault> faults;
  fault of_a_graph{}; ///< For whatever waits next, on any stream.
};

stream_states& states() {
  static auto* const all = new stream_states; // Never destroyed: a global stream may outlive every static object.
  return *all;
}

fault take_fault(stream_handle stream) {
  const std::scoped_lock lock(states().mutex);
  const auto node = states().faults.extract(stream);
  return node ? node.mapped() : std::exchange(states().of_a_graph, {});
}

void wait_on(stream_handle stream, const char* who) {
  if (lane::capturing(stream) != nullptr) {
    throw waits_under_capture("wait");
  }
  trace_wait(who);
  take_fault(stream).throw_if_any();
}

/// While it lives, calls on a stream are recorded.
class capture_scope {
public:
  capture_scope(stream_handle stream, lane& into) : lane_(&into) {
    const std::scoped_lock lock(states().mutex);
    if (stream == nullptr || !states().capturing.emplace(stream, &into).second) {
      throw cannot_capture();
    }
    ++states().captures;
  }
  capture_scope(const capture_scope&) = delete;
  capture_scope& operator=(const capture_scope&) = delete;
  ~capture_scope() {
    const std::scoped_lock lock(states().mutex);
    std::erase_if(states().capturing, [&](const auto& entry) { return entry.second == lane_; });
    --states().captures;
  }

private:
  lane* lane_;
};

/// What an event marks.
struct moment {
  clock::time_point time;
  stream_handle stream;
};

const moment& as_moment(const std::shared_ptr<void>& handle) { return *static_cast<const moment*>(handle.get()); }

struct recording {
  lane calls;
  std::mutex launching;
};

} // namespace

lane* lane::capturing(stream_handle stream) {
  if (states().captures == 0) {
    return nullptr;
  }
  const std::scoped_lock lock(states().mutex);
  const auto found = states().capturing.find(stream);
  return found == states().capturing.end() ? nullptr : found->second;
}

void defer_fault(stream_handle stream, fault& noted) {
  if (noted.who != nullptr) {
    const std::scoped_lock lock(states().mutex);
    states().faults.try_emplace(stream, std::exchange(noted, {}));
  }
}

void wait_for_writer(const marker* written) {
  if (written != nullptr) {
    wait_on(written->stream, "device_value");
  }
}

void read_now(void* to, const void* from, std::size_t bytes, int /*device*/) {
  trace_bytes("device_value", "copy", bytes);
  std::memcpy(to, from, bytes);
  trace_wait("device_value");
}

void wait_for_async_work(const char* /*who*/) {}

void* allocate_pinned(std::size_t bytes) {
  void* data = ::operator new(bytes, pinned_alignment, std::nothrow);
  if (data == nullptr) {
    throw out_of_memory(message("pinned_vector", "cannot allocate ", bytes, " bytes"), bytes);
  }
  return data;
}

void free_pinned(void* data) noexcept { ::operator delete(data, pinned_alignment); }

} // namespace detail

void event::record(detail::any_stream stream) {
  handle_ = std::make_shared<detail::moment>(detail::moment{detail::clock::now(), stream.handle});
  captured_ = detail::lane::capturing(stream.handle) != nullptr;
}

void event::wait() const {
  if (captured_) {
    throw detail::waits_under_capture("event");
  }
}

bool event::is_done() const {
  wait();
  return true;
}

std::chrono::duration<double, std::milli> operator-(const event& stop, const event& start) {
  if (!stop.handle_ || !start.handle_) {
    throw detail::never_recorded();
  }
  start.wait();
  stop.wait();
  return detail::as_moment(stop.handle_).time - detail::as_moment(start.handle_).time;
}

// As in CUDA, a stream that waits for a captured event joins the capture.
void stream::wait(const event& earlier) const {
  if (detail::lane* joined =
          earlier.captured_ ? detail::lane::capturing(detail::as_moment(earlier.handle_).stream) : nullptr) {
    const std::scoped_lock lock(detail::states().mutex);
    detail::states().capturing.emplace(get(), joined);
  }
}

// A stream's handle is only a number that no other has had. A fault stays, for the values that were made on it.
stream::stream() {
  static std::atomic<std::uintptr_t> last = 0x1000;
  handle_.reset(reinterpret_cast<detail::stream_handle>(++last)); // NOLINT(performance-no-int-to-ptr)
}

void stream::destroy::operator()(detail::stream_handle /*handle*/) const noexcept {}

void stream::wait() const { ::sluice::wait(get()); }

void wait(detail::any_stream stream) { detail::wait_on(stream.handle, "wait"); }

graph capture(detail::any_stream stream, const std::function<void()>& calls) {
  const auto recorded = std::make_shared<detail::recording>();
  const detail::capture_scope scope(stream.handle, recorded->calls);
  const detail::open_capture open(recorded->calls.kept);
  calls();
  graph made;
  made.handle_ = recorded;
  return made;
}

void graph::launch(detail::any_stream stream) const {
  if (!handle_) {
    throw detail::empty_graph();
  }
  if (detail::lane::capturing(stream.handle) != nullptr) {
    throw detail::launches_under_capture();
  }
  auto& [calls, launching] = *static_cast<detail::recording*>(handle_.get());
  const std::scoped_lock lock(launching);
  for (const auto& work : calls.work) {
    work();
  }
  if (calls.space.noted->who != nullptr) {
    const std::scoped_lock noting(detail::states().mutex);
    detail::states().of_a_graph = std::exchange(*calls.space.noted, {});
  }
}

} // namespace SLUICE_NAMESPACE
