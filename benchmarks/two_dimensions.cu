// Work on rows, columns and segments of about 1 GiB of floats.
#include "data.hpp"

#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

namespace bench {
namespace {

constexpr std::size_t elements = gibibyte / sizeof(float);

struct times {
  int factor;
  SLUICE_FN int operator()(int i) const { return i * factor; }
};
struct over {
  int divisor;
  SLUICE_FN int operator()(int i) const { return i / divisor; }
};

template <class F> auto counted(F f) { return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), f); }

/// Checks the first and last of some lines against the host.
template <class Line, class IsRight> bool ends_are_right(std::size_t lines, Line line, IsRight is_right) {
  return is_right(0, sl::to_host(line(0))) && is_right(lines - 1, sl::to_host(line(lines - 1)));
}

double sum_of(const std::vector<float>& line) { return std::accumulate(line.begin(), line.end(), 0.0); }

void row_and_column_reductions(const sl::device_vector<float>& x, row_layout layout) {
  const auto m = layout.over(x);
  const std::size_t rows = m.rows();
  const std::size_t cols = m.cols();
  const std::string length = layout.name();
  sl::device_vector<float> sums(std::max(rows, cols));
  sl::device_vector<sl::indexed<float>> greatest(sums.size());
  const auto sum_is_right = [&](std::size_t i, const auto& line) { return close(sums[i], sum_of(line)); };
  const auto argmax_is_right = [&](std::size_t i, const auto& line) {
    return greatest[i].get().index == std::ranges::max_element(line) - line.begin();
  };
  const auto row = [&](std::size_t i) { return m.row(i); };
  const auto col = [&](std::size_t j) { return m.col(j); };
  const auto moving = [&](std::size_t written) { return limit(m.size() * sizeof(float), written); };

  sl::device_vector<float> theirs(rows);
  const auto starts = counted(times{static_cast<int>(cols)});
  const auto keys = counted(over{static_cast<int>(cols)});
  std::vector<contender> peers{moving(rows * sizeof(float))};
  if (std::has_single_bit(cols) && cols >= 8) {
    peers.push_back(cub_call([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.data(), theirs.data(), static_cast<int>(rows), starts,
                                             starts + 1);
    }));
    peers.push_back({"Thrust", [&] {
                       thrust::reduce_by_key(cached(), keys, keys + static_cast<int>(m.size()), x.data(),
                                             thrust::make_discard_iterator(), theirs.data());
                     }});
  }
  compare({"row sums" + length, [&] { sl::per_row(sl::sum)(m, sums); }, peers,
           [&] { return ends_are_right(rows, row, sum_is_right); }});
  compare({"row argmax" + length,
           [&] { sl::per_row(sl::argmax)(m, greatest); },
           {moving(rows * sizeof(sl::indexed<float>))},
           [&] { return ends_are_right(rows, row, argmax_is_right); }});

  // A long column is slow to fetch alone, so it is copied out on the device.
  const auto gathered = [&](std::size_t j) { return col(j) | sl::to<sl::device_vector>(); };
  compare({"column sums" + length,
           [&] { sl::per_col(sl::sum)(m, sums); },
           {moving(cols * sizeof(float))},
           [&] { return sum_is_right(cols - 1, sl::to_host(gathered(cols - 1))); }});
  compare({"column argmax" + length,
           [&] { sl::per_col(sl::argmax)(m, greatest); },
           {moving(cols * sizeof(sl::indexed<float>))},
           [&] { return argmax_is_right(cols - 1, sl::to_host(gathered(cols - 1))); }});
}

void segment_sums(const sl::device_vector<float>& x, const std::string& lengths, const std::vector<int>& ends) {
  const sl::device_vector<int> offsets(ends);
  const std::size_t segments = ends.size() - 1;
  sl::device_vector<float> ours(segments);
  sl::device_vector<float> theirs(segments);
  compare({"segment sums, " + lengths,
           [&] { sl::per_segment(offsets, sl::sum)(x, ours); },
           {limit((static_cast<std::size_t>(ends.back()) * sizeof(float)) + (ends.size() * sizeof(int)),
                  segments * sizeof(float)),
            cub_call([&](void* scratch, std::size_t& bytes) {
              return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.data(), theirs.data(),
                                                     static_cast<int>(segments), offsets.data(), offsets.data() + 1);
            })},
           [&] { return agree(ours.data(), theirs.data(), segments); }});
}

void pitched_work(const sl::device_vector<float>& x, std::size_t cols) {
  const std::size_t stride = (cols + 127) / 128 * 128; // As cudaMallocPitch pads.
  const std::size_t rows = elements / stride;
  const sl::pitched_view<const float> m(x.data(), rows, cols, sl::pitch{stride * sizeof(float)});
  const std::string shape = std::to_string(rows) + " x " + std::to_string(cols);
  const contender copy = limit(m.size() * sizeof(float), m.size() * sizeof(float));
  const auto bias = random_vector<float>(cols, 2);
  const float corner = x[((rows - 1) * stride) + cols - 1];
  sl::device_matrix<float> out(rows, cols);
  compare({"add a row to pitched " + shape,
           [&] { sl::transform(m, sl::views::broadcast_row(bias, rows), out, std::plus<>{}); },
           {copy},
           [&] { return out(rows - 1, cols - 1) == corner + bias.back(); }});
  out = sl::device_matrix<float>(cols, rows);
  compare({"transpose " + shape,
           [&] { sl::views::transpose(m) | sl::into(out); },
           {copy},
           [&] { return out(cols - 1, rows - 1) == corner && out(1, 0) == x[1]; }});
}

const suite rows("rows", [] {
  const auto x = random_vector<float>(elements);
  for (const std::size_t cols : {2, 3, 8, 17, 33, 64, 129, 256, 511, 513, 1024, 4099, 16'384, 262'145, 1 << 24}) {
    row_and_column_reductions(x, {cols});
  }
  row_and_column_reductions(x, {131, 132});
  row_and_column_reductions(x, {4099, 4100});
});

const suite segments("segments", [] {
  const auto x = random_vector<float>(elements);
  segment_sums(x, "power law 0.8", power_law_offsets(0.8, elements));
  segment_sums(x, "power law 1", power_law_offsets(1, elements));
  std::vector<int> ends((1 << 20) + 1);
  std::ranges::generate(ends, [next = -256]() mutable { return next += 256; });
  segment_sums(x, "a million even", ends);
  std::ranges::transform(ends, ends.begin(), [](int end) { return end > 1 << 27 ? static_cast<int>(elements) : 0; });
  segment_sums(x, "one among a million empty", ends);
});

const suite pitched("pitched", [] {
  const auto x = random_vector<float>(elements);
  for (const std::size_t cols : {1000, 16'384, 20'001}) {
    pitched_work(x, cols);
  }
});

} // namespace
} // namespace bench
