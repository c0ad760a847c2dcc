#include "mock_cuda.hpp"

#include <cuda.h>

#include <cstring>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
struct CUuserObject_st {
  cudaHostFn_t destroy;
  void* data;
};

struct CUgraph_st {
  std::vector<CUuserObject_st> objects;
};

struct CUstream_st {
  unsigned long long id;
  int device = 0;
  unsigned long long capture_id = 0;
  mock::setting<cudaGraph_t> graph{nullptr}; ///< Any thread may ask for it.
};

struct CUevent_st {
  mock::setting<long> done_at{0};
};

namespace {

constinit mock::setting<unsigned long long> next_id{1};
constinit mock::setting<long> now{0}; ///< Each query of an event moves it on.
constinit thread_local int current_device = 0;
constexpr long work_takes = 8;
constexpr std::align_val_t alignment{256};

cudaError_t status() { return mock::every_call_gives.get(); }
bool is_default(cudaStream_t stream) { return stream == nullptr || stream == cudaStreamLegacy; }
bool is_captured(cudaStream_t stream) { return !is_default(stream) && stream->graph.get() != nullptr; }

template <class T> cudaError_t give(T* place, std::type_identity_t<T> value) {
  if (place != nullptr) {
    *place = value;
  }
  return status();
}

template <class T> cudaError_t destroy(T* object) {
  delete object;
  return status();
}

cudaError_t allocate(void** data, size_t bytes) {
  if (status() != cudaSuccess) {
    return status();
  }
  if (mock::allocations_until_full.get() == 0) {
    return cudaErrorMemoryAllocation;
  }
  mock::allocations_until_full.add(-1);
  mock::last_allocated_on.set(current_device);
  mock::live_allocations.add(1);
  return give(data, ::operator new(bytes, alignment));
}

cudaError_t deallocate(void* data) {
  mock::live_allocations.add(-1);
  ::operator delete(data, alignment);
  return status();
}

} // namespace

const char* cudaGetErrorName(cudaError_t) { return "a mock's error"; }
const char* cudaGetErrorString(cudaError_t) { return "it was told to fail"; }
cudaError_t cudaGetLastError() { return status(); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, mock::driver_version.get()); }

cudaError_t cudaGetDevice(int* device) { return give(device, current_device); }
cudaError_t cudaSetDevice(int device) { return give(&current_device, device); }
cudaError_t cudaMemGetInfo(size_t*, size_t* total) { return give(total, size_t{1} << 23U); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) { return give(properties, {}); }
cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit) { return give(value, 0); }
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
  auto* const current_context = +[](CUcontext*) { return CUDA_SUCCESS; };
  auto* const mark_all = +[](CUcontext, CUevent event) {
    mock::marks_of_all_streams.add(1);
    return static_cast<CUresult>(cudaEventRecord(event, nullptr));
  };
  *function = name == std::string_view("cuCtxGetCurrent") ? reinterpret_cast<void*>(current_context) : nullptr;
  return give(function, name == std::string_view("cuCtxRecordEvent") ? reinterpret_cast<void*>(mark_all) : *function);
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  switch (attribute) {
  case cudaDevAttrComputeCapabilityMajor:
    return give(value, 8);
  case cudaDevAttrComputeCapabilityMinor:
    return give(value, 6);
  default:
    return give(value, attribute == cudaDevAttrPageableMemoryAccess ? 0 : 64);
  }
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) { return give(pool, nullptr); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return status(); }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return status(); }
cudaError_t cudaMallocFromPoolAsync(void** data, size_t bytes, cudaMemPool_t, cudaStream_t) {
  return allocate(data, bytes);
}
cudaError_t cudaFreeAsync(void* data, cudaStream_t) { return deallocate(data); }
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned) { return allocate(data, bytes); }
cudaError_t cudaFreeHost(void* data) { return deallocate(data); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* memory, const void* data) {
  *memory = {};
  memory->device = mock::device_of_memory.get();
  return give(&memory->type, data == mock::host_memory.get() ? cudaMemoryTypeUnregistered : cudaMemoryTypeDevice);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes, size_t rows,
                              cudaMemcpyKind, cudaStream_t stream) {
  for (size_t row = 0; row < rows && !is_captured(stream); ++row) {
    std::memcpy(static_cast<char*>(to) + (row * to_pitch), static_cast<const char*>(from) + (row * from_pitch), bytes);
  }
  return status();
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  std::memset(to, value, is_captured(stream) ? 0 : bytes);
  return status();
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**) { return mock::a_launch_gives.get(); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return status() == cudaSuccess ? give(stream, new CUstream_st{next_id.add(1), current_device}) : status();
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return give(device, is_default(stream) ? current_device : stream->device);
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return give(id, is_default(stream) ? 0 : stream->id);
}
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return status(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) {
  mock::waits.add(1);
  now.add(work_takes);
  return status();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return give(event, new CUevent_st); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) { return give(milliseconds, 0); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  if (mock::recording_gives.get() != cudaSuccess) {
    return mock::recording_gives.get();
  }
  event->done_at.set(now.get() + work_takes);
  return status();
}
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return now.add(1) < event->done_at.get() ? cudaErrorNotReady : status();
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  now.add(now.get() < event->done_at.get() ? work_takes : 0);
  return status();
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return status(); }
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* state) {
  return give(state, is_captured(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone);
}
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* state, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t**, const cudaGraphEdgeData**, size_t*) {
  if (is_captured(stream)) {
    give(id, stream->capture_id);
    give(graph, stream->graph.get());
  }
  return cudaStreamIsCapturing(stream, state);
}
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  stream->capture_id = next_id.add(1);
  stream->graph.set(new CUgraph_st);
  return status();
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = stream->graph.get();
  stream->graph.set(nullptr);
  return status();
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy, unsigned, unsigned) {
  return give(object, new CUuserObject_st{destroy, data});
}
cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned, unsigned) {
  graph->objects.push_back(*object);
  return destroy(object);
}
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*, size_t* count) {
  return give(count, 0);
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  for (const CUuserObject_st& object : graph->objects) {
    object.destroy(object.data);
  }
  return destroy(graph);
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return give(executable, reinterpret_cast<cudaGraphExec_t>(new CUgraph_st{std::move(graph->objects)}));
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return cudaGraphDestroy(reinterpret_cast<cudaGraph_t>(executable));
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) { return status(); }
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
