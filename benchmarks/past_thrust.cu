// Bit masks, bins and expansion on about 1 GiB.
#include "data.hpp"

#include <cub/device/device_histogram.cuh>
#include <thrust/count.h>

namespace bench {
namespace {

constexpr std::size_t floats = (gibibyte / sizeof(float)) - 1001;

struct above {
  float limit;
  SLUICE_FN bool operator()(float v) const { return v > limit; }
};
struct pass_if_set {
  SLUICE_FN float operator()(float gradient, bool active) const { return active ? gradient : 0; }
};
struct pass_if_above {
  SLUICE_FN float operator()(float gradient, float input) const { return input > 0.5F ? gradient : 0; }
};

/// A bin from a uniform value. A high power puts most of them in the first few.
struct to_key {
  int bins;
  float power;
  SLUICE_FN int operator()(float u) const {
    return static_cast<int>(std::pow(u, power) * 0.999F * static_cast<float>(bins));
  }
};
struct offset_by {
  SLUICE_FN float operator()(float v, sl::index_t k) const { return v + static_cast<float>(k); }
};

std::size_t count_above(const float* values, std::size_t size, float limit) {
  return static_cast<std::size_t>(thrust::count_if(thrust::device, values, values + size, above{limit}));
}

void masks(const sl::device_vector<float>& x) {
  const std::size_t set = count_above(x.data(), floats, 0.5F);
  sl::bit_mask mask(floats);
  sl::device_vector<float> ours(floats);
  sl::device_vector<float> theirs(floats);
  compare({"make a mask",
           [&] { sl::transform(x, mask, above{0.5F}); },
           {limit(floats * sizeof(float), floats / 8)},
           [&] { return sl::count(mask, true) == set; }});
  compare({"select by a mask",
           [&] { x | sl::views::select(mask) | sl::into(ours); },
           {limit((floats * sizeof(float)) + (floats / 8), set * sizeof(float))},
           [&] { return count_above(ours.data(), set, 0.5F) == set; }});

  const auto gradient = random_vector<float>(floats, 2);
  compare({"ReLU backward from a mask",
           [&] { sl::transform(gradient, mask, ours, pass_if_set{}); },
           {{"from floats", [&] { sl::transform(gradient, x, theirs, pass_if_above{}); }},
            limit((floats * sizeof(float)) + (floats / 8), floats * sizeof(float))},
           [&] { return agree(ours.data(), theirs.data(), floats); }});
}

void histogram_of_bytes() {
  const auto bytes = random_vector<std::uint8_t>(gibibyte - 1001);
  sl::device_vector<unsigned> ours(256);
  sl::device_vector<unsigned> theirs(256);
  compare({"histogram of bytes",
           [&] { sl::histogram(bytes, ours); },
           {cub_call([&](void* scratch, std::size_t& size) {
              return cub::DeviceHistogram::HistogramEven(scratch, size, bytes.data(), theirs.data(), 257, 0, 256,
                                                         static_cast<int>(bytes.size()));
            }),
            limit(bytes.size(), 0)},
           [&] { return ours == theirs; }});
}

void sums_into_bins(const sl::device_vector<float>& x) {
  const auto values = x.subspan(0, floats / 2);
  const auto uniform = random_vector<float>(values.size(), 2);
  const double total = sl::sum(values);
  for (const to_key spread :
       {to_key{1, 1}, {2, 1}, {10, 1}, {100, 1}, {1000, 1}, {1000, 4}, {1000, 20}, {100'000, 1}}) {
    const auto keys = uniform | sl::transform(spread) | sl::to<sl::device_vector>();
    sl::device_vector<float> sums(static_cast<std::size_t>(spread.bins));
    compare(
        {"sums into " + std::to_string(spread.bins) + " bins, keys u^" + std::to_string(static_cast<int>(spread.power)),
         [&] { sl::reduce_by_index(keys, values, sums); },
         {limit(floats * sizeof(float), 0)},
         [&] { return close(sl::sum(sums), total); },
         [&] { sl::fill(sums, 0); }});
  }
}

void expansion(const sl::device_vector<float>& x, double exponent, const std::string& label) {
  const std::vector<int> ends = power_law_offsets(exponent, floats);
  std::vector<int> lengths(ends.size() - 1);
  std::transform(ends.begin() + 1, ends.end(), ends.begin(), lengths.begin(), std::minus<>{});
  const sl::device_vector<int> counts(lengths);
  const auto sources = x.subspan(0, counts.size());
  sl::device_vector<float> out(floats);
  compare({"expand, power law " + label,
           [&] { sources | sl::views::expand(counts, offset_by{}) | sl::into(out); },
           {limit(counts.size() * 2 * sizeof(int), floats * sizeof(float))},
           [&] {
             return out.back() == x[counts.size() - 1] + static_cast<float>(lengths.back() - 1) &&
                    out[ends[99]] == x[99];
           }});
}

const suite past_thrust("past_thrust", [] {
  const auto x = random_vector<float>(floats);
  masks(x);
  histogram_of_bytes();
  sums_into_bins(x);
  expansion(x, 0.8, "0.8");
  expansion(x, 1, "1");
});

} // namespace
} // namespace bench
