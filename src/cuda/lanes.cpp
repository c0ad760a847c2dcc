#include "lanes.hpp"

#include "check.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace SLUICE_NAMESPACE::detail {
namespace {

/// Beyond these, a new stream takes over the lane of one that is idle.
constexpr std::size_t usual_lanes = 64;

bool is_idle(const lane& each) {
  return !each.captured && each.calls == 0 && (!each.latest || each.latest->is_passed()) &&
         each.space->noted->who == nullptr;
}

} // namespace

marker::marker(int device_number, const lane* in, const char* who)
    : device(device_number), stream_id(in->stream_id), captured(in->captured), pool_(device_pool::of(device, who)) {
  event = pool_.lend_event(who);
}

marker::~marker() { pool_.take_back(event); }

lanes& lanes::of(int device, const char* who) {
  static auto* const mutex = new std::mutex;
  static auto* const all = new std::map<int, lanes*>;
  const std::scoped_lock lock(*mutex);
  lanes*& found = (*all)[device];
  if (found == nullptr) {
    found = new lanes(device, device_pool::of(device, who));
  }
  return *found;
}

lane& lanes::enter(cudaStream_t stream, cudaGraph_t graph, unsigned long long capture_id, const char* who) {
  const bool captured = graph != nullptr;
  unsigned long long stream_id = reinterpret_cast<std::uintptr_t>(stream); // Within one capture, that tells them apart.
  if (!captured) {                                                         // Asking would end a capture.
    check(cudaStreamGetId(stream, &stream_id), who, "use the stream");
  }

  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find_if(lanes_, [&](const lane& each) {
    return each.stream_id == stream_id && each.captured == captured && (!captured || each.capture_id == capture_id);
  });
  if (found == lanes_.end() && !captured && lanes_.size() >= usual_lanes) {
    found = std::ranges::find_if(lanes_, is_idle);
    if (found != lanes_.end()) {
      found->latest = nullptr;
    }
  }
  if (found == lanes_.end()) {
    workspace* space = pool_.lend_workspace(who);
    found = lanes_.emplace(lanes_.end());
    found->space = space;
    found->captured = captured;
    if (captured) {
      // CUDA calls this when the graph and all made from it are gone. It may not call CUDA, so a sweep does the rest.
      const auto note_gone = [](void* gone) { static_cast<lane*>(gone)->graph_is_gone = true; };
      cudaUserObject_t object = nullptr;
      check(cudaUserObjectCreate(&object, &*found, note_gone, 1, cudaUserObjectNoDestructorSync), who,
            "join the capture");
      check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove), who, "join the capture");
      needs_sweep_ = true;
    }
  }
  if (found->calls == 0) { // A running call reads these without the lock.
    found->stream_id = stream_id;
    found->capture_id = capture_id;
  }
  found->stream = stream;
  found->caller = std::this_thread::get_id();
  ++found->calls;
  return *found;
}

void lanes::mark(lane& in, std::shared_ptr<marker> end) {
  if (!end) { // The last marker can move on if nothing else refers to it.
    end = in.latest.use_count() == 1 ? in.latest : std::make_shared<marker>(device_, &in, "async");
  }
  cudaEventRecord(end->event, in.stream);
  in.latest = std::move(end);
}

void lanes::leave(lane& entered, std::shared_ptr<marker> end, const holdings& held) noexcept {
  std::unique_lock lock(mutex_);
  cudaStream_t stream = entered.stream;
  --entered.calls;
  try {
    if (entered.captured) {
      entered.kept.insert(entered.kept.end(), held.begin(), held.end());
      return;
    }
    mark(entered, std::move(end));
    if (!held.empty()) {
      retired_.push_back({{entered.latest}, {}, held});
      needs_sweep_ = true;
      lock.unlock();
      sweep(); // Or these would pile up in a program that never allocates and waits only through CUDA.
    }
  } catch (...) { // With no marker, waiting is the only safe thing left.
    cudaStreamSynchronize(stream);
  }
}

allocation lanes::allocate_for_graph(lane& captured, std::size_t bytes, bool lasting, const char* who) {
  if (!lasting) {
    const std::scoped_lock lock(mutex_);
    const auto fits = [&](const allocation& spare) { return spare.bytes >= bytes && spare.bytes / 2 <= bytes; };
    if (const auto spare = std::ranges::find_if(captured.spare, fits); spare != captured.spare.end()) {
      allocation reused = *spare;
      captured.spare.erase(spare);
      return reused;
    }
  }
  allocation memory{pool_.allocate_now(bytes, who), bytes, device_, pool_.idle_stream(), {}, true, nullptr, nullptr};
  memory.owner = std::shared_ptr<void>(memory.data, [alone = memory](void* /*data*/) { release(alone); });
  memory.lasting = lasting;
  memory.origin = &captured;
  const std::scoped_lock lock(mutex_);
  captured.kept.push_back(memory.owner);
  return memory;
}

