// with_sluice.cu in Thrust.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/transform_reduce.h>

int main() { // NOLINT(*-exception-escape)
  const thrust::device_vector<float> x(1000, 2.F);
  thrust::device_vector<float> kept(x.size());
  const auto end = thrust::copy_if(x.begin(), x.end(), kept.begin(), [] __host__ __device__(float v) { return v > 0; });
  const float energy = thrust::transform_reduce(
      kept.begin(), end, [] __host__ __device__(float v) { return v * v; }, 0.F, cuda::std::plus<>{});
  return energy == 4000 ? 0 : 1;
}
