// The same job on many ranks, each of which holds a shard of the training images on its device.
//   mpirun -n 4 nearest_neighbour_mpi_cuda
#include "options.hpp"
#include "results.hpp"

#include <sluice/mpi.hpp>

#include <cstdio>

namespace fashion {
namespace {

struct place {
  int rank = 0;
  int ranks = 1;

  [[nodiscard]] bool reports() const { return rank == 0; }
};

/// As `nearest`, but with a row for each known image, so that the shards stack. Then a query's column runs through all
/// the ranks, and its index counts from the first rank's first image. The distances are still never stored.
sl::device_matrix<neighbour> nearest_of_all(images queries, images shard, sl::span<const int> shard_norms,
                                            std::size_t k) {
  const auto distance = [=] SLUICE_FN(sl::index_t i, sl::index_t, int dot) { return shard_norms[i] - (2 * dot); };
  return sl::views::matmul(shard, sl::views::transpose(queries)) | sl::views::transform_indexed(distance) |
         sl::across(MPI_COMM_WORLD, sl::per_col(sl::bottom_k(k))) | sl::views::transpose | sl::to<sl::device_matrix>();
}

sl::device_matrix<std::uint8_t> shard_of(const labelled_images& all, place me) {
  const std::size_t first = all.count() * me.rank / me.ranks;
  const std::size_t count = (all.count() * (me.rank + 1) / me.ranks) - first;
  return {count, all.pixels_each, std::span(all.pixels).subspan(first * all.pixels_each, count * all.pixels_each)};
}

outcome label_queries(const dataset& data, std::size_t queries, std::size_t k, place me, stopwatch& watch) {
  const auto train = shard_of(data.train, me);
  const sl::device_matrix<std::uint8_t> test(data.test.count(), data.test.pixels_each, data.test.pixels);
  const sl::device_vector<std::uint8_t> known(data.train.labels);
  watch.end_stage("copy to the device");

  const auto norms = squared_norms(train.view());
  watch.end_stage("norms (transform, reduce)");

  outcome result{k, {}, {}};
  for (std::size_t done = 0; done < queries; done = result.labels.size()) {
    const images some = test.view().block(done, 0, std::min(queries_at_once(k), queries - done), test.cols());
    add_to(result, nearest_of_all(some, train.view(), norms.view(), k).view(), known.view());
    if (me.reports()) {
      watch.progress(result.neighbours.size(), queries);
    }
  }
  watch.end_stage("nearest (matmul, bottom_k across), vote");
  return result;
}

int run(const options& chosen, place me) {
  if (chosen.help) {
    if (me.reports()) {
      std::puts(usage);
    }
    return 0;
  }
  try {
    sl::pick_gpu(MPI_COMM_WORLD);
  } catch (const sl::cuda_error& no_gpu) {
    if (me.reports()) {
      std::fprintf(stderr, "nearest_neighbour: no GPU, so use nearest_neighbour_mpi_host (%s)\n", no_gpu.what());
    }
    return skipped;
  }
  if (me.reports()) {
    std::printf("running on %d rank%s, the first on the %s\n", me.ranks, me.ranks == 1 ? "" : "s",
                sl::device_description().c_str());
  }
  stopwatch watch;
  const dataset data = find_data(chosen, me.reports());
  watch.end_stage("read the images");

  const outcome result = label_queries(data, std::min(chosen.queries, data.test.count()), chosen.k, me, watch);
  if (me.reports()) {
    print_outcome(data, result);
    watch.print();
  }
  return 0;
}

} // namespace
} // namespace fashion

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided); // The CPU build and CUDA both start threads.
  fashion::place me;
  MPI_Comm_rank(MPI_COMM_WORLD, &me.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &me.ranks);
  int status = 1;
  try {
    // If one rank cannot read its files or runs out of memory, the others hear of it and do not wait.
    status = fashion::sl::together(MPI_COMM_WORLD,
                                   [&] { return fashion::run(fashion::parse({argv + 1, argv + argc}), me); });
  } catch (const std::exception& failure) {
    if (me.reports()) {
      std::fprintf(stderr, "nearest_neighbour: %s\n", failure.what());
    }
  }
  MPI_Finalize();
  return status;
}
