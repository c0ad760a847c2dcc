// Foreign iterators and containers, streams, and the CUDA runtime's state.
#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

#include <thrust/device_vector.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#if SLUICE_COMPILES_FOR_GPU
#include <cuda/stream_ref>
#include <cuda_fp16.h>
#endif

using test::same;
namespace views = sl::views;

namespace {

sl::device_vector<int>& outlives_main() {
  static sl::device_vector<int> vector;
  return vector;
}
const bool made_before_cuda_starts = outlives_main().empty();

} // namespace

BOOST_AUTO_TEST_SUITE(interop_suite)

BOOST_AUTO_TEST_CASE(foreign_iterators_run_as_views) {
  const thrust::counting_iterator<int> zero(0);
  BOOST_TEST(sl::reduce(zero, zero + 1000) == 499'500);

  sl::device_vector<int> x{1, 2, 3, 4};
  sl::device_vector<int> y(4);
  const auto doubled = thrust::make_transform_iterator(x.begin(), test::twice{});
  BOOST_TEST((sl::copy_if(doubled, doubled + 4, y.begin(), test::below{5}) - y.begin()) == 2);
  BOOST_TEST(same(y, {2, 4, 0, 0}));

  const thrust::discard_iterator<> nowhere;
  BOOST_TEST((sl::copy_if(x.begin(), x.end(), nowhere, test::is_odd{}) - nowhere) == 2);

  const sl::device_vector<int> places{3, 2, 1, 0};
  sl::transform(zero, zero + 4, thrust::make_permutation_iterator(y.begin(), places.begin()), test::twice{});
  BOOST_TEST(same(y, {6, 4, 2, 0}));
}

BOOST_AUTO_TEST_CASE(thrust_containers_are_ranges) {
  const std::vector host{1, 2, 3};
  thrust::device_vector<int> x(host.begin(), host.end());
  thrust::device_vector<int> y = x;
  sl::transform(x, y, test::twice{});
  BOOST_TEST(sl::sum(y.begin(), y.end()) == 12);

  const auto pairs = thrust::make_zip_iterator(x.begin(), y.begin());
  sl::for_each(pairs, pairs + 3,
               [] SLUICE_FN(cuda::std::tuple<int&, int&> pair) { cuda::std::get<0>(pair) += cuda::std::get<1>(pair); });
  BOOST_TEST(same(x, {3, 6, 9}));
}

BOOST_AUTO_TEST_CASE(a_global_vector_may_be_freed_after_cuda_has_shut_down) {
  outlives_main().resize(1000, 1);
  BOOST_TEST(made_before_cuda_starts);
  BOOST_TEST(sl::sum(outlives_main()) == 1000);
}

#if SLUICE_COMPILES_FOR_GPU

namespace {

/// Keeps a stream busy until the host sets the flag, or for some seconds if it never can.
__global__ void wait_for(const volatile int* flag) {
  for (const auto start = clock64(); *flag == 0 && clock64() - start < 5'000'000'000;) {
  }
}

} // namespace

// compute-sanitizer runs one kernel at a time.
BOOST_TEST_DECORATOR(*boost::unit_test::precondition(test::at_full_size))
BOOST_AUTO_TEST_CASE_TEMPLATE(a_call_waits_for_its_own_stream_alone, B, test::back_ends) {
  cudaStream_t busy = nullptr;
  cudaStream_t mine = nullptr;
  int* flag = nullptr;
  BOOST_REQUIRE(cudaStreamCreate(&busy) == cudaSuccess && cudaStreamCreate(&mine) == cudaSuccess);
  BOOST_REQUIRE(cudaMallocHost(&flag, sizeof(int)) == cudaSuccess);
  auto policy = B::policy;
  policy.stream = mine;
  const auto work = [&] {
    const auto odd = views::iota(0, 100'000) | sl::compact(test::is_odd{}) | sl::to<sl::device_vector>(policy);
    return sl::sum(policy, odd);
  };
  work(); // Loading a kernel for the first time may wait for the whole device.

  *flag = 0;
  wait_for<<<1, 1, 0, busy>>>(flag);
  BOOST_TEST(work() == 2'500'000'000);
  BOOST_TEST(cudaStreamQuery(busy) == cudaErrorNotReady);
  *flag = 1;

  const sl::device_vector<int> outlives_its_stream(sl::on(cuda::stream_ref(mine)), 10, 1);
  BOOST_REQUIRE(cudaStreamDestroy(mine) == cudaSuccess && cudaStreamDestroy(busy) == cudaSuccess);
  BOOST_REQUIRE(cudaDeviceSynchronize() == cudaSuccess && cudaFreeHost(flag) == cudaSuccess);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(someone_elses_old_error_is_not_ours, B, test::back_ends) {
  const sl::device_vector<int> x{1, 2, 3};
  cudaDeviceProp ignored{};
  BOOST_TEST(cudaGetDeviceProperties(&ignored, 100) != cudaSuccess);
  BOOST_TEST(sl::sum(B::policy, x) == 6);
  cudaGetLastError();
}

BOOST_AUTO_TEST_CASE(memory_from_cuda_malloc_pitch) {
  float* memory = nullptr;
  std::size_t pitch = 0;
  BOOST_REQUIRE(cudaMallocPitch(&memory, &pitch, 3 * sizeof(float), 2) == cudaSuccess);
  const sl::pitched_view<float> v(memory, 2, 3, sl::pitch{pitch});
  sl::copy(std::vector<float>{1, 2, 3, 4, 5, 6}, v);
  BOOST_TEST(sl::sum(v) == 21.F);
  BOOST_REQUIRE(cudaFree(memory) == cudaSuccess);
}

BOOST_AUTO_TEST_CASE(halves_add_up_in_float) {
  BOOST_TEST(sl::sum(sl::device_vector<__half>(5000, __half(1.F))) == 5000.F);
  BOOST_TEST(sl::find(sl::device_vector<__half>(std::vector{1.F, 3.F, 2.F}), 2.F) == 2);
  BOOST_TEST(sl::argmax(sl::device_vector<__half>(std::vector{1.F, 3.F, 2.F})).index == 1);
}

BOOST_AUTO_TEST_CASE(a_device_lambda_with_a_stated_result_works) {
  const sl::device_vector<int> x{1, 2, 3};
  BOOST_TEST((x | sl::transform([] __device__(int v) -> double { return v / 2.0; }) | sl::sum) == 3.0);
}

BOOST_AUTO_TEST_CASE(host_memory_is_refused_or_read_but_never_breaks_the_gpu) {
  std::vector<int> host{1, 2, 3};
  try {
    BOOST_TEST(sl::sum(sl::span(host.data(), 3) | views::reverse) == 6); // Some GPUs can read it.
  } catch (const sl::cuda_error& refusal) {
    BOOST_TEST(test::mentions({"sum", "given host memory"})(refusal));
  }
  sl::pinned_vector<int> pinned{1, 2, 3};
  BOOST_TEST(sl::sum(sl::span(pinned.data(), 3)) == 6);
}

#endif

BOOST_AUTO_TEST_SUITE_END()
