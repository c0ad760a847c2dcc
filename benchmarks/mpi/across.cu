// What `across` costs over the plain call on the same shard.
//   mpirun -n RANKS benchmark_mpi_cuda [MIB_A_RANK [SECONDS_A_ROW]]
// The two take turns to go first, and each time is the slowest rank's. The table has the least of the repeats.
#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/mpi.hpp>
#include <sluice/views/random.hpp>

#include <cstdio>

namespace sl = sluice;

namespace {

using work = std::function<void()>;

double milliseconds(const work& run) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  run(); // Every call here returns when its work is done.
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return 1e3 * seconds;
}

struct table {
  int rank;
  double budget; ///< The milliseconds after which a row starts no further repeat.

  /// `use(closure)` makes the call. `restore` puts back what that has changed, and is not timed.
  template <class Step, class Use>
  void add(const char* name, const Step& step, Use use, const work& restore = [] {}) const {
    const std::array<work, 2> calls{[&] { use(step); }, [&] { use(sl::across(MPI_COMM_WORLD, step)); }};
    std::array<double, 2> least{HUGE_VAL, HUGE_VAL};
    double spent = 0;
    int repeats = 0;
    for (; repeats < 2 || (repeats < 100 && spent < budget); ++repeats) {
      for (const int which : {repeats % 2, 1 - (repeats % 2)}) {
        restore();
        const double taken = milliseconds(calls.at(which));
        least.at(which) = std::min(least.at(which), taken);
        spent += taken;
      }
    }
    if (rank == 0) {
      std::printf("%-22s %12.4f %12.4f %+9.1f%% %8d\n", name, least[0], least[1], 100 * ((least[1] / least[0]) - 1),
                  repeats);
      std::fflush(stdout);
    }
  }
};

int positive(const std::string& text) {
  int number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number <= 0) {
    throw std::invalid_argument("usage: benchmark_mpi [MIB_A_RANK [SECONDS_A_ROW]], each a whole number from 1 up");
  }
  return number;
}

void run(const std::vector<std::string>& arguments) {
  const std::size_t mebibytes = arguments.empty() ? 1024 : positive(arguments[0]);
  table times{0, 1e3 * (arguments.size() > 1 ? positive(arguments[1]) : 20)};
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &times.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  sl::pick_gpu(MPI_COMM_WORLD);
  if (times.rank == 0) {
    std::printf("ranks: %d, each with %zu MiB of floats; the first is on the %s\n%-22s %12s %12s %10s %8s\n", ranks,
                mebibytes, sl::device_description().c_str(), "work", "plain, ms", "across, ms", "overhead", "repeats");
  }

  const std::size_t size = (mebibytes << 20U) / sizeof(float);
  const auto x = sl::views::random<float>(times.rank, size) | sl::to<sl::device_vector>();
  sl::device_vector<float> y(size);
  const auto on_x = [&](const auto& step) { step(x); };
  times.add("sum of 100 elements", sl::sum, [&](const auto& step) { step(x.subspan(0, 100)); });
  times.add("sum", sl::sum, on_x);
  times.add("argmin", sl::argmin, on_x);
  times.add("inclusive_scan", sl::inclusive_scan, [&](const auto& step) { step(x, y); });
  times.add("histogram, 256 bins", sl::histogram(256, 0, 1), on_x);
  times.add("top_k, k = 1,000", sl::top_k(1'000), on_x);
  times.add("sort", sl::sort, [&](const auto& step) { step(y); }, [&] { sl::copy(x, y); });
}

} // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided); // The CPU build and CUDA both start threads.
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
