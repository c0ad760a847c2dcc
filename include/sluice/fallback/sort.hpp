// Stable sorts of adjacent elements. CUB's are already at the limit, so sluice has none of its own.
#pragma once

#include <sluice/core/order.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/fallback/stand_in.hpp>
#include <sluice/memory/buffer.hpp>

#include <thrust/sort.h>

#if SLUICE_COMPILES_FOR_GPU
#include <cub/device/device_segmented_sort.cuh>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

inline constexpr const char* sorts_go_to_thrust = "sorts go to CUB and Thrust";

/// With `values`, those are moved with their keys.
template <class Key, class Less, class... Value>
void run_sort(const call& running, span<Key> keys, const Less& less, span<Value>... values) {
  trace(running, static_cast<index_t>(keys.size()), sorts_go_to_thrust);
  const auto order = order_for_cub<Key>(std::conditional_t<SLUICE_COMPILES_FOR_GPU, Less, opaque_order<Less>>{less});
  auto* const first = for_cub(keys.data());
  queue_through_thrust(running, [=](const auto& policy) {
    if constexpr (sizeof...(values) == 0) {
      thrust::stable_sort(policy, first, first + keys.size(), order);
    } else {
      thrust::stable_sort_by_key(policy, first, first + keys.size(), for_cub(values.data())..., order);
    }
  });
}

#if SLUICE_COMPILES_FOR_GPU

/// Sorts the numbers between each two offsets in ascending order of their bits. It may wait for the stream.
template <class Key> void run_radix_sort_segments(const call& running, span<Key> keys, span<const index_t> offsets) {
  const auto size = static_cast<index_t>(keys.size());
  trace(running, size, sorts_go_to_thrust);
  const auto unsorted = buffer<Key>::scratch(running, size);
  running.copy(unsorted.data(), keys.data(), keys.size() * sizeof(Key));
  std::size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    cudaGetLastError(); // CUB would take someone else's old error for its own.
    running.queued(cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, unsorted.data(), keys.data(), size,
                                                            static_cast<index_t>(offsets.size()) - 1, offsets.data(),
                                                            offsets.data() + 1, stream_for_cccl(running)),
                   "sort through CUB");
  };
  sort(nullptr);
  sort(buffer<char>::scratch(running, static_cast<index_t>(bytes) + 1).data());
}

#else

/// Sorts the elements between each two offsets, a segment to a task.
template <class Key, class Less>
void run_sort_segments(const call& running, span<Key> keys, span<const index_t> offsets, const Less& less) {
  trace(running, static_cast<index_t>(keys.size()), sorts_go_to_thrust);
  parallel_for(by_thrust{running, sorts_go_to_thrust}, static_cast<index_t>(offsets.size()) - 1,
               [=](index_t s) { std::stable_sort(keys.data() + offsets[s], keys.data() + offsets[s + 1], less); });
}

#endif

} // namespace SLUICE_LAUNCH_NAMESPACE
