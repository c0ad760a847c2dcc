// Functions of an index, which do their own loading, so that sluice cannot widen it.
#include "data.hpp"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

constexpr int side = 16'001;
constexpr int cells = side * side;

/// `f(i, j)` for each cell of a square of `length`. It reads `floats_read` in all.
template <class F> void of_cells(const std::string& name, int length, std::size_t floats_read, F f) {
  const auto count = static_cast<std::size_t>(length) * length;
  sl::device_vector<float> ours(count);
  sl::device_vector<float> theirs(count);
  const auto by_thrust = [&] {
    thrust::tabulate(cached(), theirs.data(), theirs.data() + count,
                     [=] SLUICE_FN(int at) { return f(at / length, at % length); });
  };
  compare({name,
           [&] { sl::views::indices(length, length) | sl::transform(f) | sl::into(ours); },
           {{"Thrust", by_thrust}, limit(floats_read * sizeof(float), count * sizeof(float))},
           [&] { return agree(ours.data(), theirs.data(), count); }});
}

void run_by_index() {
  const auto all = random_vector<float>(cells);
  const float* const x = all.data();

  const auto element = [=] SLUICE_FN(sl::index_t i) { return x[i]; };
  const thrust::counting_iterator<int> first(0);
  float ours = 0;
  float theirs = 0;
  const auto by_thrust = [&] {
    theirs = thrust::transform_reduce(cached(), first, first + cells, element, 0.F, std::plus<>{});
  };
  compare({"sum of x[i]",
           [&] { ours = sl::views::iota(cells) | sl::transform(element) | sl::sum; },
           {{"Thrust", by_thrust}, limit(cells * sizeof(float), 0)},
           [&] { return close(ours, theirs); }});

  of_cells("identity matrix", side, 0, [] SLUICE_FN(int i, int j) { return i == j ? 1.F : 0.F; });
  of_cells("five-point stencil", side - 2, cells, [=] SLUICE_FN(int i, int j) {
    const float* centre = x + ((i + 1) * side) + j + 1;
    return centre[-side] + centre[-1] + centre[0] + centre[1] + centre[side];
  });

  constexpr int n = 1'000;
  of_cells("naive matmul of 1000 x 1000", n, std::size_t{2} * n * n, [=] SLUICE_FN(int i, int j) {
    float sum = 0;
    for (int k = 0; k < n; ++k) {
      sum += x[(i * n) + k] * x[((n + k) * n) + j];
    }
    return sum;
  });
}

const suite by_index("by_index", run_by_index);

} // namespace
} // namespace bench
