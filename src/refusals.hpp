// What both runtimes refuse, in the same words.
#pragma once

#include <sluice/core/error.hpp>

namespace SLUICE_NAMESPACE::detail {

inline error waits_under_capture(const char* who) {
  return error{message(
      who,
      "this would wait for a stream that is being captured; use sl::async(stream), or call it outside the capture")};
}

inline error waits_under_async(const char* who) {
  return error{message(
      who, "the host would have to wait for this; use sl::on(stream), or copy to adjacent elements of the same type")};
}

inline error cannot_capture() {
  return error{
      message("capture", "this is the default stream, or one that is being captured already; use a new sl::stream")};
}

inline error launches_under_capture() {
  return error{message("graph", "a launch cannot be captured; make its calls again within the capture")};
}

inline error never_recorded() { return error{message("event", "it was never recorded, so it has no time")}; }
inline error empty_graph() { return error{message("graph", "nothing was captured into it")}; }

} // namespace SLUICE_NAMESPACE::detail
