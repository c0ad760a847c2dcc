// The memory of dropped containers, until no work can touch it. docs/streams.md states the rule.
//
// A block waits for two things: sluice's asynchronous calls before the drop, and all that was queued before it on its
// home, the stream that made it. The first are markers already. The home may have been destroyed, so it is marked
// only when that is known to be safe. Until then the block can serve the home's own calls, which come after that work.
#pragma once

#include "markers.hpp"

#include <atomic>
#include <deque>

namespace SLUICE_NAMESPACE::detail {

class dropped_memory {
public:
  using holdings = std::vector<std::shared_ptr<void>>;

  dropped_memory(int device, device_pool& pool) : device_(device), pool_(pool) {}

  /// Takes a container's memory, which the work before `after` may use too.
  void add(const allocation& memory, markers after);

  /// Keeps some things until a marker is passed.
  void hold(holdings held, std::shared_ptr<marker> until);

  /// A block that a call on the stream `id` may use at once. Null if there is none.
  void* reuse(stream_id id, std::size_t bytes);

  /// Whether a call should tell of its stream, by one of the next two.
  [[nodiscard]] bool awaits_a_home() const { return any_unmarked_; }

  /// During a call on a stream: frees in its order what is at home there, or marks it.
  void visit(cudaStream_t stream, stream_id id);

  /// The same where a marker is wanted anyway. `mark()` records it, and gives it.
  template <class Mark> void visit(Mark mark) {
    if (!any_unmarked_) {
      mark();
      return;
    }
    const std::scoped_lock lock(mutex_); // What is dropped from now on must not take it.
    const std::shared_ptr<marker>& end = mark();
    set_marker(end->stream, end);
  }

  /// Marks the homes that can be marked. For streams of the user's own it resorts to `mark_all_streams`, if they hold
  /// much or if `all` asks for that.
  void mark_homes(bool all);

  /// Frees what no work needs any more.
  void sweep();

  /// Waits for the work that the marked blocks wait for, and frees them.
  void drain(const char* who);

private:
  struct block {
    markers after;
    allocation memory;
    holdings held;
  };

  /// Needs the lock.
  void set_marker(stream_id home, const std::shared_ptr<marker>& end);

  void return_to_resource(const allocation& memory, markers after) const;

  int device_;
  device_pool& pool_;
  std::mutex mutex_;
  std::vector<block> unmarked_;
  std::deque<block> marked_;
  std::atomic<bool> any_unmarked_ = false;
  std::atomic<bool> any_marked_ = false;
};

/// The call that this thread is in, if that takes memory from a user's resource. Its stream's handle is good.
const call*& call_with_resource();

} // namespace SLUICE_NAMESPACE::detail
