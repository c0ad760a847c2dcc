// Part of the L2 cache, set aside for a range that should stay there.
#pragma once

#include <sluice/core/config.hpp>

#include <cuda_runtime_api.h>

#include <memory>

namespace SLUICE_NAMESPACE::detail {

/// While any of these lives for a device, its cache has room set aside. The last puts back what the user had set.
struct persistence {
  cudaAccessPolicyWindow window;
  std::shared_ptr<void> set_aside;
};

/// For the current device, whose number is `device`. The window is empty if the GPU cannot keep a range in its cache.
std::shared_ptr<persistence> persist(int device, const void* data, std::size_t bytes, const char* who);

} // namespace SLUICE_NAMESPACE::detail
