// Multiplies matrices: naively and by tiles, as SGEMM, in int8, and by min-plus for all shortest paths.
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <cuda/functional>

namespace sl = sluice;

namespace {

constexpr std::size_t rows = 301;
constexpr std::size_t depth = 403;
constexpr std::size_t cols = 257;

using matrix = sl::pitched_view<const float>;

SLUICE_FN float row_times_col(matrix a, matrix b, sl::index_t i, sl::index_t j) {
  float sum = 0;
  for (std::size_t k = 0; k < a.cols(); ++k) {
    sum += a[i][k] * b[k][j];
  }
  return sum;
}

/// Each result reads its own row and column, where `sl::matmul` shares them through tiles.
void naive_matmul(matrix a, matrix b, sl::pitched_view<float> c) {
  const auto element = [=] SLUICE_FN(sl::index_t i, sl::index_t j) { return row_times_col(a, b, i, j); };
  sl::transform(sl::views::indices(c.rows(), c.cols()), c, element);
}

template <class T> std::vector<double> plain_product(const std::vector<T>& a, const std::vector<T>& b) {
  std::vector<double> c(rows * cols);
  for (std::size_t at = 0; at < c.size(); ++at) {
    for (std::size_t k = 0; k < depth; ++k) {
      c[at] += static_cast<double>(a[(at / cols * depth) + k]) * b[(k * cols) + (at % cols)];
    }
  }
  return c;
}

/// Of the second run, because the first loads the kernels.
template <class Work> double milliseconds(Work work) {
  work();
  sl::event start;
  sl::event stop;
  start.record();
  work();
  stop.record();
  return (stop - start).count();
}

void floats() {
  const std::vector<float> host_a = example::random_floats(1, rows * depth);
  const std::vector<float> host_b = example::random_floats(2, depth * cols);
  const std::vector<float> host_c = example::random_floats(3, rows * cols);
  const std::vector<double> product = plain_product(host_a, host_b);
  const sl::device_matrix<float> a(rows, depth, host_a);
  const sl::device_matrix<float> b(depth, cols, host_b);
  sl::device_matrix<float> naive(rows, cols);
  sl::device_matrix<float> tiled(rows, cols);

  const double naive_time = milliseconds([&] { naive_matmul(a, b, naive); });
  const double tiled_time = milliseconds([&] { sl::matmul(a, b, tiled); });
  example::check_close(naive, [&](std::size_t at) { return product[at]; }, "naive");
  example::check_close(tiled, [&](std::size_t at) { return product[at]; }, "tiled");
  std::printf("  at %zu x %zu x %zu, naive takes %.3f ms and tiled %.3f ms\n", rows, cols, depth, naive_time,
              tiled_time);

  sl::device_matrix<float> c(rows, cols, host_c);
  sl::matmul(a, b, c, sl::scale{0.5F, -2.F});
  example::check_close(c, [&](std::size_t at) { return (0.5 * product[at]) - (2 * host_c[at]); }, "c = 0.5 a b - 2 c");
}

void bytes() {
  const auto random_bytes = [](unsigned seed, std::size_t count) {
    const std::vector<float> values = example::random_floats(seed, count, -128, 127);
    return std::vector<std::int8_t>(values.begin(), values.end());
  };
  const std::vector<std::int8_t> host_a = random_bytes(4, rows * depth);
  const std::vector<std::int8_t> host_b = random_bytes(5, depth * cols);
  const sl::device_matrix<std::int8_t> a(rows, depth, host_a);
  const sl::device_matrix<std::int8_t> b(depth, cols, host_b);

  const sl::device_matrix<std::int32_t> c = sl::matmul(a, b);

  const std::vector<double> product = plain_product(host_a, host_b);
  example::check_close(c, [&](std::size_t at) { return product[at]; }, "int8, summed in int32", 0);
}

/// With min for + and + for x, squaring the best routes of up to n roads gives those of up to 2n.
sl::device_matrix<float> shortest_paths(sl::device_matrix<float> distances) {
  const sl::semiring min_plus{cuda::minimum<>{}, std::plus<>{}, INFINITY};
  for (std::size_t roads = 1; roads + 1 < distances.rows(); roads *= 2) {
    distances = sl::matmul(distances, distances, min_plus);
  }
  return distances;
}

void routes(std::size_t towns) {
  // One-way roads of whole lengths: a ring, and a road from each town to any other.
  std::mt19937 engine(6);
  std::vector<float> best(towns * towns, INFINITY);
  for (std::size_t from = 0; from < towns; ++from) {
    for (const std::size_t to : {(from + 1) % towns, std::size_t{engine() % towns}}) {
      best[(from * towns) + to] = static_cast<float>(1 + (engine() % 99));
    }
    best[(from * towns) + from] = 0;
  }

  const sl::device_matrix<float> distances = shortest_paths({towns, towns, best});

  for (std::size_t via = 0; via < towns; ++via) { // Floyd and Warshall's algorithm.
    for (std::size_t at = 0; at < best.size(); ++at) {
      best[at] = std::min(best[at], best[(at / towns * towns) + via] + best[(via * towns) + (at % towns)]);
    }
  }
  example::check_close(distances, [&](std::size_t at) { return best[at]; }, "shortest paths, by min-plus", 0);
}

} // namespace

int main() {
  return example::run([] {
    floats();
    bytes();
    routes(200);
  });
}
