// Solves a sparse system by conjugate gradients, with the iterations captured in a graph.
#include "example.hpp"

#include <sluice/pipeline.hpp>

namespace sl = sluice;

namespace {

using vector = sl::device_vector<double>;

/// Compressed sparse rows: row i has the entries from `offsets[i]` up to `offsets[i + 1]`.
template <template <class...> class Array> struct sparse_matrix {
  Array<int> offsets;
  Array<int> columns;
  Array<double> values;
};

/// y = a x, in which the products are never stored.
void multiply(const sl::stream& stream, const sparse_matrix<sl::device_vector>& a, const vector& x, vector& y) {
  const auto row_sums = sl::per_segment(a.offsets, sl::transform(std::multiplies<>{}) | sl::sum);
  row_sums(sl::async(stream), sl::views::zip(a.values, x | sl::views::gather(a.columns)), y);
}

/// u + sign (top / bottom) v. The two numbers stay on the device, so the host never waits for them.
struct add_multiple {
  double sign;
  sl::span<const double> top;
  sl::span<const double> bottom;

  SLUICE_FN double operator()(double u, double v) const {
    return bottom[0] == 0 ? u : u + (sign * top[0] / bottom[0] * v); // It is 0 once the solution is exact.
  }
};

/// For a symmetric, positive definite `a`.
vector solve(const sparse_matrix<sl::device_vector>& a, const vector& b, double tolerance) {
  constexpr int steps_in_graph = 40;
  vector x(b.size());
  vector r = b; // The residual, b - a x.
  vector p = b; // The direction of the next step.
  vector ap(b.size());
  const double bb = sl::inner_product(b, b);
  sl::device_value<double> rr(bb);
  sl::device_value<double> old_rr;
  sl::device_value<double> pap;

  const sl::stream stream;
  const sl::graph steps = sl::capture(stream, [&] {
    const auto queued = sl::async(stream);
    for (int step = 0; step < steps_in_graph; ++step) {
      multiply(stream, a, p, ap);
      sl::inner_product(sl::async(stream, pap), p, ap);
      sl::transform(queued, x, p, x, add_multiple{1, rr.view(), pap.view()});
      sl::transform(queued, r, ap, r, add_multiple{-1, rr.view(), pap.view()});
      sl::copy(queued, rr.view(), old_rr.view());
      sl::inner_product(sl::async(stream, rr), r, r);
      sl::transform(queued, r, p, p, add_multiple{1, rr.view(), old_rr.view()});
    }
  });

  std::printf("steps  |b - a x| / |b|\n");
  double residual = 1;
  for (std::size_t done = 0; residual > tolerance && done < b.size();) {
    steps.launch(stream);
    stream.wait();
    done += steps_in_graph;
    residual = std::sqrt(rr.get() / bb);
    std::printf("%5zu  %.1e\n", done, residual);
  }
  return x;
}

/// Poisson's equation on a square grid: four times a point, less its neighbours.
sparse_matrix<std::vector> poisson(int side) {
  sparse_matrix<std::vector> a{{0}, {}, {}};
  for (int point = 0; point < side * side; ++point) {
    for (const auto& [down, across] : {std::pair{-1, 0}, {0, -1}, {0, 0}, {0, 1}, {1, 0}}) {
      const int i = (point / side) + down;
      const int j = (point % side) + across;
      if (i >= 0 && i < side && j >= 0 && j < side) {
        a.columns.push_back((i * side) + j);
        a.values.push_back(down == 0 && across == 0 ? 4 : -1);
      }
    }
    a.offsets.push_back(static_cast<int>(a.columns.size()));
  }
  return a;
}

} // namespace

int main() {
  return example::run([] {
    constexpr int side = 100;
    const sparse_matrix<std::vector> a = poisson(side);
    const std::vector<float> answer = example::random_floats(1, side * side);
    std::vector<double> b(answer.size());
    for (std::size_t row = 0; row < b.size(); ++row) {
      for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        b[row] += a.values[entry] * answer[a.columns[entry]];
      }
    }

    std::printf("%zu unknowns and %zu entries\n", b.size(), a.values.size());
    const vector x = solve({sl::device_vector<int>(a.offsets), sl::device_vector<int>(a.columns), vector(a.values)},
                           vector(b), 1e-12);
    example::check_close(x, [&](std::size_t i) { return answer[i]; }, "the solution", 1e-8);
  });
}
