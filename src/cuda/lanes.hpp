// Follows the asynchronous work on one GPU, so that nothing is freed or reused while it needs it.
//
// A user may destroy a stream at any time, so a stream's handle is used only during a call on it. What outlasts the
// call is a marker: an event at its end.
#pragma once

#include "device_pool.hpp"

#include <atomic>
#include <deque>
#include <list>
#include <thread>

namespace SLUICE_NAMESPACE::detail {

class marker {
public:
  marker(int device, const lane* in, const char* who);
  marker(const marker&) = delete;
  marker& operator=(const marker&) = delete;
  ~marker();

  [[nodiscard]] bool is_passed() const { return cudaEventQuery(event) != cudaErrorNotReady; }

  int device;
  unsigned long long stream_id;
  bool captured; ///< Then its event is never recorded.
  cudaEvent_t event;

private:
  device_pool& pool_;
};

/// A stream with asynchronous work, or one stream's part in a capture.
class lane {
public:
  unsigned long long stream_id = 0;
  unsigned long long capture_id = 0;
  bool captured = false;
  cudaStream_t stream = nullptr; ///< Valid while there are calls.
  std::thread::id caller;        ///< Of the latest call. `cudaStreamPerThread` means this stream only there.
  int calls = 0;
  workspace* space = nullptr;
  std::shared_ptr<marker> latest; ///< Null once it is known to be passed.

  // Of a capture:
  std::vector<std::shared_ptr<void>> kept;
  std::vector<allocation> spare; ///< Scratch that later calls in the capture may use again.
  std::atomic<bool> graph_is_gone = false;
};

class lanes {
public:
  using holdings = std::vector<std::shared_ptr<void>>;

  static lanes& of(int device, const char* who);

  /// The lane for an asynchronous call, which must `leave` it. `graph` is the one being captured, or null.
  lane& enter(cudaStream_t stream, cudaGraph_t graph, unsigned long long capture_id, const char* who);

  /// Marks the end of the call, with `end` if there is one. `held` is dropped when that is passed.
  void leave(lane& entered, std::shared_ptr<marker> end, const holdings& held) noexcept;

  /// Scratch for a capture: real memory that lasts as long as the graph.
  allocation allocate_for_graph(lane& captured, std::size_t bytes, bool lasting, const char* who);
  void give_back(const allocation& scratch_of_graph);

  /// A dropped container's memory that `on` may use at once, because no other stream needs it. Null if there is none.
  void* reuse(const lane& on, std::size_t bytes);

  /// From the pool. If that is full, it waits for the work that retired memory waits for, and tries again.
  void* allocate(std::size_t bytes, cudaStream_t stream, const char* who);

  /// Frees a container's memory when the asynchronous work queued so far is done.
  void retire(const allocation& memory);

  /// Frees what no work or graph needs any more.
  void sweep();

  void wait_for_all(const char* who);

  /// Throws a fault noted on this stream, or by any graph.
  void throw_fault(unsigned long long stream_id);

private:
  using markers = std::vector<std::shared_ptr<marker>>;

  struct retired {
    markers after;
    allocation memory;
    holdings held;
  };

  lanes(int device, device_pool& pool) : device_(device), pool_(pool) {}

  // These need the lock.
  void mark(lane& in, std::shared_ptr<marker> end);
  markers unfinished(const lane* origin);

  void free_now(const allocation& memory) const;

  int device_;
  device_pool& pool_;
  std::mutex mutex_;
  std::list<lane> lanes_;
  std::deque<retired> retired_;
  std::atomic<bool> needs_sweep_ = false;
};

} // namespace SLUICE_NAMESPACE::detail
