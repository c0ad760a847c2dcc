// Points in a stream's work, and the ways to get one.
//
// A user may destroy a stream at any time, so its handle is used only during a call on it, or if it is an `sl::stream`,
// until that says it is going. What outlasts those is the stream's id, and a marker.
#pragma once

#include "device_pool.hpp"

#include <memory>

namespace SLUICE_NAMESPACE::detail {

using stream_id = unsigned long long;

// CUDA counts its ids from the bottom, and these are from the top.
inline constexpr stream_id default_stream = ~0ULL;
inline constexpr stream_id no_stream = ~1ULL;      ///< Of memory that only sluice's own work can touch.
inline constexpr stream_id unknown_stream = ~2ULL; ///< CUDA does not tell the id of a stream that is being captured.

inline bool is_default_stream(cudaStream_t stream) { return stream == nullptr || stream == cudaStreamLegacy; }

/// Of a stream that is not being captured.
stream_id id_of(cudaStream_t stream, const char* who);

/// The default stream fails to say while a stream that waits for it is being captured, and cannot be used then either.
bool is_busy_capturing(cudaStream_t stream);

class marker {
public:
  marker(int device, stream_id in, bool is_captured);
  marker(const marker&) = delete;
  marker& operator=(const marker&) = delete;
  ~marker();

  /// On a GPU that has failed, no work is left either.
  [[nodiscard]] bool is_passed() const;

  int device;
  stream_id stream;
  bool captured; ///< Then its event is never recorded.
  cudaEvent_t event;

private:
  device_pool& pool_;
};

using markers = std::vector<std::shared_ptr<marker>>;

/// The end of the work now queued on a stream of the current device, or null if it is being captured. If CUDA refuses
/// the event, as it does for a stream of another context, this waits for the stream instead.
std::shared_ptr<marker> mark_end(int device, cudaStream_t stream, stream_id id);

/// The end of the work now queued on all streams, those that were destroyed too. It holds nothing up, but CUDA ends
/// every open capture at it. So it is the last resort, and gives null while an `sl::capture` is open.
std::shared_ptr<marker> mark_all_streams(int device);

/// Keeps `mark_all_streams` away while it lives.
struct capture_guard {
  capture_guard();
  capture_guard(const capture_guard&) = delete;
  capture_guard& operator=(const capture_guard&) = delete;
  ~capture_guard();
};

/// An `sl::stream`, whose end can be marked at any time.
class own_stream {
public:
  static void add(cudaStream_t made);

  /// Call it before the stream is destroyed.
  static void remove(cudaStream_t going) noexcept;

  /// Null for any other stream.
  static std::shared_ptr<own_stream> find(cudaStream_t stream);

  own_stream(cudaStream_t stream, int device, stream_id id) : handle_(stream), device_(device), id_(id) {}

  [[nodiscard]] stream_id id() const { return id_; }

  /// Null if it is being captured, or was when it was destroyed.
  std::shared_ptr<marker> mark_end();

private:
  std::mutex mutex_;
  cudaStream_t handle_; ///< Null once it is destroyed.
  int device_;
  stream_id id_;
  std::shared_ptr<marker> last_;
};

} // namespace SLUICE_NAMESPACE::detail
