#include "lanes.hpp"

#include "../trace.hpp"
#include "check.hpp"

#include <algorithm>
#include <array>
#include <utility>

#if CUDART_VERSION < 13000 // The forms that tell of edges had other names.
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#define cudaGraphNodeGetDependencies cudaGraphNodeGetDependencies_v2
#endif

namespace SLUICE_NAMESPACE::detail {
namespace {

/// Beyond these, a new stream takes over the lane of one that is idle.
constexpr std::size_t usual_lanes = 64;

bool is_idle(const lane& each) {
  return !each.captured && each.calls == 0 && (!each.latest || each.latest->is_passed()) &&
         each.space->noted->who == nullptr;
}

/// Where a stream's capture has got to.
struct capture_point {
  unsigned long long capture = 0;
  cudaGraph_t graph = nullptr;
  std::vector<cudaGraphNode_t> ends; ///< What its next node will depend on.

  capture_point(cudaStream_t stream, const char* who) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    const cudaGraphNode_t* nodes = nullptr;
    const cudaGraphEdgeData* edges = nullptr;
    std::size_t count = 0;
    check(cudaStreamGetCaptureInfo(stream, &status, &capture, &graph, &nodes, &edges, &count), who,
          "follow the capture");
    ends.assign(nodes, nodes + count);
  }
};

/// Some nodes, and the nearest of those that they come after. To miss one costs only a lane.
std::vector<cudaGraphNode_t> nearest_ancestors(std::vector<cudaGraphNode_t> found, const char* who) {
  constexpr std::size_t most = 64;
  for (std::size_t next = 0; next < found.size() && found.size() < most; ++next) {
    std::array<cudaGraphNode_t, 16> parents{};
    std::array<cudaGraphEdgeData, 16> edges{};
    std::size_t count = parents.size();
    check(cudaGraphNodeGetDependencies(found[next], parents.data(), edges.data(), &count), who, "follow the capture");
    for (std::size_t i = 0; i < std::min(count, parents.size()); ++i) {
      if (edges.at(i).type == cudaGraphDependencyTypeDefault) { // With any other, the two may overlap.
        found.push_back(parents.at(i));
      }
    }
  }
  return found;
}

} // namespace

lanes& lanes::of(int device, const char* who) {
  return kept_for<lanes>(device, [&] { return new lanes(device, device_pool::of(device, who)); });
}

lane& lanes::add_lane(stream_id id, const char* who) {
  workspace* space = pool_.lend_workspace(who);
  lane& added = lanes_.emplace_back();
  added.id = id;
  added.space = space;
  return added;
}

lane& lanes::lane_of_stream(stream_id id, const char* who) {
  auto found = std::ranges::find_if(lanes_, [&](const lane& each) { return each.id == id && !each.captured; });
  if (found == lanes_.end() && lanes_.size() >= usual_lanes) {
    if (found = std::ranges::find_if(lanes_, is_idle); found != lanes_.end()) {
      found->id = id;
      found->latest = nullptr;
    }
  }
  return found != lanes_.end() ? *found : add_lane(id, who);
}

// A stream that is being captured has no id to ask for, and its handle may have been another branch's. What matters is
// that the new call comes after the lane's last one, and the graph itself shows that.
lane& lanes::lane_of_capture(cudaStream_t stream, const char* who) {
  const capture_point now(stream, who);
  const std::vector<cudaGraphNode_t> earlier = nearest_ancestors(now.ends, who);
  const auto found = std::ranges::find_if(lanes_, [&](const lane& each) {
    return each.captured && each.id == now.capture && each.calls == 0 &&
           std::ranges::all_of(each.ends, [&](cudaGraphNode_t node) { return std::ranges::count(earlier, node) > 0; });
  });
  if (found != lanes_.end()) {
    return *found;
  }
  lane& added = add_lane(now.capture, who);
  added.captured = true;
  has_graphs_ = true;
  // CUDA calls this when the graph and all made from it are gone. It may not call CUDA, so a sweep does the rest.
  const auto note_gone = [](void* gone) { static_cast<lane*>(gone)->graph_is_gone = true; };
  cudaUserObject_t object = nullptr;
  check(cudaUserObjectCreate(&object, &added, note_gone, 1, cudaUserObjectNoDestructorSync), who, "join the capture");
  check(cudaGraphRetainUserObject(now.graph, object, 1, cudaGraphUserObjectMove), who, "join the capture");
  return added;
}

lane& lanes::enter(cudaStream_t stream, bool captured, const char* who) {
  const stream_id id = captured ? unknown_stream : id_of(stream, who);
  const std::scoped_lock lock(mutex_);
  lane& found = captured ? lane_of_capture(stream, who) : lane_of_stream(id, who);
  ++found.calls;
  return found;
}

