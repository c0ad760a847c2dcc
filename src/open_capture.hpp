// What both runtimes know of the `sl::capture` that this thread is in.
#pragma once

#include <sluice/core/call.hpp>

#include <utility>
#include <vector>

namespace SLUICE_NAMESPACE::detail {

/// While it lives, the memory of each container that the thread drops goes to `dropped`, as the graph may use it.
class open_capture {
public:
  using holdings = std::vector<std::shared_ptr<void>>;

  explicit open_capture(holdings& dropped) : outer_(std::exchange(current(), &dropped)) {}
  open_capture(const open_capture&) = delete;
  open_capture& operator=(const open_capture&) = delete;
  ~open_capture() { current() = outer_; }

  static bool exists() { return current() != nullptr; }

  /// Whether a capture has taken over the freeing of `memory`.
  static bool takes(const allocation& memory) noexcept {
    if (!exists() || !memory.lasting) {
      return false;
    }
    holdings* const dropped = std::exchange(current(), nullptr); // A shared_ptr that cannot be made frees at once.
    try {
      const std::shared_ptr<void> held(memory.data, [memory](void* /*data*/) { release(memory); });
      dropped->push_back(held);
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): a destructor can do no more
    }
    current() = dropped;
    return true;
  }

private:
  static holdings*& current() {
    thread_local holdings* dropped = nullptr;
    return dropped;
  }

  holdings* outer_;
};

} // namespace SLUICE_NAMESPACE::detail