void lanes::give_back(const allocation& scratch_of_graph) {
  const std::scoped_lock lock(mutex_);
  scratch_of_graph.origin->spare.push_back(scratch_of_graph);
}

void* lanes::reuse(const lane& on, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(retired_, [&](const retired& each) {
    return each.memory.bytes == bytes && each.memory.stream != nullptr &&
           std::ranges::all_of(each.after, [&](const auto& point) { return point->stream_id == on.stream_id; });
  });
  if (found == retired_.end()) {
    return nullptr;
  }
  void* data = found->memory.data;
  retired_.erase(found);
  return data;
}

void* lanes::allocate(std::size_t bytes, cudaStream_t stream, const char* who) {
  sweep();
  try {
    return pool_.allocate(bytes, stream, who);
  } catch (const out_of_memory&) {
    if (!needs_sweep_) {
      throw;
    }
  }
  wait_for_all(who);
  sweep();
  pool_.trim();
  return pool_.allocate(bytes, stream, who);
}

/// The origin is not asked, because it is the likeliest to be busy and asking takes a microsecond.
lanes::markers lanes::unfinished(const lane* origin) {
  markers found;
  for (lane& each : lanes_) {
    const bool can_name_it = each.stream != cudaStreamPerThread || each.caller == std::this_thread::get_id();
    if (&each == origin && !each.captured && each.calls > 0 && can_name_it) {
      mark(each, nullptr);
    } else if (&each != origin && each.latest && each.latest->is_passed()) {
      each.latest = nullptr;
    }
    if (each.latest) {
      found.push_back(each.latest);
    }
  }
  return found;
}

void lanes::retire(const allocation& memory) {
  std::unique_lock lock(mutex_);
  markers after = unfinished(memory.origin);
  if (!after.empty() && memory.resource.object == nullptr) {
    retired_.push_back({std::move(after), memory, {}});
    needs_sweep_ = true;
    return;
  }
  lock.unlock();

  // A user's resource may be destroyed before any later sweep, so it gets its memory back now.
  for (const auto& point : after) {
    memory.resource.stream_ordered ? cudaStreamWaitEvent(pool_.freeing_stream(), point->event)
                                   : cudaEventSynchronize(point->event);
  }
  allocation ordered = memory;
  ordered.stream = after.empty() ? memory.stream : pool_.freeing_stream();
  free_now(ordered);
}

void lanes::free_now(const allocation& memory) const {
  // The default stream cannot be used while a stream that waits for it is being captured.
  cudaStream_t stream = memory.stream;
  if (cudaStreamCaptureStatus status{}; stream == nullptr && cudaStreamIsCapturing(stream, &status) != cudaSuccess) {
    cudaGetLastError();
    stream = pool_.idle_stream();
  }
  if (memory.resource.object != nullptr) {
    memory.resource.deallocate(memory.resource.object, memory.data, memory.bytes, stream);
  } else if (memory.data != nullptr) {
    cudaFreeAsync(memory.data, stream);
  }
}

void lanes::sweep() {
  if (!needs_sweep_) {
    return;
  }
  // What these hold is dropped after the lock is, because that may retire more memory.
  std::list<lane> ended;
  std::vector<retired> passed;
  {
    const std::scoped_lock lock(mutex_);
    for (auto each = lanes_.begin(); each != lanes_.end();) {
      if (const auto current = each++; current->graph_is_gone) {
        ended.splice(ended.end(), lanes_, current);
      }
    }
    while (!retired_.empty() && std::ranges::all_of(retired_.front().after, &marker::is_passed)) {
      passed.push_back(std::move(retired_.front()));
      retired_.pop_front();
    }
    needs_sweep_ = !retired_.empty() || std::ranges::any_of(lanes_, &lane::captured);
  }
  for (const lane& each : ended) {
    pool_.take_back(each.space);
  }
  for (const retired& each : passed) {
    free_now(each.memory);
  }
}

void lanes::wait_for_all(const char* who) {
  std::unique_lock lock(mutex_);
  const markers all = unfinished(nullptr);
  lock.unlock();
  for (const auto& point : all) {
    check(cudaEventSynchronize(point->event), who, "finish the asynchronous work");
  }
}

void lanes::throw_fault(unsigned long long stream_id) {
  const std::scoped_lock lock(mutex_);
  for (const lane& each : lanes_) {
    if (each.captured || each.stream_id == stream_id) {
      each.space->noted->throw_if_any();
    }
  }
}

} // namespace SLUICE_NAMESPACE::detail
