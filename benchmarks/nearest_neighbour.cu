// The nearest-neighbour example's algorithm, on random images of its size that are already on the GPU.
#include "../examples/nearest_neighbour/nearest.hpp"
#include "cublas.hpp"
#include "data.hpp"

#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/transform_iterator.h>

#include <numeric>

namespace bench {
namespace {

constexpr int queries = 10'000;
constexpr int known = 60'000;
constexpr int pixels = 784;

/// cuBLAS's bytes are signed. Shifting every pixel alike changes no distance.
struct centre {
  SLUICE_FN int operator()(std::uint8_t pixel) const { return pixel - 128; }
};

template <class Sum> struct square_as {
  template <class T> SLUICE_FN Sum operator()(T v) const { return static_cast<Sum>(v * v); }
};

struct row_start {
  int length;
  SLUICE_FN int operator()(int row) const { return row * length; }
};

template <class Sum> struct distance_at {
  const Sum* norms;
  const Sum* dots;
  SLUICE_FN Sum operator()(unsigned i) const { return norms[i % known] - (2 * dots[i]); }
};

/// Norms by CUB, dot products by cuBLAS, and then a CUB argmin that forms each distance as it reads it.
/// The images are converted to `T` beforehand, and that is not timed.
template <class T, class Sum> struct peer_job {
  sl::device_vector<T> a{std::size_t{queries} * pixels, sl::uninitialized};
  sl::device_vector<T> b{std::size_t{known} * pixels, sl::uninitialized};
  sl::device_vector<Sum> norms{known, sl::uninitialized};
  sl::device_vector<Sum> dots{std::size_t{queries} * known, sl::uninitialized};
  sl::device_vector<cub::KeyValuePair<int, Sum>> found{queries, sl::uninitialized};
  std::vector<contender> stages;

  peer_job(fashion::images from_a, fashion::images from_b, cudaDataType_t operands, cudaDataType_t result,
           cublasComputeType_t compute) {
    sl::transform(sl::span(from_a.data(), a.size()), a, centre{});
    sl::transform(sl::span(from_b.data(), b.size()), b, centre{});
    const auto starts = [](int length) {
      return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), row_start{length});
    };
    const auto squares = thrust::make_transform_iterator(b.data(), square_as<Sum>{});
    const auto distances = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                                           distance_at<Sum>{norms.data(), dots.data()});
    stages = {cub_call([=, this](void* scratch, std::size_t& bytes) {
                return cub::DeviceSegmentedReduce::Sum(scratch, bytes, squares, norms.data(), known, starts(pixels),
                                                       starts(pixels) + 1);
              }),
              cublas_call({queries, known, pixels, true, operands, result, compute, a.data(), b.data(), dots.data()}),
              cub_call([=, this](void* scratch, std::size_t& bytes) {
                return cub::DeviceSegmentedReduce::ArgMin(scratch, bytes, distances, found.data(), queries,
                                                          starts(known), starts(known) + 1);
              })};
  }

  void run() const {
    for (const contender& stage : stages) {
      stage.run();
    }
  }

  [[nodiscard]] int agreements(const sl::device_matrix<fashion::neighbour>& ours) const {
    const auto mine = sl::to_host(ours.view().col(0));
    return std::inner_product(mine.begin(), mine.end(), sl::to_host(found).begin(), 0, std::plus<>{},
                              [](auto x, auto y) { return x.index == y.key; });
  }
};

const suite job("nearest_neighbour", [] {
  const auto query_pixels = random_vector<std::uint8_t>(std::size_t{queries} * pixels, 1);
  const auto known_pixels = random_vector<std::uint8_t>(std::size_t{known} * pixels, 2);
  const fashion::images a(query_pixels.data(), queries, pixels);
  const fashion::images b(known_pixels.data(), known, pixels);
  sl::device_matrix<fashion::neighbour> ours;
  const auto find = [&](std::size_t k) { ours = fashion::nearest(a, b, fashion::squared_norms(b).view(), k); };
  const auto fused = [&] { find(1); };

  const peer_job<std::int8_t, int> exact(a, b, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  compare({"nearest neighbour, against int8",
           fused,
           {{"cuBLAS and CUB", [&] { exact.run(); }}, {"product alone", exact.stages[1].run}},
           [&] { return exact.agreements(ours) == queries; }});
  for (const std::size_t k : {5, 50}) {
    compare({"the " + std::to_string(k) + " nearest, against the peer's one",
             [&] { find(k); },
             {{"cuBLAS and CUB", [&] { exact.run(); }}},
             [&] { return exact.agreements(ours) == queries; }});
  }

  // Floats round these sums, so a near tie may fall the other way.
  const peer_job<float, float> rounded(a, b, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  compare({"nearest neighbour, against SGEMM",
           fused,
           {{"cuBLAS and CUB", [&] { rounded.run(); }}, {"product alone", rounded.stages[1].run}},
           [&] { return rounded.agreements(ours) >= queries - 10; }});
});

} // namespace
} // namespace bench
