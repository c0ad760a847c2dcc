// Whole jobs written as one pipeline, and bins of every kind, against the limit.
#include "data.hpp"

#include <thrust/count.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

struct neighbours_mean {
  SLUICE_FN float operator()(float up, float down, float left, float right) const {
    return (up + down + left + right) / 4;
  }
};

struct squared_difference {
  SLUICE_FN float operator()(float a, float b) const { return (a - b) * (a - b); }
};

void jacobi_step() {
  constexpr int side = 10'000;
  constexpr int inner = side - 2;
  const auto cells = random_vector<float>(std::size_t{side} * side);
  sl::device_vector<float> next_cells(cells.size());
  const auto block = [&](int row, int col) {
    return sl::pitched_view(cells.data(), side, side).block(row, col, inner, inner);
  };
  const auto next = sl::pitched_view(next_cells.data(), side, side).block(1, 1, inner, inner);

  float residual = 0;
  const auto step = [&] {
    const auto relaxed = sl::views::zip(block(0, 1), block(2, 1), block(1, 0), block(1, 2)) |
                         sl::transform(neighbours_mean{}) | sl::views::tee(next);
    residual = sl::views::zip(relaxed, block(1, 1)) | sl::transform(squared_difference{}) | sl::sum;
  };
  const float* const x = cells.data();
  const float* const y = next_cells.data();
  const auto moved = [=] SLUICE_FN(int i) -> double {
    const int at = (((i / inner) + 1) * side) + (i % inner) + 1;
    const bool is_stored = y[at] == neighbours_mean{}(x[at - side], x[at + side], x[at - 1], x[at + 1]);
    return is_stored ? squared_difference{}(y[at], x[at]) : 1e9;
  };
  const thrust::counting_iterator<int> zero(0);
  compare({"Jacobi step with its residual, 10000 x 10000",
           step,
           {limit(cells.size() * sizeof(float), cells.size() * sizeof(float))},
           [&] {
             return close(residual,
                          thrust::transform_reduce(cached(), zero, zero + (inner * inner), moved, 0., std::plus<>{}));
           }});
}

/// Each key is even over `bins`, or else it is the last.
struct key_among {
  int bins;
  bool all_in_one;
  SLUICE_FN int operator()(float chance) const {
    return all_in_one ? bins - 1 : static_cast<int>(static_cast<double>(chance) * bins);
  }
};

template <class T, int N> struct sums_of {
  T at[N];

  SLUICE_FN friend sums_of operator+(sums_of a, const sums_of& b) {
    for (int m = 0; m < N; ++m) {
      a.at[m] += b.at[m];
    }
    return a;
  }
};

/// Calls `use(label, keys, how many are in the last bin)` with even keys, and then with all in one bin.
template <class Use> void with_keys(std::size_t size, int bins, Use use) {
  for (const bool all_in_one : {false, true}) {
    const auto keys =
        random_vector<float>(size) | sl::transform(key_among{bins, all_in_one}) | sl::to<sl::device_vector>();
    use(std::to_string(bins) + (all_in_one ? " bins, all in one" : " bins"), keys,
        static_cast<std::size_t>(thrust::count(cached(), keys.data(), keys.data() + size, bins - 1)));
  }
}

void counts_in(int bins) {
  with_keys(gibibyte / sizeof(int), bins, [&](const std::string& label, const auto& keys, std::size_t in_last) {
    sl::device_vector<std::size_t> counts(bins);
    compare({"counts in " + label,
             [&] { sl::histogram(keys, counts); },
             {limit(gibibyte, 0)},
             [&] { return sl::to_host(counts).back() == in_last; }});
  });
}

struct value_in_bin {
  const int* keys;
  const float* values;
  int bin;
  SLUICE_FN float operator()(int i) const { return keys[i] == bin ? values[i] : 0; }
};

void maxima_in(int bins) {
  const auto values = random_vector<float>(gibibyte / 8, 2);
  with_keys(values.size(), bins, [&](const std::string& label, const auto& keys, std::size_t /*in_last*/) {
    sl::device_vector<float> most(bins);
    const value_in_bin if_last{keys.data(), values.data(), bins - 1};
    const thrust::counting_iterator<int> zero(0);
    compare({"float maxima in " + label,
             [&] { sl::reduce_by_index(keys, values, most, cuda::maximum<>{}); },
             {limit(gibibyte, 0)},
             [&] {
               return most[bins - 1] == thrust::transform_reduce(cached(), zero, zero + static_cast<int>(values.size()),
                                                                 if_last, 0.F, cuda::maximum<>{});
             },
             [&] { sl::fill(most, 0); }});
  });
}

template <class T> void structs_in(int bins) {
  const sl::device_vector<T> values(gibibyte / (sizeof(T) + sizeof(int)), T{{1}});
  with_keys(values.size(), bins, [&](const std::string& label, const auto& keys, std::size_t in_last) {
    sl::device_vector<T> sums(bins);
    compare({std::to_string(sizeof(T)) + "-byte sums in " + label,
             [&] { sl::reduce_by_index(keys, values, sums); },
             {limit(gibibyte, 0)},
             [&] { return static_cast<std::size_t>(sl::to_host(sums).back().at[0]) == in_last; },
             [&] { sl::fill(sums, T{}); }});
  });
}

void run_composed() {
  jacobi_step();
  for (const int bins : {1'000, 65'536, 1 << 20}) {
    counts_in(bins);
  }
  for (const int bins : {100, 1'000, 1 << 20}) {
    maxima_in(bins);
  }
  for (const int bins : {6, 1'000}) {
    structs_in<sums_of<int, 3>>(bins);
    structs_in<sums_of<int, 7>>(bins);
    structs_in<sums_of<double, 8>>(bins);
  }
}

const suite composed("composed", run_composed);

} // namespace
} // namespace bench
