// The part of the runtime that both builds share.
#include <sluice/core/call.hpp>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace SLUICE_NAMESPACE::detail {

void trace(const call& running, index_t size, const char* fallback_reason) {
  static const bool enabled = [] {
    const char* setting = std::getenv("SLUICE_TRACE"); // NOLINT(concurrency-mt-unsafe): sluice never sets one
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
  }();
  if (!enabled) {
    return;
  }
  if (fallback_reason == nullptr) {
    std::fprintf(stderr, "sluice: %s n=%" PRId64 " kernel\n", running.name(), size);
  } else {
    std::fprintf(stderr, "sluice: %s n=%" PRId64 " thrust (%s)\n", running.name(), size, fallback_reason);
  }
}

std::size_t byte_count(const char* who, std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > static_cast<std::size_t>(INT64_MAX)) {
    throw out_of_memory(message(who, count, " times ", size, " bytes is more than can be addressed"), SIZE_MAX);
  }
  return bytes;
}

} // namespace SLUICE_NAMESPACE::detail
