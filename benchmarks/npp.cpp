#include "npp.hpp"

#ifdef BENCH_HAS_NPP

#include <sluice/memory.hpp>

#include <nppi_filtering_functions.h>

#include <stdexcept>

namespace bench::npp {
namespace {

/// `filter(context)` on the default stream.
template <class Filter> std::vector<contender> peer(const char* name, Filter filter) {
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0));
  NppStreamContext context{};
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return {{name, [=] {
             if (const NppStatus status = filter(context); status != NPP_SUCCESS) {
               throw std::runtime_error("NPP failed with status " + std::to_string(status));
             }
           }}};
}

} // namespace

std::vector<contender> nine_points(const float* in, float* out, int side) {
  const sluice::device_vector<float> weights{0.05F, 0.1F, 0.05F, 0.1F, 0.6F, 0.1F, 0.05F, 0.1F, 0.05F};
  const int pitch = side * static_cast<int>(sizeof(float));
  return peer("NPP", [=](const NppStreamContext& context) {
    return nppiFilterBorder_32f_C1R_Ctx(in, pitch, {side, side}, {0, 0}, out, pitch, {side, side}, weights.data(),
                                        {3, 3}, {1, 1}, NPP_BORDER_REPLICATE, context);
  });
}

std::vector<contender> sobel_one_way(const std::uint8_t* in, std::uint8_t* out, int side) {
  return peer("NPP, one gradient", [=](const NppStreamContext& context) {
    return nppiFilterSobelHorizBorder_8u_C1R_Ctx(in, side, {side, side}, {0, 0}, out, side, {side, side},
                                                 NPP_BORDER_REPLICATE, context);
  });
}

std::vector<contender> gaussian(bool down, const std::uint8_t* in, std::uint8_t* out, int side) {
  const sluice::device_vector<int> weights{1, 8, 28, 56, 70, 56, 28, 8, 1};
  const auto filter = down ? nppiFilterColumnBorder_8u_C1R_Ctx : nppiFilterRowBorder_8u_C1R_Ctx;
  return peer("NPP", [=](const NppStreamContext& context) {
    return filter(in, side, {side, side}, {0, 0}, out, side, {side, side}, weights.data(), 9, 4, 256,
                  NPP_BORDER_REPLICATE, context);
  });
}

} // namespace bench::npp

#else

namespace bench::npp {

std::vector<contender> nine_points(const float* /*in*/, float* /*out*/, int /*side*/) { return {}; }
std::vector<contender> sobel_one_way(const std::uint8_t* /*in*/, std::uint8_t* /*out*/, int /*side*/) { return {}; }
std::vector<contender> gaussian(bool /*down*/, const std::uint8_t* /*in*/, std::uint8_t* /*out*/, int /*side*/) {
  return {};
}

} // namespace bench::npp

#endif
