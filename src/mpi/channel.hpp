// What sluice keeps for a communicator, from the first call on it until it is freed.
#pragma once

#include <sluice/mpi/team.hpp>

#include <exception>
#include <memory>
#include <optional>

namespace sluice::mpi_detail {

struct channel {
  /// A duplicate, so that no message meets one of the user's. An error in MPI itself ends the job: there is no telling
  /// which ranks would be left waiting. So calls on it are not checked.
  MPI_Comm comm = MPI_COMM_NULL;

  /// The longest message, which is the same on all ranks. MPI counts in `int`, and pinned memory is scarce.
  std::size_t chunk_bytes = 0;

  std::optional<bool> stages; ///< Whether device memory goes through pinned memory, if the user has said.
  std::unique_ptr<void, void (*)(void*)> pinned{nullptr, nullptr}; ///< A chunk to send, and one to receive.

  /// How many calls this rank is within, as `together` may hold others.
  int depth = 0;

  /// What all ranks are throwing. Some may have left the call at `failure_depth`, so nothing within that may vote.
  std::exception_ptr failure;
  int failure_depth = 0;
};

} // namespace sluice::mpi_detail
