#include "cub.hpp"

#include <cub/device/device_find.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>

#include <string>

namespace newest_cub {
namespace {

struct below {
  float limit;
  __host__ __device__ bool operator()(float v) const { return v < limit; }
};

} // namespace

const char* name() {
  static const std::string text = "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
  return text.c_str();
}

int find_negative(void* scratch, std::size_t& bytes, const float* x, int size, int* index) {
  return cub::DeviceFind::FindIf(scratch, bytes, x, index, below{0}, size);
}

int sum(void* scratch, std::size_t& bytes, const float* x, int size, float* total) {
  return cub::DeviceReduce::Sum(scratch, bytes, x, total, size);
}

int keep_below(void* scratch, std::size_t& bytes, const float* x, int size, float limit, float* out, int* count) {
  return cub::DeviceSelect::If(scratch, bytes, x, out, count, size, below{limit});
}

int scan(void* scratch, std::size_t& bytes, const float* x, int size, float* out) {
  return cub::DeviceScan::InclusiveSum(scratch, bytes, x, out, size);
}

int scan_segments(void* scratch, std::size_t& bytes, const float* x, const int* offsets, int segments, float* out) {
  return cub::DeviceSegmentedScan::InclusiveSegmentedSum(scratch, bytes, x, out, offsets, offsets + 1, segments);
}

int sort_segments(void* scratch, std::size_t& bytes, const float* x, int size, const int* offsets, int segments,
                  float* out) {
  return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, x, out, size, segments, offsets, offsets + 1);
}

} // namespace newest_cub
