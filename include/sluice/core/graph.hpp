// Asynchronous calls, recorded once and replayed.
#pragma once

#include <sluice/core/policy.hpp>

#include <functional>

namespace SLUICE_NAMESPACE {

/// It owns the scratch and the temporaries of its calls, so its launches run one after another.
class graph {
public:
  /// Queues the recorded work, which reads whatever its memory then holds, and returns at once.
  void launch(detail::any_stream stream) const;

private:
  friend graph capture(detail::any_stream stream, const std::function<void()>& calls);
  std::shared_ptr<void> handle_;
};

/// Calls `calls` once, and records what it queues on `stream` without running it. A call that would wait for that
/// stream throws `error`, and the capture goes on if that is caught. The default stream cannot be captured.
[[nodiscard]] graph capture(detail::any_stream stream, const std::function<void()>& calls);

} // namespace SLUICE_NAMESPACE
