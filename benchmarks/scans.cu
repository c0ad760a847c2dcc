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

void scans_along_rows(const sl::device_vector<float>& x, sl::device_vector<float>& y, row_layout layout) {
  const auto in = layout.over(x);
  const auto out = layout.over(y);
  const contender copy = limit(in.size() * sizeof(float), in.size() * sizeof(float));
  const auto last_row = sl::to_host(in.row(in.rows() - 1));
  const auto last_result = [&] { return sl::to_host(out.row(in.rows() - 1)).back(); };

  compare({"row scan" + layout.name(),
           [&] { sl::per_row(sl::inclusive_scan)(in, out); },
           {copy},
           [&] { return close(last_result(), std::accumulate(last_row.begin(), last_row.end(), 0.0)); }});
  if (in.cols() >= 32 && in.cols() <= 16'384) {
    const auto softmax = sl::per_row(sl::reduce_then(sl::transform(of_one{}) | sl::reduce(of_both{}), share{}));
    const auto add_exp = [](double sum, double v) { return sum + std::exp(v); };
    const double expected = std::exp(last_row.back()) / std::accumulate(last_row.begin(), last_row.end(), 0.0, add_exp);
    compare(
        {"softmax" + layout.name(), [&] { softmax(in, out); }, {copy}, [&] { return close(last_result(), expected); }});
  }
  if (in.cols() == 1024) {
    compare({"column scan" + layout.name(),
             [&] { sl::per_col(sl::inclusive_scan)(in, out); },
             {copy},
             [&] { return close(last_result(), sl::sum(in.col(in.cols() - 1))); }});
  }
}

const suite scans("scans", [] {
  flat_scan<float>("float");
  flat_scan<std::int32_t>("int32");
  flat_scan<std::uint16_t>("uint16");
  flat_scan<std::uint8_t>("uint8");
});

const suite row_scans("row_scans", [] {
  const auto x = random_vector<float>(gibibyte / sizeof(float));
  sl::device_vector<float> y(x.size());
  for (const std::size_t cols :
       {2, 17, 32, 33, 100, 513, 1024, 2049, 4096, 5001, 9001, 16'384, 20'001, 100'001, 1 << 24}) {
    scans_along_rows(x, y, {cols});
  }
  scans_along_rows(x, y, {131, 132});
  scans_along_rows(x, y, {4099, 4100});
});

} // namespace
} // namespace bench
