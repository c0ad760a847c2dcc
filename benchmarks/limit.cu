// The fastest way known to move a number of bytes, which the algorithms are held against.
#include "harness.hpp"

#include <sluice/memory.hpp>

#include <stdexcept>

namespace bench {
namespace {

constexpr int threads = 256;
constexpr int loads = 4;
constexpr std::size_t block_bytes = sizeof(uint4) * threads * loads;

__global__ void read_only(const uint4* data, unsigned* never_written) {
  const uint4* mine = data + (std::size_t{blockIdx.x} * threads * loads) + threadIdx.x;
  unsigned mixed = 0;
  for (std::size_t i = 0; i < loads; ++i) {
    const uint4 v = mine[i * threads];
    mixed ^= v.x ^ v.y ^ v.z ^ v.w;
  }
  if (mixed == 1) { // Every byte is the same, so it is 0, but the compiler cannot know.
    *never_written = mixed;
  }
}

} // namespace

void require(int cuda_status) {
  if (cuda_status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(static_cast<cudaError_t>(cuda_status)));
  }
}

contender limit(std::size_t bytes_read, std::size_t bytes_written) {
  const auto from = std::make_shared<sluice::device_vector<char>>(bytes_read, 0x5A);
  const auto to =
      std::make_shared<sluice::device_vector<char>>(bytes_written + sizeof(unsigned), sluice::uninitialized);
  const std::size_t copied = std::min(bytes_read, bytes_written);
  const auto blocks = static_cast<unsigned>((bytes_read - copied) / block_bytes);
  return {bytes_read == bytes_written ? "memcpy" : "limit", [=] {
            if (blocks > 0) {
              const char* rest = from->data() + (copied / block_bytes * block_bytes);
              read_only<<<blocks, threads>>>(reinterpret_cast<const uint4*>(rest),
                                             reinterpret_cast<unsigned*>(to->data()));
            }
            if (copied > 0) {
              require(cudaMemcpyAsync(to->data(), from->data(), copied, cudaMemcpyDeviceToDevice));
            }
            if (bytes_written > copied) {
              require(cudaMemsetAsync(to->data() + copied, 0, bytes_written - copied));
            }
          }};
}

} // namespace bench
