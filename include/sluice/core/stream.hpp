// Streams and events.
#pragma once

#include <sluice/core/policy.hpp>

#if defined(SLUICE_LEAN) && __has_include(<bits/chrono.h>)
#include <bits/chrono.h> // Durations alone. The calendar and its streams are a tenth of a small program's compile time.
#else
#include <chrono>
#endif

namespace SLUICE_NAMESPACE {

/// A point in a stream, for ordering and for timing.
class event {
public:
  /// It marks nothing until it is recorded.
  event() = default;
  explicit event(detail::any_stream stream) { record(stream); }

  /// Marks the end of the work now queued on a stream, by default the default one.
  void record(detail::any_stream stream = detail::stream_handle{});

  void wait() const;
  [[nodiscard]] bool is_done() const;

  /// Waits for both, and gives the device's time from `start` to `stop`. Throws `error` if either was never recorded.
  friend std::chrono::duration<double, std::milli> operator-(const event& stop, const event& start);

private:
  friend class stream;
  std::shared_ptr<void> handle_;
  bool captured_ = false; ///< Then it only orders the streams of its capture.
};

/// A new stream on the current device. It does not wait for the default stream, nor that for it.
class stream {
public:
  stream();

  /// The `cudaStream_t`.
  [[nodiscard]] detail::stream_handle get() const { return handle_.get(); }

  /// Waits for the work queued so far. Throws `shape_error` if an asynchronous call has met bad input on the device.
  void wait() const;

  /// Makes the work queued from now on wait for an event. The host does not wait.
  void wait(const event& earlier) const;

private:
  struct destroy {
    void operator()(detail::stream_handle handle) const noexcept;
  };
  std::unique_ptr<CUstream_st, destroy> handle_;
};

/// `stream::wait` for any stream.
void wait(detail::any_stream stream);

} // namespace SLUICE_NAMESPACE