void lanes::leave(lane& entered, cudaStream_t stream, std::shared_ptr<marker> end, const holdings& held) noexcept {
  std::unique_lock lock(mutex_);
  --entered.calls;
  try {
    if (entered.captured) {
      entered.kept.insert(entered.kept.end(), held.begin(), held.end());
      entered.ends = {nullptr}; // Nothing comes after that, should the next line throw.
      entered.ends = capture_point(stream, "async").ends;
      return;
    }
    if (!end) { // The last marker can move on if nothing else refers to it.
      end = entered.latest.use_count() == 1 ? entered.latest : std::make_shared<marker>(device_, entered.id, false);
    }
    dropped_.visit([&]() -> const auto& {
      check(cudaEventRecord(end->event, stream), "async", "mark the end of the call");
      return entered.latest = std::move(end);
    });
    if (!held.empty()) {
      dropped_.hold(held, entered.latest);
      lock.unlock();
      sweep(); // Or these would pile up in a program that never allocates and waits only through CUDA.
    }
  } catch (...) { // With no marker, as on a stream of another context, waiting is the only safe thing left.
    if (lock.owns_lock()) {
      lock.unlock();
    }
    if (!is_busy_capturing(stream)) {
      succeeded(cudaStreamSynchronize(stream));
    }
  }
}

void lanes::leave(int device, cudaStream_t stream) noexcept {
  try {
    if (dropped_memory& dropped = of(device, "release").dropped_; dropped.awaits_a_home()) {
      dropped.visit(stream, id_of(stream, "release"));
    }
  } catch (...) { // NOLINT(bugprone-empty-catch): the memory waits for a later call
  }
}

allocation lanes::allocate_for_graph(lane& captured, std::size_t bytes, const stream_name* home, const char* who) {
  if (home == nullptr) {
    const std::scoped_lock lock(mutex_);
    const auto fits = [&](const allocation& spare) { return spare.bytes >= bytes && spare.bytes / 2 <= bytes; };
    if (const auto spare = std::ranges::find_if(captured.spare, fits); spare != captured.spare.end()) {
      allocation reused = *spare;
      captured.spare.erase(spare);
      return reused;
    }
  }
  allocation memory;
  memory.data = pool_.allocate_now(bytes, who);
  memory.bytes = bytes;
  memory.device = device_;
  memory.lasting = true;
  memory.home = home != nullptr ? *home : stream_name{no_stream, nullptr};
  memory.owner = std::shared_ptr<void>(memory.data, [alone = memory](void* /*data*/) { release(alone); });
  memory.lasting = home != nullptr;
  memory.origin = &captured;
  const std::scoped_lock lock(mutex_);
  captured.kept.push_back(memory.owner);
  return memory;
}

void lanes::give_back(const allocation& scratch_of_graph) {
  const std::scoped_lock lock(mutex_);
  scratch_of_graph.origin->spare.push_back(scratch_of_graph);
}

void* lanes::allocate(std::size_t bytes, cudaStream_t stream, stream_id id, const char* who) {
  if (void* data = dropped_.reuse(id, bytes)) {
    return data;
  }
  if (dropped_.awaits_a_home()) {
    dropped_.visit(stream, id);
    dropped_.mark_homes(false);
  }
  sweep();
  try {
    return pool_.allocate(bytes, stream, who);
  } catch (const out_of_memory&) {
    if (bytes > pool_.total_bytes()) {
      throw;
    }
  }
  free_all(who);
  return pool_.allocate(bytes, stream, who);
}

/// A container's home is left out, because it is marked later anyway, and asking takes a microsecond.
markers lanes::unfinished(stream_id unasked) {
  markers found;
  for (lane& each : lanes_) {
    if (each.id != unasked && each.latest && each.latest->is_passed()) {
      each.latest = nullptr;
    }
    if (each.latest && each.id != unasked) {
      found.push_back(each.latest);
    }
  }
  return found;
}

void lanes::retire(const allocation& memory) {
  std::unique_lock lock(mutex_);
  markers after = unfinished(memory.home.id);
  lock.unlock();
  dropped_.add(memory, std::move(after));
}

void lanes::sweep() {
  if (has_graphs_) {
    std::list<lane> ended; // What these hold is dropped after the lock is, because that retires more memory.
    const std::scoped_lock lock(mutex_);
    for (auto each = lanes_.begin(); each != lanes_.end();) {
      if (const auto current = each++; current->graph_is_gone) {
        of_ended_graph_ = current->space->noted->who != nullptr ? *current->space->noted : of_ended_graph_;
        pool_.take_back(current->space);
        ended.splice(ended.end(), lanes_, current);
      }
    }
    has_graphs_ = std::ranges::any_of(lanes_, &lane::captured);
  }
  dropped_.sweep();
}

void lanes::free_all(const char* who) {
  for (int round = 0; round < 2; ++round) { // What a graph or a call kept is dropped by the first.
    wait_for_all(who);
    sweep();
    dropped_.mark_homes(true);
    dropped_.drain(who);
  }
  if (!is_busy_capturing(nullptr)) { // What was made on the default stream is freed in its order.
    trace_wait(who);
    check(cudaStreamSynchronize(nullptr), who, "finish the work that holds memory");
  }
  pool_.trim();
}

void lanes::wait_for_all(const char* who) {
  std::unique_lock lock(mutex_);
  const markers all = unfinished(no_stream);
  lock.unlock();
  if (!all.empty()) {
    trace_wait(who);
  }
  for (const auto& point : all) {
    check(cudaEventSynchronize(point->event), who, "finish the asynchronous work");
  }
}

void lanes::throw_fault(stream_id id) {
  const std::scoped_lock lock(mutex_);
  of_ended_graph_.throw_if_any();
  for (const lane& each : lanes_) {
    if (each.captured || each.id == id) {
      each.space->noted->throw_if_any();
    }
  }
}

} // namespace SLUICE_NAMESPACE::detail
