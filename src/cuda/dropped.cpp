#include "dropped.hpp"

#include "../trace.hpp"
#include "check.hpp"

#include <algorithm>
#include <utility>

namespace SLUICE_NAMESPACE::detail {
namespace {

/// Beyond so many blocks, or an eighth of the GPU's memory, the streams that made them are taken to be gone for good.
constexpr std::size_t most_out_of_reach = 4096;

/// Whether work that is queued now on a stream comes after all of these.
bool comes_after(stream_id id, const markers& points) {
  return std::ranges::all_of(points, [&](const auto& point) { return point->stream == id || point->is_passed(); });
}

} // namespace

const call*& call_with_resource() {
  thread_local const call* running = nullptr;
  return running;
}

void dropped_memory::add(const allocation& memory, markers after) {
  const stream_id home = memory.home.id;
  if (memory.resource.object != nullptr) {
    return_to_resource(memory, std::move(after));
  } else if (after.empty() && (home == no_stream || (home == default_stream && !is_busy_capturing(nullptr)))) {
    succeeded(cudaFreeAsync(memory.data, home == no_stream ? pool_.idle_stream() : nullptr));
  } else {
    const std::scoped_lock lock(mutex_);
    if (home == no_stream) {
      marked_.push_back({std::move(after), memory, {}});
      any_marked_ = true;
    } else {
      unmarked_.push_back({std::move(after), memory, {}});
      any_unmarked_ = true;
    }
  }
}

// The resource may be destroyed before any later call, so it gets its memory back now.
void dropped_memory::return_to_resource(const allocation& memory, markers after) const {
  const auto& [home, own] = memory.home;
  const resource_ref& resource = memory.resource;
  const call* running = call_with_resource();
  const bool in_call = running != nullptr && !running->is_captured() && id_of(running->stream(), "release") == home;
  cudaStream_t stream = in_call ? running->stream() : nullptr;
  const bool has_handle = in_call || (home == default_stream && !is_busy_capturing(nullptr));

  if (!has_handle || !resource.stream_ordered || !comes_after(home, after)) {
    if (has_handle) {
      after.push_back(mark_end(device_, stream, home));
    } else if (own || home != default_stream) {
      after.push_back(own ? own->mark_end() : mark_all_streams(device_));
    }
    std::erase(after, nullptr);
    stream = pool_.freeing_stream();
    if (!resource.stream_ordered && !after.empty()) {
      trace_wait("release");
    }
    for (const auto& point : after) {
      succeeded(resource.stream_ordered ? cudaStreamWaitEvent(stream, point->event)
                                        : cudaEventSynchronize(point->event));
    }
  }
  resource.deallocate(resource.object, memory.data, memory.bytes, stream);
}

void dropped_memory::hold(holdings held, std::shared_ptr<marker> until) {
  const std::scoped_lock lock(mutex_);
  marked_.push_back({{std::move(until)}, {}, std::move(held)});
  any_marked_ = true;
}

void* dropped_memory::reuse(stream_id id, std::size_t bytes) {
  if (!any_unmarked_ && !any_marked_) {
    return nullptr;
  }
  const std::scoped_lock lock(mutex_);
  const auto take_from = [&](auto& blocks, bool needs_home) -> void* {
    const auto found = std::ranges::find_if(blocks, [&](const block& each) {
      return each.memory.bytes == bytes && (each.memory.home.id == id || !needs_home) &&
             std::ranges::all_of(each.after, [&](const auto& point) { return point->stream == id; });
    });
    if (found == blocks.end()) {
      return nullptr;
    }
    void* data = found->memory.data;
    blocks.erase(found);
    return data;
  };
  void* data = take_from(unmarked_, true);
  any_unmarked_ = !unmarked_.empty();
  return data != nullptr ? data : take_from(marked_, false);
}

void dropped_memory::visit(cudaStream_t stream, stream_id id) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(unmarked_, [&](const block& each) {
    return each.memory.home.id == id && comes_after(id, each.after) &&
           succeeded(cudaFreeAsync(each.memory.data, stream));
  });
  any_unmarked_ = !unmarked_.empty();
  if (std::ranges::any_of(unmarked_, [&](const block& each) { return each.memory.home.id == id; })) {
    set_marker(id, mark_end(device_, stream, id));
  }
}

void dropped_memory::set_marker(stream_id home, const std::shared_ptr<marker>& end) {
  if (!end) {
    return;
  }
  const auto is_covered = [&](const block& each) {
    return each.memory.home.id == home || end->stream == unknown_stream;
  };
  for (block& each : unmarked_) {
    if (is_covered(each)) {
      each.after.push_back(end);
      marked_.push_back({std::move(each.after), each.memory, {}});
      any_marked_ = true;
    }
  }
  std::erase_if(unmarked_, is_covered);
  any_unmarked_ = !unmarked_.empty();
}

void dropped_memory::mark_homes(bool all) {
  if (!any_unmarked_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  std::size_t out_of_reach = 0;
  std::size_t their_bytes = 0;
  for (std::size_t next = 0; next < unmarked_.size();) {
    const stream_name home = unmarked_[next].memory.home;
    std::shared_ptr<marker> end;
    if (home.own || home.id == default_stream) {
      end = home.own ? home.own->mark_end() : mark_end(device_, nullptr, default_stream);
    }
    if (end) {
      set_marker(home.id, end);
      next = out_of_reach = their_bytes = 0; // Blocks have moved up.
    } else {
      ++out_of_reach;
      their_bytes += unmarked_[next++].memory.bytes;
    }
  }
  if (out_of_reach > (all ? 0 : most_out_of_reach) || their_bytes > pool_.total_bytes() / 8) {
    set_marker(unknown_stream, mark_all_streams(device_));
  }
}

void dropped_memory::sweep() {
  if (!any_marked_) {
    return;
  }
  std::vector<block> passed; // What these hold is dropped after the lock is, because that may drop more memory.
  {
    const std::scoped_lock lock(mutex_);
    while (!marked_.empty() && std::ranges::all_of(marked_.front().after, &marker::is_passed)) {
      passed.push_back(std::move(marked_.front()));
      marked_.pop_front();
    }
    any_marked_ = !marked_.empty();
  }
  for (const block& each : passed) {
    if (each.memory.data != nullptr) {
      succeeded(cudaFreeAsync(each.memory.data, pool_.idle_stream()));
    }
  }
}

void dropped_memory::drain(const char* who) {
  markers all;
  {
    const std::scoped_lock lock(mutex_);
    for (const block& each : marked_) {
      all.insert(all.end(), each.after.begin(), each.after.end());
    }
  }
  if (!all.empty()) {
    trace_wait(who);
  }
  for (const auto& point : all) {
    check(cudaEventSynchronize(point->event), who, "finish the work that holds memory");
  }
  sweep();
}

} // namespace SLUICE_NAMESPACE::detail
