// The part of the runtime that both builds share.
#include "trace.hpp"

#include <sluice/core/call.hpp>
#include <sluice/detail/checked.hpp>
#include <sluice/detail/region.hpp>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace SLUICE_NAMESPACE::detail {

namespace {

bool is_set(const char* variable) {
  const char* setting = std::getenv(variable); // NOLINT(concurrency-mt-unsafe): sluice never sets one
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

const char* name_of_items(index_use use) {
  switch (use) {
  case index_use::row:
    return " rows of a matrix";
  case index_use::column:
    return " columns of a matrix";
  case index_use::gather:
    return " elements that are gathered from or scattered to";
  default:
    return " elements of a span";
  }
}

std::string describe(const char* who, const bad_index& bad) {
  if (bad.use == index_use::offset) { // It was checked as an index from the window's edge.
    const index_t radius = bad.length / 2;
    return message(who, "offset ", bad.index - radius, " is beyond a window's radius of ", radius);
  }
  return message(who, "index ", bad.index, " is outside the ", bad.length, name_of_items(bad.use));
}

} // namespace

index_error::index_error(const char* who, const bad_index& what_was_wrong)
    : shape_error(describe(who, what_was_wrong)), cause(what_was_wrong) {}

bool zeroes_padding() {
  static const bool enabled = is_set("SLUICE_ZERO_PADDING");
  return enabled;
}

bool is_traced() {
  static const bool enabled = is_set("SLUICE_TRACE");
  return enabled;
}

void trace(const call& running, index_t size, const char* fallback_reason) {
  if (!is_traced()) {
    return;
  }
  if (fallback_reason == nullptr) {
    std::fprintf(stderr, "sluice: %s n=%" PRId64 " kernel\n", running.name(), size);
  } else {
    std::fprintf(stderr, "sluice: %s n=%" PRId64 " thrust (%s)\n", running.name(), size, fallback_reason);
  }
}

void trace_choice(const call& running, const char* kernel, const char* reason) {
  if (is_traced()) {
    std::fprintf(stderr, "sluice: %s takes %s (%s)\n", running.name(), kernel, reason);
  }
}

void trace_bytes(const char* who, const char* what, std::size_t bytes, const char* from, const char* to) {
  if (!is_traced() || bytes == 0) {
    return;
  }
  if (from == nullptr || to == nullptr) {
    std::fprintf(stderr, "sluice: %s %s %zu bytes\n", who, what, bytes);
  } else {
    std::fprintf(stderr, "sluice: %s %s %zu bytes (%s to %s)\n", who, what, bytes, from, to);
  }
}

void trace_wait(const char* who) {
  if (is_traced()) {
    std::fprintf(stderr, "sluice: %s wait\n", who);
  }
}

allocation call::allocate(std::size_t bytes) const {
  trace_bytes(name_, "scratch", bytes);
  return obtain(bytes);
}

void fault::throw_if_any() {
  if (who == nullptr) {
    return;
  }
  std::string text = what;
  for (const index_t number : {value, limit}) {
    text.replace(text.find("{}"), 2, std::to_string(number));
  }
  throw shape_error(message(std::exchange(who, nullptr), text));
}

void refuse_host_memory(const call& running, const regions& given) {
  for (const region& each : given.all) {
    if (each.rows > 0 && each.row_bytes > 0 && !each.is_guessed) {
      running.require_device_memory(each.start);
    }
  }
}

void* allocate_from(const resource_ref& resource, std::size_t bytes, stream_handle stream, const char* who) {
  std::string cause = "it gave a null pointer";
  try {
    if (void* data = resource.allocate(resource.object, bytes, stream)) {
      return data;
    }
  } catch (const std::exception& failure) {
    cause = failure.what();
  } catch (...) {
    cause = "it threw";
  }
  throw out_of_memory(message(who, "the memory resource cannot allocate ", bytes, " bytes: ", cause), bytes);
}

std::size_t byte_count(const char* who, std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > static_cast<std::size_t>(INT64_MAX)) {
    throw out_of_memory(message(who, count, " times ", size, " bytes is more than can be addressed"), SIZE_MAX);
  }
  return bytes;
}

} // namespace SLUICE_NAMESPACE::detail
