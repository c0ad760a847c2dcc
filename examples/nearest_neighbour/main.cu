// Labels each of Fashion-MNIST's test images by its nearest training images. nearest.hpp holds the algorithm.
#include "options.hpp"
#include "results.hpp"

#include <cstdio>

namespace fashion {
namespace {

outcome label_queries(const dataset& data, std::size_t queries, std::size_t k, stopwatch& watch) {
  const sl::device_matrix<std::uint8_t> train(data.train.count(), data.train.pixels_each, data.train.pixels);
  const sl::device_matrix<std::uint8_t> test(data.test.count(), data.test.pixels_each, data.test.pixels);
  const sl::device_vector<std::uint8_t> known(data.train.labels);
  watch.end_stage("copy to the device");

  const auto norms = squared_norms(train.view());
  watch.end_stage("norms (transform, reduce)");

  outcome result{k, {}, {}};
  for (std::size_t done = 0; done < queries; done = result.labels.size()) {
    const images some = test.view().block(done, 0, std::min(queries_at_once(k), queries - done), test.cols());
    add_to(result, nearest(some, train.view(), norms.view(), k).view(), known.view());
    watch.progress(result.labels.size(), queries);
  }
  watch.end_stage("nearest (matmul, bottom_k), vote");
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
  std::printf("labelling %zu of %zu test images by the %snearest of %zu training images\n", queries, data.test.count(),
              chosen.k > 1 ? (std::to_string(chosen.k) + " ").c_str() : "", data.train.count());
  std::fflush(stdout);
  print_outcome(data, label_queries(data, queries, chosen.k, watch));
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
