// The calls of the host build: ordinary memory, and work that is done as soon as it is asked for.
#include "../open_capture.hpp"
#include "../refusals.hpp"
#include "../trace.hpp"
#include "lane.hpp"

#include <omp.h>

#include <cstring>
#include <new>

namespace SLUICE_NAMESPACE {
namespace detail {
namespace {

constexpr std::align_val_t alignment{resource_ref::alignment}; // As on the device.

} // namespace

void release(const allocation& memory) noexcept {
  if (memory.data == nullptr || memory.owner != nullptr || open_capture::takes(memory)) {
    return;
  }
  if (memory.resource.object == nullptr) {
    ::operator delete(memory.data, alignment);
    return;
  }
  try {
    memory.resource.deallocate(memory.resource.object, memory.data, memory.bytes, memory.stream);
  } catch (...) { // NOLINT(bugprone-empty-catch): a destructor can only leave the memory unfreed
  }
}

call::call(const char* name, const call_options& options)
    : name_(name), options_(options), lane_(lane::capturing(options.stream)) {
  captured_ = lane_ != nullptr;
  if (captured_ && !options_.async) {
    throw waits_under_capture(name_);
  }
}

call::~call() { finish(); }

void call::finish() noexcept {
  if (workspace_ != nullptr && !captured_) {
    if (options_.async) {
      defer_fault(stream(), *workspace_->noted);
    }
    delete static_cast<host_workspace*>(workspace_);
  }
}

allocation call::obtain(std::size_t bytes) const {
  if (bytes == 0) {
    return {};
  }
  pending_ = true;
  allocation memory;
  memory.bytes = bytes;
  memory.stream = stream();
  memory.resource = captured_ ? resource_ref{} : options_.resource;
  memory.data = memory.resource.object != nullptr ? allocate_from(memory.resource, bytes, stream(), name_)
                                                  : ::operator new(bytes, alignment, std::nothrow);
  if (memory.data == nullptr) {
    throw out_of_memory(message(name_, "cannot allocate ", bytes, " bytes"), bytes);
  }
  if (captured_) {
    memory.owner = std::shared_ptr<void>(memory.data, [alone = memory](void* /*data*/) { release(alone); });
    keep(memory.owner);
  }
  return memory;
}

allocation call::allocate_lasting(std::size_t bytes) const {
  trace_bytes(name_, "container", bytes);
  allocation memory = obtain(bytes);
  memory.lasting = true;
  return memory;
}

const workspace& call::borrow_workspace() const {
  if (workspace_ == nullptr) {
    workspace_ = captured_ ? &lane_->space : new host_workspace;
  }
  return *workspace_;
}

void call::copy(byte_rows<void*> to, byte_rows<const void*> from, std::size_t row_bytes, std::size_t rows) const {
  if (row_bytes == 0 || rows == 0) {
    return;
  }
  trace_bytes(name_, "copy", row_bytes * rows);
  perform([=] {
    for (std::size_t row = 0; row < rows; ++row) {
      std::memcpy(static_cast<char*>(to.data) + (row * to.pitch),
                  static_cast<const char*>(from.data) + (row * from.pitch), row_bytes);
    }
  });
}

void call::set_bytes(void* to, unsigned char value, std::size_t bytes) const {
  if (bytes != 0) {
    trace_bytes(name_, "memset", bytes);
    perform([=] { std::memset(to, value, bytes); });
  }
}

void call::queued(int /*status*/, const char* /*action*/) const { pending_ = true; }

void call::wait() const {
  if (options_.async) {
    throw waits_under_async(name_);
  }
  if (std::exchange(pending_, false)) { // The work is done, but the trace shows where a GPU would be waited for.
    trace_wait(name_);
  }
  if (workspace_ != nullptr) {
    workspace_->noted->throw_if_any();
  }
}

void call::record(const void* work, void (*run)(const void*), void (*drop)(const void*)) const {
  lane_->work.emplace_back([run, kept = std::shared_ptr<const void>(work, drop)] { run(kept.get()); });
}
void call::keep(std::shared_ptr<void> owned) const { (captured_ ? lane_->kept : kept_).push_back(std::move(owned)); }
std::shared_ptr<marker> call::end(const std::shared_ptr<marker>& /*earlier*/) const {
  return options_.async ? std::make_shared<marker>(stream()) : nullptr;
}

// These are members because the CUDA runtime needs the call's stream and device for them.
// NOLINTBEGIN(readability-convert-member-functions-to-static)
int call::multiprocessors() const { return omp_get_max_threads(); }
void call::require_device_memory(const void* /*data*/) const {}
// NOLINTEND(readability-convert-member-functions-to-static)

std::pair<const char*, std::size_t> allocation_around(const void* /*data*/) { return all_of_memory(); }
int current_device(const char* /*who*/) { return 0; }
int device_holding(const void* /*data*/, const char* /*who*/) { return 0; }

} // namespace detail

std::string device_description() {
  const int threads = omp_get_max_threads();
  return "CPU (" + std::to_string(threads) + (threads == 1 ? " thread)" : " threads)");
}

void release_memory() {}

} // namespace SLUICE_NAMESPACE
