// What the matmul kernels ask of the driver and the environment.
#include <sluice/matmul/kernels/hopper/host.hpp>

#include "../cuda/check.hpp"

#include <cuda.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

namespace SLUICE_NAMESPACE::detail {

namespace {

struct kernel_state {
  loaded_code code{};
  bool has_shared_memory = false;
};

/// Asking the driver each time would add a tenth to a small product. A thread remembers the last few kernels.
kernel_state& loaded(const call& running, const void* kernel) {
  struct entry {
    const void* kernel = nullptr;
    int device = 0;
    kernel_state state;
  };
  thread_local std::array<entry, 32> recent;
  thread_local std::size_t misses = 0;
  int device = 0;
  check(cudaGetDevice(&device), running.name(), "find a GPU");
  for (entry& known : recent) {
    if (known.kernel == kernel && known.device == device) {
      return known.state;
    }
  }
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), running.name(), "load a kernel");
  entry& oldest = recent.at(misses++ % recent.size());
  oldest = {kernel, device, {{attributes.maxThreadsPerBlock, attributes.ptxVersion, attributes.binaryVersion}}};
  return oldest.state;
}

} // namespace

loaded_code code_of(const call& running, const void* kernel) { return loaded(running, kernel).code; }

bool portable_kernels_only() {
  static const bool asked = [] {
    const char* setting = std::getenv("SLUICE_PORTABLE"); // NOLINT(concurrency-mt-unsafe): sluice never sets one
    return setting != nullptr && std::string_view(setting) == "1";
  }();
  return asked;
}

namespace hopper {
namespace {

auto* find_encoder(const char* who) {
  auto* function = driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled", 12000);
  check(function == nullptr ? cudaErrorInsufficientDriver : cudaSuccess, who, "find the driver's tensor maps");
  return function;
}

CUtensorMapDataType data_type(const stacked_matrices& matrices) {
  switch (matrices.element_bytes) {
  case 1:
    return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  case 2:
    return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  case 4:
    return matrices.round_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  default:
    return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  }
}

} // namespace

tensor_map map_of(const call& running, const stacked_matrices& matrices, int box_rows) {
  static auto* const encode = find_encoder(running.name());
  const auto wide = [](index_t number) { return static_cast<cuuint64_t>(number); };
  const std::array sizes{wide(matrices.each.cols), wide(matrices.each.rows), wide(matrices.count)};
  const std::array strides{wide(matrices.pitch),
                           wide(matrices.count > 1 ? matrices.matrix_pitch : matrices.pitch * matrices.each.rows)};
  const std::array box{static_cast<cuuint32_t>(row_bytes / matrices.element_bytes), static_cast<cuuint32_t>(box_rows),
                       1U};
  const std::array every_element{1U, 1U, 1U};
  CUtensorMap map{};
  // With a promotion of 256 bytes, rows that do not start on a sector cost up to a fifth more.
  const CUresult status =
      encode(&map, data_type(matrices), 3, const_cast<void*>(matrices.data), sizes.data(), strides.data(), box.data(),
             every_element.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  check(static_cast<cudaError_t>(status), running.name(), "describe a matrix to the copy engine");
  return std::bit_cast<tensor_map>(map);
}

void launch_clusters(const call& running, const cluster_launch& how, void** arguments) {
  if (kernel_state& state = loaded(running, how.kernel); !state.has_shared_memory) {
    check(cudaFuncSetAttribute(how.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(how.shared_bytes)),
          running.name(), "reserve shared memory");
    state.has_shared_memory = true;
  }
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {static_cast<unsigned>(how.blocks_per_cluster), 1, 1};
  const cudaLaunchConfig_t config{.gridDim = static_cast<unsigned>(how.clusters * how.blocks_per_cluster),
                                  .blockDim = static_cast<unsigned>(how.threads),
                                  .dynamicSmemBytes = how.shared_bytes,
                                  .stream = running.stream(),
                                  .attrs = &cluster,
                                  .numAttrs = 1};
  running.queued(cudaLaunchKernelExC(&config, how.kernel, arguments), "launch a kernel");
}

} // namespace hopper
} // namespace SLUICE_NAMESPACE::detail
