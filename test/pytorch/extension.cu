// sluice in a PyTorch extension: on its tensors, its stream and its allocator. check.py builds it.
#include <ATen/DLConvertor.h>
#include <torch/library.h>

#include <sluice/dlpack.hpp>
#include <sluice/sluice.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>
#endif

namespace sl = sluice;

namespace {

#if SLUICE_COMPILES_FOR_GPU

/// PyTorch reuses a block only on the stream that it was made for, so freeing needs no stream.
struct torch_memory {
  static void* allocate_async(std::size_t bytes, std::size_t /*alignment*/, cudaStream_t stream) {
    return c10::cuda::CUDACachingAllocator::raw_alloc_with_stream(bytes, stream);
  }
  static void deallocate_async(void* data, std::size_t /*bytes*/, std::size_t /*alignment*/, cudaStream_t /*stream*/) {
    c10::cuda::CUDACachingAllocator::raw_delete(data);
  }
} memory;

auto as_torch_would() { return sl::async(c10::cuda::getCurrentCUDAStream().stream()).memory(memory); }

#else

auto as_torch_would() { return sl::on(nullptr); }

#endif

template <class View> View view_of(const at::Tensor& tensor) {
  const auto done = [](DLManagedTensor* described) { described->deleter(described); };
  const std::unique_ptr<DLManagedTensor, decltype(done)> described(at::toDLPack(tensor));
  return sl::from_dlpack<View>(described->dl_tensor);
}

/// The sum of the squares of each row's positive elements, for a matrix of any strides.
at::Tensor row_energy(const at::Tensor& matrix) {
  const auto energy = sl::compact([] SLUICE_FN(float v) { return v > 0; }) |
                      sl::transform([] SLUICE_FN(float v) { return v * v; }) | sl::sum;
  const auto rows = view_of<sl::tensor_view<const float, 2>>(matrix);
  return at::fromDLPack(sl::to_dlpack(rows | sl::per_row(as_torch_would(), energy)));
}

void scan_in_place(const at::Tensor& tensor) {
  const auto elements = view_of<sl::span<std::int64_t>>(tensor);
  sl::inclusive_scan(as_torch_would(), elements, elements);
}

} // namespace

TORCH_LIBRARY(sluice, library) {
  library.def("row_energy", row_energy);
  library.def("scan_in_place(Tensor(a!) tensor) -> ()", scan_in_place);
}
