// Scans, row scans and softmax on about 1 GiB.
#include "data.hpp"

#include <cub/device/device_scan.cuh>

namespace bench {
namespace {

template <class T> void flat_scan(const std::string& type) {
  constexpr int n = static_cast<int>(gibibyte / sizeof(T)) - 1001;
  const auto x = random_vector<T>(n);
  sl::device_vector<T> ours(n);
  sl::device_vector<T> theirs(n);
  compare({"scan " + type,
           [&] { sl::inclusive_scan(x, ours); },
           {cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceScan::InclusiveSum(scratch, bytes, x.data(), theirs.data(), n);
            }),
            limit(n * sizeof(T), n * sizeof(T))},
           [&] { return agree(ours.data(), theirs.data(), n); }});
}

/// The greatest element so far, and the sum of each element's exponential relative to it.
struct exponentials {
  float greatest;
  float sum;
};

struct of_one {
  SLUICE_FN exponentials operator()(float v) const { return {v, 1}; }
};
struct of_both {
  SLUICE_FN exponentials operator()(exponentials a, exponentials b) const {
    const float scale = std::exp(-std::abs(a.greatest - b.greatest));
    return a.greatest < b.greatest ? exponentials{b.greatest, (a.sum * scale) + b.sum}
                                   : exponentials{a.greatest, (b.sum * scale) + a.sum};
  }
};
struct share {
  SLUICE_FN float operator()(float v, exponentials row) const { return std::exp(v - row.greatest) / row.sum; }
};

const suite scans("scans", [] {
  flat_scan<float>("float");
  flat_scan<std::int32_t>("int32");
  flat_scan<std::uint16_t>("uint16");
  flat_scan<std::uint8_t>("uint8");

  const auto x = random_vector<float>(gibibyte / sizeof(float));
  sl::device_vector<float> y(x.size());
  const auto softmax = sl::per_row(sl::reduce_then(sl::transform(of_one{}) | sl::reduce(of_both{}), share{}));
  for (const std::size_t cols : {2, 17, 32, 100, 513, 1024, 2049, 4096, 5001, 16'384, 100'001, 1 << 24}) {
    const sl::pitched_view<const float> in(x.data(), x.size() / cols, cols);
    const sl::pitched_view<float> out(y.data(), in.rows(), cols);
    const std::string length = ", rows of " + std::to_string(cols);
    const contender copy = limit(in.size() * sizeof(float), in.size() * sizeof(float));
    const auto last_row = sl::to_host(in.row(in.rows() - 1));
    const auto last_result = [&] { return y[in.size() - 1].get(); };

    compare({"row scan" + length,
             [&] { sl::per_row(sl::inclusive_scan)(in, out); },
             {copy},
             [&] { return close(last_result(), std::accumulate(last_row.begin(), last_row.end(), 0.0)); }});
    if (cols >= 32 && cols <= 16'384) {
      const auto add_exp = [](double sum, double v) { return sum + std::exp(v); };
      const double expected =
          std::exp(last_row.back()) / std::accumulate(last_row.begin(), last_row.end(), 0.0, add_exp);
      compare({"softmax" + length, [&] { softmax(in, out); }, {copy}, [&] { return close(last_result(), expected); }});
    }
    if (cols == 1024) {
      compare({"column scan" + length,
               [&] { sl::per_col(sl::inclusive_scan)(in, out); },
               {copy},
               [&] { return close(last_result(), sl::sum(in.col(cols - 1))); }});
    }
  }
});

} // namespace
} // namespace bench
