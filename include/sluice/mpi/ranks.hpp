// What a program on many ranks needs beside `across`. It is usable from a plain .cpp file.
#pragma once

#include <sluice/detail/shape.hpp>
#include <sluice/mpi/team.hpp>

#ifndef SLUICE_HOST
#include <cuda_runtime_api.h>
#endif

namespace SLUICE_NAMESPACE {

// Each of these is collective, as `across` is.

/// The sum of `count` over the earlier ranks: where this rank's elements start in the whole, as after a compaction.
/// Each rank receives 8 bytes from every other.
[[nodiscard]] inline std::size_t global_offset(MPI_Comm comm, std::size_t count) {
  return mpi_detail::as_team(comm, "global_offset", [&](mpi_detail::team& ranks) {
    const index_t length = detail::checked_length("global_offset", count);
    return static_cast<std::size_t>(ranks.size() == 1 ? 0 : ranks.offsets(length)[ranks.rank()]);
  });
}

/// Makes a GPU the calling thread's current one, and returns its number. The ranks of a node take those that they
/// can see in turn, and share them if there are too few. Call it before anything is allocated. The host build gives -1.
inline int pick_gpu(MPI_Comm comm) {
  return mpi_detail::as_team(comm, "pick_gpu", [](mpi_detail::team& ranks) {
    [[maybe_unused]] const int turn = ranks.size() == 1 ? 0 : ranks.rank_on_node();
#ifdef SLUICE_HOST
    return -1;
#else
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess) {
      status = count > 0 ? cudaSetDevice(turn % count) : cudaErrorNoDevice;
    }
    if (status != cudaSuccess) {
      cudaGetLastError(); // Reported here, so the caller's next check must not see it again.
      throw cuda_error(detail::message("pick_gpu", "cannot use a GPU: ", cudaGetErrorString(status)), status);
    }
    return turn % count;
#endif
  });
}

/// Returns `work()`, or if that throws on any rank, throws on all, as `across` does. It is for what a rank does alone,
/// such as reading its shard. `work` may call `across` on `comm`, but must not wait for other ranks in any other way.
template <std::invocable Work> auto together(MPI_Comm comm, Work work) {
  return mpi_detail::as_team(comm, "together", [&](mpi_detail::team& /*ranks*/) { return work(); });
}

} // namespace SLUICE_NAMESPACE
