// Follows the asynchronous work on one GPU, so that nothing is freed or reused while it needs it.
#pragma once

#include "dropped.hpp"

#include <list>

namespace SLUICE_NAMESPACE::detail {

/// A stream with asynchronous work, or calls of a capture that run one after another.
class lane {
public:
  stream_id id = 0; ///< Of the stream, or of the capture.
  bool captured = false;
  int calls = 0;
  workspace* space = nullptr;
  std::shared_ptr<marker> latest; ///< Null once it is known to be passed.

  // Of a capture:
  std::vector<cudaGraphNode_t> ends; ///< The nodes with which its last call ended.
  std::vector<std::shared_ptr<void>> kept;
  std::vector<allocation> spare; ///< Scratch that later calls in the lane may use again.
  std::atomic<bool> graph_is_gone = false;
};

class lanes {
public:
  using holdings = dropped_memory::holdings;

  static lanes& of(int device, const char* who);

  /// The lane for an asynchronous call, which must `leave` it.
  lane& enter(cudaStream_t stream, bool captured, const char* who);

  /// Marks the end of the call, with `end` if there is one. `held` is dropped when that is passed.
  void leave(lane& entered, cudaStream_t stream, std::shared_ptr<marker> end, const holdings& held) noexcept;

  /// The end of a call that waits.
  static void leave(int device, cudaStream_t stream) noexcept;

  /// Scratch for a capture, or with a `home`, a container's memory: real memory that lasts as long as the graph.
  allocation allocate_for_graph(lane& captured, std::size_t bytes, const stream_name* home, const char* who);
  void give_back(const allocation& scratch_of_graph);

  /// A dropped container's memory, or else the pool's. If that is full, it waits for what holds memory, and tries
  /// again.
  void* allocate(std::size_t bytes, cudaStream_t stream, stream_id id, const char* who);

  /// Frees a container's memory when the work that may use it is done.
  void retire(const allocation& memory);

  /// Frees what no work or graph needs any more.
  void sweep();

  /// Waits for all work that holds dropped memory, and gives what is unused back to the driver.
  void free_all(const char* who);

  void wait_for_all(const char* who);

  /// Throws a fault noted on this stream, or by any graph.
  void throw_fault(stream_id id);

private:
  lanes(int device, device_pool& pool) : device_(device), pool_(pool), dropped_(device, pool) {}

  // These need the lock.
  lane& add_lane(stream_id id, const char* who);
  lane& lane_of_stream(stream_id id, const char* who);
  lane& lane_of_capture(cudaStream_t stream, const char* who);
  markers unfinished(stream_id unasked);

  int device_;
  device_pool& pool_;
  dropped_memory dropped_;
  std::mutex mutex_;
  std::list<lane> lanes_;
  std::atomic<bool> has_graphs_ = false;
  fault of_ended_graph_{}; ///< Noted by a graph that was gone before anything waited.
};

} // namespace SLUICE_NAMESPACE::detail
