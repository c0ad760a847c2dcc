// Transform, reduce and compaction on about 1 GiB.
#include "data.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/copy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

/// No power of two, nor a multiple of any tile.
template <class T> constexpr int length = static_cast<int>(gibibyte / sizeof(T)) - 1001;

struct affine {
  template <class T> SLUICE_FN T operator()(T v) const { return static_cast<T>((v * 3) + 1); }
};
struct square {
  SLUICE_FN float operator()(float v) const { return v * v; }
};
struct product {
  SLUICE_FN float operator()(thrust::tuple<float, float> t) const { return thrust::get<0>(t) * thrust::get<1>(t); }
};
template <class T> struct below {
  T limit;
  SLUICE_FN bool operator()(T v) const { return v < limit; }
};

template <class T> void transforms(const std::string& type) {
  constexpr std::size_t n = length<T>;
  const auto x = random_vector<T>(n);
  const auto y = random_vector<T>(n, 2);
  sl::device_vector<T> ours(n);
  sl::device_vector<T> theirs(n);
  const auto check = [&] { return agree(ours.data(), theirs.data(), n); };
  const auto async = thrust::cuda::par_nosync;
  compare({"transform " + type,
           [&] { sl::transform(x, ours, affine{}); },
           {limit(n * sizeof(T), n * sizeof(T)),
            {"Thrust", [&] { thrust::transform(async, x.data(), x.data() + n, theirs.data(), affine{}); }}},
           check});
  // A memcpy that moves as many bytes in all.
  compare({"transform two " + type,
           [&] { sl::transform(x, y, ours, cuda::std::plus<T>{}); },
           {limit(n * sizeof(T) * 3 / 2, n * sizeof(T) * 3 / 2),
            {"Thrust",
             [&] { thrust::transform(async, x.data(), x.data() + n, y.data(), theirs.data(), cuda::std::plus<T>{}); }}},
           check});
}

template <class T> void count_if(const std::string& type, below<T> keep) {
  constexpr int n = length<T>;
  const auto x = random_vector<T>(n);
  const auto flags = thrust::make_transform_iterator(x.data(), keep);
  sl::device_vector<int> theirs(1);
  std::size_t ours = 0;
  compare({"count_if " + type,
           [&] { ours = sl::count_if(x, keep); },
           {cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceReduce::Sum(scratch, bytes, flags, theirs.data(), n);
            }),
            limit(n * sizeof(T), 0)},
           [&] { return std::cmp_equal(ours, theirs[0].get()); }});
}

void reductions() {
  constexpr int n = length<float>;
  const auto x = random_vector<float>(n);
  const contender read_once = limit(n * sizeof(float), 0);
  sl::device_vector<float> theirs(1);
  float ours = 0;
  const auto check = [&] { return close(ours, theirs[0]); };

  compare({"sum float",
           [&] { ours = sl::sum(x); },
           {cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceReduce::Sum(scratch, bytes, x.data(), theirs.data(), n);
            }),
            read_once},
           check});

  const auto maximum = [] SLUICE_FN(float a, float b) { return a < b ? b : a; };
  compare({"reduce float, in order",
           [&] { ours = sl::reduce(x, 0.F, maximum); },
           {cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceReduce::Reduce(scratch, bytes, x.data(), theirs.data(), n, maximum, 0.F);
            }),
            read_once},
           check});

  sl::device_vector<sl::index_t> their_index(1);
  sl::indexed<float> greatest{};
  compare({"argmax float",
           [&] { greatest = sl::argmax(x); },
           {cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceReduce::ArgMax(scratch, bytes, x.data(), theirs.data(), their_index.data(), n);
            }),
            read_once},
           [&] { return greatest.index == their_index[0]; }});

  constexpr int half = n / 8 * 4;
  const auto products =
      thrust::make_transform_iterator(thrust::make_zip_iterator(x.data(), x.data() + half), product{});
  compare({"dot product by zip",
           [&] {
             ours = sl::views::zip(x.subspan(0, half), x.subspan(half, half)) | sl::transform(std::multiplies<>{}) |
                    sl::sum;
           },
           {cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceReduce::Sum(scratch, bytes, products, theirs.data(), half);
            }),
            read_once},
           check});

  constexpr below<float> keep{0.5F};
  sl::device_vector<float> kept(n);
  float their_energy = 0;
  compare({"compact | transform | sum",
           [&] { ours = x | sl::compact(keep) | sl::transform(square{}) | sl::sum; },
           {{"Thrust",
             [&] {
               float* end = thrust::copy_if(cached(), x.data(), x.data() + n, kept.data(), keep);
               their_energy = thrust::transform_reduce(cached(), kept.data(), end, square{}, 0.F, cuda::std::plus<>{});
             }},
            {"Thrust, fused by hand",
             [&] {
               const auto kept_square = [keep] SLUICE_FN(float v) { return keep(v) ? v * v : 0; };
               their_energy =
                   thrust::transform_reduce(cached(), x.data(), x.data() + n, kept_square, 0.F, cuda::std::plus<>{});
             }},
            read_once},
           [&] { return close(ours, their_energy); }});

  count_if<float>("float", keep);
  count_if<std::uint8_t>("uint8", {128});
}

template <class T> void compactions(const std::string& type, double range) {
  constexpr int n = length<T>;
  const auto x = random_vector<T>(n);
  sl::device_vector<T> ours(n);
  sl::device_vector<T> theirs(n);
  sl::device_vector<int> their_count(1);
  std::vector<double> ratios;
  for (const int percent : {1, 50, 99}) {
    const below<T> keep{static_cast<T>((range * percent / 100) + (range > 1 ? 0.5 : 0))};
    std::size_t count = 0;
    ratios.push_back(compare(
        {"compact " + type + ", keeping " + std::to_string(percent) + "%",
         [&] { count = sl::compact(x, ours, keep); },
         {cub_call([&](void* scratch, std::size_t& bytes) {
            return cub::DeviceSelect::If(scratch, bytes, x.data(), theirs.data(), their_count.data(), n, keep);
          }),
          limit(n * sizeof(T), n * sizeof(T) / 100 * static_cast<std::size_t>(percent))},
         [&] { return std::cmp_equal(count, their_count[0].get()) && agree(ours.data(), theirs.data(), count); }}));
  }
  summarise("compact " + type, ratios);
}

const suite streaming("streaming", [] {
  transforms<std::uint8_t>("uint8");
  transforms<std::uint16_t>("uint16");
  transforms<float>("float");
  transforms<double>("double");
  reductions();
  compactions<float>("float", 1);
  compactions<std::uint8_t>("uint8", 256);
});

} // namespace
} // namespace bench
