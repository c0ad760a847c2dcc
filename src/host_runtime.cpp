// The runtime of the host build: ordinary memory, and work that is done as soon as it is asked for.
#include <sluice/core/call.hpp>

#include <omp.h>

#include <array>
#include <cstring>
#include <new>

namespace SLUICE_NAMESPACE {
namespace detail {
namespace {

constexpr std::align_val_t alignment{256}; // As on the device.

struct host_workspace : workspace {
  host_workspace() : workspace{} {
    zeroed = zeroed_storage.data();
    partials = partial_storage.data();
    result = result_storage.data();
  }

  alignas(256) std::array<std::byte, zeroed_bytes> zeroed_storage{};
  alignas(256) std::array<std::byte, partial_bytes> partial_storage; // Unset, as on the device.
  alignas(256) std::array<std::byte, result_bytes> result_storage;
};

} // namespace

void release(const allocation& memory) noexcept { ::operator delete(memory.data, alignment); }

call::call(const char* name, stream_handle stream) : name_(name), stream_(stream) {}
call::~call() { delete static_cast<host_workspace*>(workspace_); }

// These are members because the CUDA runtime needs the call's stream and device for them.
// NOLINTBEGIN(readability-convert-member-functions-to-static)

int call::multiprocessors() const { return omp_get_max_threads(); }

allocation call::allocate(std::size_t bytes) const {
  if (bytes == 0) {
    return {};
  }
  void* data = ::operator new(bytes, alignment, std::nothrow);
  if (data == nullptr) {
    throw out_of_memory(message(name_, "cannot allocate ", bytes, " bytes"), bytes);
  }
  return {data};
}

allocation call::allocate_lasting(std::size_t bytes) const { return allocate(bytes); }

const workspace& call::borrow_workspace() const {
  if (workspace_ == nullptr) {
    workspace_ = new host_workspace;
  }
  return *workspace_;
}

void call::copy(byte_rows<void*> to, byte_rows<const void*> from, std::size_t row_bytes, std::size_t rows) const {
  for (std::size_t row = 0; row < rows && row_bytes != 0; ++row) {
    std::memcpy(static_cast<char*>(to.data) + (row * to.pitch),
                static_cast<const char*>(from.data) + (row * from.pitch), row_bytes);
  }
}

void call::set_bytes(void* to, unsigned char value, std::size_t bytes) const {
  if (bytes != 0) {
    std::memset(to, value, bytes);
  }
}

void call::queued(int /*status*/, const char* /*action*/) const {}
void call::wait() const {}

// NOLINTEND(readability-convert-member-functions-to-static)

} // namespace detail

std::string device_description() {
  const int threads = omp_get_max_threads();
  return "CPU (" + std::to_string(threads) + (threads == 1 ? " thread)" : " threads)");
}

} // namespace SLUICE_NAMESPACE
