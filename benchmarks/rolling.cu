// per_window over 10^8 floats, beside a kernel that folds each window by itself.
#include "by_hand.hpp"
#include "data.hpp"

namespace bench {
namespace {
namespace of_rolling {

constexpr std::size_t elements = 100'000'000;

struct sum_of {
  double operator()(const std::vector<float>& window) const {
    return std::accumulate(window.begin(), window.end(), 0.0);
  }
};
struct mean_of {
  double operator()(const std::vector<float>& window) const {
    return sum_of{}(window) / static_cast<double>(window.size());
  }
};
struct maximum_of {
  double operator()(const std::vector<float>& window) const { return std::ranges::max(window); }
};

template <class Op> struct fold_of_window {
  const float* in;
  float* out;
  int width;

  SLUICE_FN void operator()(int i) const {
    float total = in[i];
    for (int k = 1; k < width; ++k) {
      total = Op{}(total, in[i + k]);
    }
    out[i] = total;
  }
};

struct series {
  sl::device_vector<float> x = random_vector<float>(elements);
  sl::device_vector<float> ours{x};
  sl::device_vector<float> theirs{x};

  /// Checks the first, the last and some other results against the host. A window's elements are `stride` apart.
  template <class Reference>
  [[nodiscard]] bool is_right(std::size_t width, std::size_t count, std::size_t stride, Reference reference) const {
    return std::ranges::all_of(std::array{std::size_t{0}, count / 3, count / 2, count - 1}, [&](std::size_t i) {
      const auto window = x | sl::views::drop(i) | sl::views::stride(stride) | sl::views::take(width);
      return close(ours[i], reference(sl::to_host(window)));
    });
  }

  template <class Op, class Reference> void time(const std::string& name, const auto& reduction, Reference reference) {
    for (const std::size_t width : {3U, 10U, 29U, 100U, 1'000U, 4'000U, 10'000U, 100'000U, 10'000'000U}) {
      const std::size_t count = elements - width + 1;
      std::vector peers{limit(elements * sizeof(float), count * sizeof(float))};
      if (width <= 100) {
        peers.push_back(by_hand(count, fold_of_window<Op>{x.data(), theirs.data(), static_cast<int>(width)}));
      }
      compare({"rolling " + name + " of " + std::to_string(width), [&] { sl::per_window(width, reduction)(x, ours); },
               peers, [&] { return is_right(width, count, 1, reference); }});
    }
  }

  void time_lines(std::size_t rows, std::size_t width) {
    const std::size_t cols = elements / rows;
    const auto m = x | sl::views::as_matrix(rows, cols);
    const auto sums = sl::per_window(width, sl::sum);
    const std::string work = "rolling sum of " + std::to_string(width);
    const std::string shape = " of " + std::to_string(rows) + " x " + std::to_string(cols);
    const std::size_t across = rows * (cols - width + 1);
    const std::size_t down = (rows - width + 1) * cols;
    compare({work + ", rows" + shape,
             [&] { sl::per_row(sums)(m, ours); },
             {limit(elements * sizeof(float), across * sizeof(float))},
             [&] { return is_right(width, cols - width + 1, 1, sum_of{}); }});
    compare({work + ", columns" + shape,
             [&] { sl::per_col(sums)(m, ours); },
             {limit(elements * sizeof(float), down * sizeof(float))},
             [&] { return is_right(width, down, cols, sum_of{}); }});
  }
};

const suite rolling("rolling", [] {
  series all;
  all.time<cuda::std::plus<>>("sum", sl::sum, sum_of{});
  all.time<cuda::maximum<>>("maximum", sl::maximum, maximum_of{});
  all.time<cuda::std::plus<>>("mean", sl::mean, mean_of{});
  all.time_lines(1'000'000, 5);
  all.time_lines(10'000, 20);
  all.time_lines(10'000, 1'000);
});

} // namespace of_rolling
} // namespace
} // namespace bench
