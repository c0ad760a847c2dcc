// The runtime of the CUDA build.
#include "cuda_check.hpp"
#include "device_pool.hpp"

#include <climits>

namespace SLUICE_NAMESPACE {
namespace detail {

void release(const allocation& memory) noexcept {
  if (memory.data == nullptr) {
    return;
  }
  // Failures are ignored: at exit, CUDA may be gone before a global container is.
  int current = memory.device;
  cudaGetDevice(&current);
  if (current != memory.device) {
    cudaSetDevice(memory.device);
  }
  cudaFreeAsync(memory.data, memory.stream);
  if (current != memory.device) {
    cudaSetDevice(current);
  }
}

call::call(const char* name, stream_handle stream) : name_(name), stream_(stream) {
  check(cudaGetDevice(&callers_device_), name_, "find a GPU");
  device_ = callers_device_;
  if (stream_ != nullptr) {
    check(cudaStreamGetDevice(stream_, &device_), name_, "use the stream");
  }
  if (device_ != callers_device_) {
    check(cudaSetDevice(device_), name_, "use the stream's GPU");
  }
}

call::~call() {   // NOLINT(*-exception-escape): a call that has a workspace has found its pool before
  if (pending_) { // Only when an exception ends the call. Its work may still use the caller's memory.
    cudaStreamSynchronize(stream_);
  }
  if (workspace_ != nullptr) {
    device_pool::of(device_, name_).take_back(workspace_);
  }
  if (device_ != callers_device_) {
    cudaSetDevice(callers_device_);
  }
}

int call::multiprocessors() const { return device_pool::of(device_, name_).multiprocessors(); }

allocation call::allocate(std::size_t bytes) const {
  if (bytes == 0) {
    return {};
  }
  void* data = device_pool::of(device_, name_).allocate(bytes, stream_, name_);
  pending_ = true;
  return {data, device_, stream_};
}

// Memory made on the default stream is freed there, after the user's own kernels. Any other stream
// may be destroyed before the memory is.
allocation call::allocate_lasting(std::size_t bytes) const {
  allocation memory = allocate(bytes);
  if (memory.stream != nullptr) {
    wait(); // The free, on another stream, must come after the allocation even if this call throws.
    memory.stream = device_pool::of(device_, name_).idle_stream();
  }
  return memory;
}

const workspace& call::borrow_workspace() const {
  if (workspace_ == nullptr) {
    workspace_ = device_pool::of(device_, name_).lend_workspace(stream_, name_);
    pending_ = true;
  }
  return *workspace_;
}

void call::copy(byte_rows<void*> to, byte_rows<const void*> from, std::size_t row_bytes, std::size_t rows) const {
  if (row_bytes == 0 || rows == 0) {
    return;
  }
  if (rows == 1 || (to.pitch == row_bytes && from.pitch == row_bytes)) {
    queued(cudaMemcpyAsync(to.data, from.data, row_bytes * rows, cudaMemcpyDefault, stream_), "copy");
  } else if (to.pitch <= INT_MAX && from.pitch <= INT_MAX) { // The limit on a 2D copy's pitch.
    queued(cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, row_bytes, rows, cudaMemcpyDefault, stream_),
           "copy");
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      copy(static_cast<char*>(to.data) + (row * to.pitch), static_cast<const char*>(from.data) + (row * from.pitch),
           row_bytes);
    }
  }
}

void call::set_bytes(void* to, unsigned char value, std::size_t bytes) const {
  if (bytes != 0) {
    queued(cudaMemsetAsync(to, value, bytes, stream_), "fill memory");
  }
}

void call::queued(int status, const char* action) const {
  check(static_cast<cudaError_t>(status), name_, action);
  pending_ = true;
}

void call::wait() const {
  if (pending_) {
    pending_ = false;
    check(cudaStreamSynchronize(stream_), name_, "finish the work on its stream");
  }
}

} // namespace detail

std::string device_description() {
  const char* who = "device_description";
  int device = 0;
  cudaDeviceProp properties{};
  detail::check(cudaGetDevice(&device), who, "find a GPU");
  detail::check(cudaGetDeviceProperties(&properties, device), who, "find a GPU");
  return std::string("GPU (") + properties.name + ")";
}

} // namespace SLUICE_NAMESPACE
