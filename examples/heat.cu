// Finds the steady temperature of a plate by Jacobi steps, captured in a graph, and draws it.
#include "example.hpp"
#include "pictures/pictures.hpp"

#include <sluice/pipeline.hpp>

namespace sl = sluice;

namespace {

using grid = sl::device_matrix<double>;

constexpr int rows = 60;
constexpr int cols = 120;

/// Pipes run through the plate, and hold it at their temperature, from 0 to 100. Elsewhere this is NaN.
struct pipe_at {
  SLUICE_FN double operator()(sl::index_t row, sl::index_t col) const {
    const auto near = [&](int y, int x, int radius) {
      return ((row - y) * (row - y)) + ((col - x) * (col - x)) <= radius * (radius + 1);
    };
    if (near(18, 24, 8) || near(44, 92, 6)) {
      return 100;
    }
    return near(46, 46, 7) || near(12, 76, 5) || col == cols - 1 ? 0 : NAN;
  }
};

struct relax {
  SLUICE_FN double operator()(sl::window<double, 1, 1> at, double pipe) const {
    return std::isnan(pipe) ? (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) / 4 : pipe;
  }
};

struct distance {
  SLUICE_FN double operator()(double a, double b) const { return std::abs(a - b); }
};

grid solve(const grid& pipes, double tolerance) {
  constexpr int steps_in_graph = 2'000;
  grid even(rows, cols);
  grid odd(rows, cols);
  sl::device_value<double> change(tolerance);

  // A clamped border insulates the edges.
  const auto after = [&](const grid& before) {
    return sl::views::zip(before | sl::views::windows<1, 1>(sl::border::clamp), pipes) | sl::transform(relax{});
  };
  const sl::stream stream;
  const sl::graph steps = sl::capture(stream, [&] {
    for (int step = 2; step <= steps_in_graph; step += 2) {
      after(even) | sl::into(sl::async(stream), odd);
      if (step < steps_in_graph) {
        after(odd) | sl::into(sl::async(stream), even);
      }
    }
    // The last step also finds how much it has changed, in the same launch.
    const auto changes = sl::views::zip(after(odd) | sl::views::tee(even), odd) | sl::transform(distance{});
    sl::maximum(sl::async(stream, change), changes);
  });

  std::printf("steps  largest change\n");
  for (int done = steps_in_graph; change.get() >= tolerance; done += steps_in_graph) {
    steps.launch(stream);
    stream.wait();
    std::printf("%5d  %.1e\n", done, change.get());
  }
  return even;
}

/// The same on the CPU, by another method: over-relaxation in place.
std::vector<double> reference(const std::vector<double>& pipes) {
  std::vector<double> u(pipes.size());
  const auto at = [&](int row, int col) -> double& {
    return u[(std::clamp(row, 0, rows - 1) * cols) + std::clamp(col, 0, cols - 1)];
  };
  for (int sweep = 0; sweep < 600; ++sweep) {
    for (int i = 0, row = 0, col = 0; i < rows * cols; ++i, row = i / cols, col = i % cols) {
      const double mean = (at(row - 1, col) + at(row + 1, col) + at(row, col - 1) + at(row, col + 1)) / 4;
      u[i] = std::isnan(pipes[i]) ? u[i] + (1.9 * (mean - u[i])) : pipes[i];
    }
  }
  return u;
}

/// Blue through white to red, in bands of 5 degrees, with a square of pixels for each cell.
struct paint {
  static constexpr int zoom = 5;
  sl::pitched_view<const double> plate;

  SLUICE_FN pictures::colour operator()(sl::index_t row, sl::index_t col) const {
    const int band = static_cast<int>(std::lround(plate(row / zoom, col / zoom) / 5)) - 10;
    const auto level = [&](int cold, int hot) {
      return static_cast<std::uint8_t>(250 - ((250 - (band < 0 ? cold : hot)) * std::abs(band) / 10));
    };
    return {level(30, 180), level(80, 20), level(170, 40)};
  }
};

} // namespace

int main(int argc, char** argv) {
  return example::run([&] {
    const pictures::files files("heat", false, argc, argv);
    const grid pipes = sl::views::indices(rows, cols) | sl::transform(pipe_at{}) | sl::to<sl::device_matrix>();
    const grid plate = solve(pipes, 1e-6);

    const std::vector<double> expected = reference(sl::to_host(pipes));
    example::check_close(plate, [&](std::size_t i) { return expected[i]; }, "the temperatures", 1e-4);

    const auto drawn = sl::views::indices(rows * paint::zoom, cols * paint::zoom) | sl::transform(paint{plate});
    files.write({drawn.rows(), drawn.cols(), sl::to_host(drawn)});
  });
}
