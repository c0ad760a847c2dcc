// What the matmul kernels ask of the driver and the environment. src/matmul/host.cpp defines it.
#pragma once

#include <sluice/core/call.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Tiles in shared memory have rows of this many bytes. Each 16 of them lie at their place xor the row's number
/// modulo 8, so that a column spreads over the banks.
inline constexpr int row_bytes = 128;

/// The version of a kernel that the running GPU has been given.
struct loaded_code {
  int thread_limit;
  int architecture;     ///< That it was written for, such as 80,
  int gpu_architecture; ///< and the GPU's own.
};

SLUICE_OWN_RUNTIME loaded_code code_of(const call& running, const void* kernel);

/// Whether SLUICE_PORTABLE=1 asks for the kernels that other GPUs than Hopper run.
bool portable_kernels_only();

} // namespace SLUICE_NAMESPACE::detail
