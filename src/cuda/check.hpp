// Turns the CUDA runtime's status codes into exceptions.
#pragma once

#include <sluice/core/error.hpp>

#include <cuda_runtime_api.h>

namespace SLUICE_NAMESPACE::detail {

inline const char* cure_for(cudaError_t status) {
  switch (status) {
  case cudaErrorNoDevice:
  case cudaErrorInsufficientDriver:
  case cudaErrorStubLibrary:
    return ". Install a GPU and a driver as new as the CUDA toolkit, or link sluice::host to run on the CPU";
  case cudaErrorNoKernelImageForDevice:
  case cudaErrorUnsupportedPtxVersion:
    return ". Build for this GPU, with CMAKE_CUDA_ARCHITECTURES=native";
  case cudaErrorIllegalAddress:
    return ". Check that every pointer is device memory and every index is in range";
  default:
    return "";
  }
}

inline void check(cudaError_t status, const char* who, const char* action) {
  if (status != cudaSuccess) {
    cudaGetLastError(); // Reported here, so the caller's next check must not see it again.
    throw cuda_error(message(who, "cannot ", action, ": ", cudaGetErrorString(status), " (", cudaGetErrorName(status),
                             ")", cure_for(status)),
                     status);
  }
}

} // namespace SLUICE_NAMESPACE::detail
