// The `device_value`s that have given out a view, and the last call that may have written each through it.
#include <sluice/detail/region.hpp>

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace SLUICE_NAMESPACE::detail {
namespace {

struct watched_values {
  std::mutex mutex;
  std::unordered_map<const void*, std::shared_ptr<marker>> writers;
};

watched_values& watched() {
  static auto* const all = new watched_values; // Never destroyed: a global value may outlive every static object.
  return *all;
}

constinit std::atomic<bool> any_is_watched = false; ///< So that other programs need no lock.

} // namespace

void watch_value(const void* value) {
  if (value != nullptr) {
    const std::scoped_lock lock(watched().mutex);
    watched().writers.try_emplace(value);
    any_is_watched = true;
  }
}

void forget_value(const void* value) noexcept { // NOLINT(*-exception-escape): if any is watched, the table exists
  if (any_is_watched && value != nullptr) {
    const std::scoped_lock lock(watched().mutex);
    watched().writers.erase(value);
    any_is_watched = !watched().writers.empty();
  }
}

std::shared_ptr<marker> last_writer_of(const void* value) {
  if (!any_is_watched) {
    return nullptr;
  }
  const std::scoped_lock lock(watched().mutex);
  const auto found = watched().writers.find(value);
  return found == watched().writers.end() ? nullptr : found->second;
}

void note_writes(const call& running, const regions& given) {
  if (running.waits() || !any_is_watched) {
    return;
  }
  const std::scoped_lock lock(watched().mutex);
  for (const region& each : given.all) {
    if (const auto found = watched().writers.find(each.start); found != watched().writers.end() && !each.is_const) {
      found->second = running.end(found->second);
    }
  }
}

} // namespace SLUICE_NAMESPACE::detail
