// Groups Fashion-MNIST's test images by k-means, and draws the centres that it finds.
#include "dataset.hpp"
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <numeric>

namespace sl = sluice;

namespace {

constexpr std::size_t k = 10;
constexpr std::size_t side = 28;
constexpr std::size_t pixels = side * side;
constexpr int rounds = 20;

/// Centres are rounded to bytes like the images, so all the arithmetic is exact, and on a GPU uses the tensor cores.
using pixel = std::uint8_t;
using images = sl::pitched_view<const pixel>; ///< One in each row.

/// As |x - c|^2 = |x|^2 + |c|^2 - 2 x.c, the centre nearest to x has the least |c|^2 - 2 x.c.
void assign(images points, images centres, sl::span<int> clusters) {
  const auto square = [] SLUICE_FN(pixel v) { return v * v; };
  const auto norms = centres | sl::transform(square) | sl::per_row(sl::reduce(0));
  const auto dots = sl::matmul(points, sl::views::transpose(centres));

  const sl::span<const int> norm = norms;
  const auto distance = [=] SLUICE_FN(sl::index_t, sl::index_t c, int dot) { return norm[c] - (2 * dot); };
  const auto index = [] SLUICE_FN(sl::indexed<int> nearest) { return nearest.index; };
  dots | sl::views::transform_indexed(distance) | sl::per_row(sl::argmin) | sl::transform(index) | sl::into(clusters);
}

/// Moves each centre to the mean of its points. One that has none stays.
void move_centres(images points, sl::span<const int> clusters, sl::pitched_view<pixel> centres) {
  sl::device_matrix<int> sums(centres.rows(), centres.cols());
  sl::device_vector<int> sizes(centres.rows());
  sl::reduce_by_index(clusters, points, sums);
  sl::histogram(clusters, sizes);

  const auto mean = [] SLUICE_FN(pixel old, int sum, int size) { return size == 0 ? old : (sum + (size / 2)) / size; };
  sl::views::zip(centres, sums, sizes | sl::views::broadcast_col(centres.cols())) | sl::transform(mean) |
      sl::into(centres);
}

struct clustering {
  std::vector<pixel> centres;
  std::vector<int> clusters;

  bool operator==(const clustering&) const = default;
};

/// Lloyd's algorithm, from the first k points.
clustering k_means(images points) {
  sl::device_matrix<pixel> centres(points.block(0, 0, k, points.cols()));
  sl::device_vector<int> clusters(points.rows());
  for (int round = 0; round < rounds; ++round) {
    assign(points, centres, clusters);
    move_centres(points, clusters, centres);
  }
  return {sl::to_host(centres), sl::to_host(clusters)};
}

clustering plain_k_means(const fashion::labelled_images& data) {
  clustering result{{data.pixels.begin(), data.pixels.begin() + (k * pixels)}, std::vector<int>(data.count())};
  for (int round = 0; round < rounds; ++round) {
    std::vector<int> sums(k * pixels);
    std::array<int, k> sizes{};
    for (std::size_t i = 0; i < data.count(); ++i) {
      const pixel* image = &data.pixels[i * pixels];
      std::array<int, k> distances{};
      for (std::size_t c = 0; c < k; ++c) {
        distances[c] = std::inner_product(image, image + pixels, &result.centres[c * pixels], 0, std::plus<>{},
                                          [](int a, int b) { return (a - b) * (a - b); });
      }
      const int c = result.clusters[i] = static_cast<int>(std::ranges::min_element(distances) - distances.begin());
      std::transform(image, image + pixels, &sums[c * pixels], &sums[c * pixels], std::plus<>{});
      ++sizes[c];
    }
    for (std::size_t at = 0; at < sums.size(); ++at) {
      if (const double size = sizes[at / pixels]; size > 0) {
        result.centres[at] = static_cast<pixel>(std::lround(sums[at] / size));
      }
    }
  }
  return result;
}

/// Five centres abreast, each over its size and its commonest label.
void draw(const clustering& found, const std::vector<std::uint8_t>& labels) {
  std::vector<std::array<int, 256>> votes(k);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    ++votes[found.clusters[i]][labels[i]];
  }
  for (std::size_t first = 0; first < k; first += 5) {
    for (std::size_t y = 1; y < side; y += 2) {
      for (std::size_t c = first; c < first + 5; ++c) {
        for (std::size_t x = 2; x < side - 2; ++x) {
          std::putchar(" .:-=+*#%@"[found.centres[(c * pixels) + (y * side) + x] * 10 / 256]);
        }
      }
      std::putchar('\n');
    }
    for (std::size_t c = first; c < first + 5; ++c) {
      const auto* commonest = std::ranges::max_element(votes[c]);
      const int size = std::reduce(votes[c].begin(), votes[c].end());
      const std::string name = fashion::class_name(static_cast<std::uint8_t>(commonest - votes[c].data()));
      std::printf("%5d: %3d%% %-12s", size, 100 * *commonest / std::max(size, 1), name.c_str());
    }
    std::printf("\n\n");
  }
}

} // namespace

int main() {
  return example::run([] {
    const bool installed = std::filesystem::exists(fashion::usual_folder);
    std::printf("data: %s\n", installed ? fashion::usual_folder : "generated (install dataset-fashion-mnist)");
    const fashion::labelled_images data = (installed ? fashion::load(fashion::usual_folder) : fashion::generate()).test;

    const sl::device_matrix<pixel> points(data.count(), pixels, data.pixels);
    const clustering found = k_means(points);

    example::check(found == plain_k_means(data), "the clusters");
    std::printf("%zu images in %zu clusters, after %d rounds:\n", data.count(), k, rounds);
    draw(found, data.labels);
  });
}
