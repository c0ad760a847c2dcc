#include "check.hpp"

#include <cuda.h>

#include "checked.hpp"

namespace SLUICE_NAMESPACE::detail {
namespace {

std::string version_text(int version) { return to_text(version / 1000) + "." + to_text(version % 1000 / 10); }

/// CUDA gives one code for a driver that is too old and for none at all.
std::string cure_for_driver() {
  int supported = 0;
  succeeded(cudaDriverGetVersion(&supported));
  if (supported == 0) {
    return "There is no NVIDIA driver. Install one, or link sluice::host to run on the CPU";
  }
  return "The NVIDIA driver supports CUDA " + version_text(supported) + ", and this program was built with " +
         version_text(CUDART_VERSION) + ". Update the driver, or link sluice::host to run on the CPU";
}

std::string cure_for_architecture() {
  int device = 0;
  int major = 0;
  int minor = 0;
  if (!succeeded(cudaGetDevice(&device)) ||
      !succeeded(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device)) ||
      !succeeded(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device))) {
    return "This program has no code that this GPU can run. Name the GPU in CMAKE_CUDA_ARCHITECTURES";
  }
  const std::string number = to_text((major * 10) + minor);
  return "This program has no code that this GPU, an sm_" + number +
         ", can run. Build it with CMAKE_CUDA_ARCHITECTURES=" + number + ", or nvcc -arch=sm_" + number;
}

std::string cure_for(cudaError_t status) {
  switch (status) {
  case cudaErrorNoDevice:
    return "No GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES, or link sluice::host to run on the CPU";
  case cudaErrorInsufficientDriver:
  case cudaErrorStubLibrary:
  case cudaErrorCallRequiresNewerDriver:
    return cure_for_driver();
  case cudaErrorSystemDriverMismatch:
    return "The driver's library and its kernel module differ. Reboot, or install the driver again";
  case cudaErrorNoKernelImageForDevice:
  case cudaErrorUnsupportedPtxVersion:
    return cure_for_architecture();
  case cudaErrorIllegalAddress:
  case cudaErrorMisalignedAddress:
    return "A kernel used a host pointer or a bad index. Capture spans of device memory in lambdas, and build with "
           "SLUICE_CHECKED to find the index. This process cannot use the GPU again";
  case cudaErrorLaunchFailure:
    return "A kernel stopped itself, as at a subspan, row or block that is out of range. This process cannot use the "
           "GPU again";
  default:
    return "";
  }
}

} // namespace

void fail(cudaError_t status, const char* who, const char* action) {
  const std::string cure = cure_for(status);
  cudaGetLastError(); // Reported here, so the caller's next check must not see it again.
  throw_bad_index(who);
  throw cuda_error(message(who, "cannot ", action, ": ", cudaGetErrorString(status), " (", cudaGetErrorName(status),
                           cure.empty() ? ")" : "). ", cure),
                   status);
}

int device_of_stream(cudaStream_t stream, const char* who) {
  int device = 0;
#if CUDART_VERSION >= 12080
  check(cudaStreamGetDevice(stream, &device), who, "use the stream");
#else
  static auto* const context_of = driver_function<CUresult(CUstream, CUcontext*)>("cuStreamGetCtx", 12000);
  static auto* const push = driver_function<CUresult(CUcontext)>("cuCtxPushCurrent", 12000);
  static auto* const pop = driver_function<CUresult(CUcontext*)>("cuCtxPopCurrent", 12000);
  static auto* const current_device = driver_function<CUresult(CUdevice*)>("cuCtxGetDevice", 12000);
  const auto require = [&](CUresult status) { check(static_cast<cudaError_t>(status), who, "use the stream"); };
  require(context_of != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE);
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread) { // They need no context to exist yet.
    check(cudaGetDevice(&device), who, "use the stream");
    return device;
  }
  CUcontext context = nullptr;
  require(context_of(stream, &context));
  require(push(context));
  const CUresult status = current_device(&device);
  require(pop(&context));
  require(status);
#endif
  return device;
}

} // namespace SLUICE_NAMESPACE::detail
