// The kernel that one would write by hand, as a peer.
#pragma once

#include "harness.hpp"

#include <algorithm>

namespace bench {

template <class Body> __global__ void grid_stride(int count, Body body) {
  const auto step = static_cast<int>(gridDim.x * blockDim.x);
  for (auto i = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x); i < count; i += step) {
    body(i);
  }
}

/// Calls `body(i)` for each i below `count`, with 32-bit indices, on the grid that torchvision launches.
template <class Body> contender by_hand(std::size_t count, Body body) {
  constexpr std::size_t threads = 512;
  const auto blocks = static_cast<unsigned>(std::min<std::size_t>((count + threads - 1) / threads, 4096));
  return {"by hand", [=] {
            grid_stride<<<blocks, threads>>>(static_cast<int>(count), body);
            require(cudaGetLastError());
          }};
}

} // namespace bench
