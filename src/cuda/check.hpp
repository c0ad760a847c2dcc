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

} // namespace SLUICE_NAMESPACE::detail
