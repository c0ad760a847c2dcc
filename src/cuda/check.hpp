// Turns the CUDA runtime's status codes into exceptions.
#pragma once

#include <sluice/core/error.hpp>

#include <cuda_runtime_api.h>

namespace SLUICE_NAMESPACE::detail {

/// Throws an error that names the cause and, where it knows one, the cure.
[[noreturn]] SLUICE_OWN_RUNTIME void fail(cudaError_t status, const char* who, const char* action);

SLUICE_OWN_RUNTIME inline void check(cudaError_t status, const char* who, const char* action) {
  if (status != cudaSuccess) {
    fail(status, who, action);
  }
}

/// For where nothing may be thrown. A failure is cleared, so that the user's next check does not see it.
SLUICE_OWN_RUNTIME inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) {
    cudaGetLastError();
  }
  return status == cudaSuccess;
}

/// One of the driver's functions, or null. It is found through the runtime, so that nothing links the driver's library.
template <class Function> SLUICE_OWN_RUNTIME Function* driver_function(const char* name, unsigned version) noexcept {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  const bool found = succeeded(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault));
#else // The runtime finds only what it knows, but the driver's own search takes a version.
  using search = int(const char*, void**, int, std::uint64_t, void*);
  void* find = nullptr;
  const bool found = succeeded(cudaGetDriverEntryPoint("cuGetProcAddress", &find, cudaEnableDefault)) &&
                     find != nullptr &&
                     reinterpret_cast<search*>(find)(name, &function, static_cast<int>(version), 0, nullptr) == 0;
#endif
  return found ? reinterpret_cast<Function*>(function) : nullptr;
}

/// The GPU of a stream that is not the default one, and is not being captured.
SLUICE_OWN_RUNTIME int device_of_stream(cudaStream_t stream, const char* who);

} // namespace SLUICE_NAMESPACE::detail
