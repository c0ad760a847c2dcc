// Stable sorts of numbers by their digits, through CUB.
#pragma once

#include <sluice/detail/memory/transfer.hpp>
#include <sluice/detail/radix.hpp>
#include <sluice/fallback/stand_in.hpp>
#include <sluice/fallback/through_thrust.hpp>
#include <sluice/memory/buffer.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <cub/device/device_radix_sort.cuh>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class T>
cub::DoubleBuffer<std::remove_pointer_t<decltype(for_cub<T>(nullptr))>> to_and_fro(span<T> own, span<T> spare) {
  return {for_cub(own.data()), for_cub(spare.data())};
}

/// Sorts keys, none of which is a NaN, and perhaps values with them. Each comes as a pair of itself and room for a
/// copy.
template <class Order, class Key, class... Value>
void run_cub_sort(const call& running, Order /*order*/, std::pair<span<Key>, span<Key>> keys,
                  std::pair<span<Value>, span<Value>>... values) {
  const index_t size = extent_of(keys.first);
  trace(running, size, "numbers go to CUB's radix sort");
  std::tuple sides(to_and_fro(keys.first, keys.second), to_and_fro(values.first, values.second)...);
  std::size_t bytes = 0;
  const auto sort = [&](void* scratch, auto&... each) {
    using cub::DeviceRadixSort;
    constexpr int bits = 8 * sizeof(Key);
    constexpr bool ascending = std::same_as<Order, default_order>;
    cudaStream_t stream = stream_for_cccl(running);
    cudaGetLastError(); // CUB would take someone else's old error for its own.
    if constexpr (sizeof...(Value) == 0 && ascending) {
      return DeviceRadixSort::SortKeys(scratch, bytes, each..., size, 0, bits, stream);
    } else if constexpr (sizeof...(Value) == 0) {
      return DeviceRadixSort::SortKeysDescending(scratch, bytes, each..., size, 0, bits, stream);
    } else if constexpr (ascending) {
      return DeviceRadixSort::SortPairs(scratch, bytes, each..., size, 0, bits, stream);
    } else {
      return DeviceRadixSort::SortPairsDescending(scratch, bytes, each..., size, 0, bits, stream);
    }
  };
  const auto queue = [&](void* scratch) {
    running.queued(std::apply([&](auto&... each) { return sort(scratch, each...); }, sides), "sort through CUB");
  };
  queue(nullptr);
  queue(buffer<char>::scratch(running, static_cast<index_t>(bytes) + 1).data());
  if (std::get<0>(sides).selector != 0) {
    const auto bring_home = [&](auto pair) {
      running.copy(pair.first.data(), pair.second.data(), pair.first.size() * sizeof(*pair.first.data()));
    };
    bring_home(keys);
    (bring_home(values), ...);
  }
}

void provided(part_tag<part::radix_sort>);

} // namespace SLUICE_LAUNCH_NAMESPACE
#endif
