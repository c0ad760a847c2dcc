// Device memory on its way to and from MPI.
#pragma once

#include <sluice/memory/buffer.hpp>
#include <sluice/memory/pinned_vector.hpp>
#include <sluice/mpi/team.hpp>

namespace SLUICE_NAMESPACE::detail {

using mpi_detail::team;

inline void copy_now(const call& running, void* to, const void* from, std::size_t bytes) {
  running.copy(to, from, bytes);
  running.wait();
}

/// MPI knows nothing of streams. So this waits for the work that writes what is to be sent, and for the allocation of
/// what is to be received.
inline mpi_detail::device_access hand_over(const call& running) {
  running.wait();
  const auto copy = [&running](void* to, const void* from, std::size_t bytes) { copy_now(running, to, from, bytes); };
  return {SLUICE_COMPILES_FOR_GPU != 0, copy, allocate_pinned, free_pinned};
}

/// Scratch that holds `count` `T`s from the host.
template <class T> buffer<T> uploaded(const call& running, const void* from, std::size_t count) {
  auto on_device = buffer<T>::scratch(running, static_cast<index_t>(count));
  copy_now(running, on_device.data(), from, count * sizeof(T));
  return on_device;
}

} // namespace SLUICE_NAMESPACE::detail
