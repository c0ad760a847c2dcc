// Labels each of Fashion-MNIST's test images by its nearest training image. nearest.hpp holds the algorithm.
#include "nearest.hpp"
#include "options.hpp"
#include "report.hpp"

#include <cstdio>

namespace fashion {
namespace {

struct on_device {
  sl::device_matrix<std::uint8_t> pixels;
  sl::device_vector<std::uint8_t> labels;

  explicit on_device(const labelled_images& from)
      : pixels(from.count(), from.pixels_each, from.pixels), labels(from.labels) {}
};

outcome label_queries(const dataset& data, std::size_t queries, stopwatch& watch) {
  const on_device train(data.train);
  const on_device test(data.test);
  watch.end_stage("copy to the device");

  const auto norms = squared_norms(train.pixels.view());
  watch.end_stage("norms (transform, reduce)");

  sl::device_vector<neighbour> found(queries, sl::uninitialized);
  for (std::size_t done = 0; done < queries;) {
    const std::size_t count = std::min(queries_at_once, queries - done);
    const images some = test.pixels.view().block(done, 0, count, data.test.pixels_each);
    sl::copy(nearest(some, train.pixels.view(), norms.view()), found.subspan(done, count));
    done += count;
    watch.progress(done, queries);
  }
  watch.end_stage("nearest (matmul, row argmin)");

  outcome result{{}, sl::to_host(mistakes(found.view(), train.labels.view(), test.labels.view()))};
  std::ranges::transform(sl::to_host(found), std::back_inserter(result.neighbours), &neighbour::index);
  watch.end_stage("mistakes (compact)");
  return result;
}

int run(const options& chosen) {
  if (chosen.help) {
    std::puts(usage);
    return 0;
  }
  try {
    std::printf("running on the %s\n", sl::device_description().c_str());
  } catch (const sl::cuda_error& no_gpu) {
    std::fprintf(stderr, "nearest_neighbour: no GPU, so use nearest_neighbour_host (%s)\n", no_gpu.what());
    return skipped;
  }
  stopwatch watch;
  const dataset data = find_data(chosen);
  watch.end_stage("read the images");

  const std::size_t queries = std::min(chosen.queries, data.test.count());
  std::printf("labelling %zu of %zu test images by the nearest of %zu training images\n", queries, data.test.count(),
              data.train.count());
  std::fflush(stdout);
  print_outcome(data, label_queries(data, queries, watch));
  watch.print();
  return 0;
}

} // namespace
} // namespace fashion

int main(int argc, char** argv) {
  try {
    return fashion::run(fashion::parse({argv + 1, argv + argc}));
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "nearest_neighbour: %s\n", failure.what());
    return 1;
  }
}
