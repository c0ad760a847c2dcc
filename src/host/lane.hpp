// What the host build keeps for a stream. Its work is done as soon as it is asked for, unless it is being captured.
#pragma once

#include <sluice/core/call.hpp>

#include <vector>

namespace SLUICE_NAMESPACE::detail {

struct host_workspace : workspace {
  host_workspace() : workspace{zeroed_storage, partial_storage, result_storage, &noted_storage} {}

  alignas(256) std::byte zeroed_storage[zeroed_bytes]{};
  alignas(256) std::byte partial_storage[partial_bytes]; // Unset, as on the device.
  alignas(256) std::byte result_storage[result_bytes];
  fault noted_storage{};
};

/// A capture, and then a graph.
class lane {
public:
  /// The one that is capturing this stream, or null.
  static lane* capturing(stream_handle stream);

  std::vector<std::function<void()>> work;
  std::vector<std::shared_ptr<void>> kept;
  host_workspace space;
};

/// It knows the stream alone, because the call has already ended.
class marker {
public:
  explicit marker(stream_handle on_stream) : stream(on_stream) {}
  stream_handle stream;
};

/// Moves a fault that an asynchronous call has noted, if there is one, to where waiting for its stream will find it.
void defer_fault(stream_handle stream, fault& noted);

} // namespace SLUICE_NAMESPACE::detail
