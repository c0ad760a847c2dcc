// Times sluice beside its peers, prints a table and writes JSON. docs/performance.md gives the method.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct contender {
  std::string name;
  std::function<void()> run; ///< Queues work on the default stream. The harness waits for it.
};

/// One piece of work, done by sluice and by others.
struct comparison {
  std::string work;
  std::function<void()> sluice;

  /// Sluice's speed is given as a ratio to the first of these.
  std::vector<contender> peers;

  /// Whether the results are right. It is asked after each contender has run once, and before any is timed.
  std::function<bool()> check;

  /// Puts back what a run has changed. It is not timed.
  std::function<void()> restore = [] {};

  /// For short calls: takes the host's time until they return, as the mean of so many, in place of the device's.
  int calls_on_host_clock = 0;
};

/// Times one comparison, prints its row and returns the ratio. A wrong result is not timed, and fails the program.
double compare(const comparison& work);

/// Prints and records the geometric mean of some ratios.
void summarise(const std::string& work, const std::vector<double>& ratios);

/// The memory limit: cudaMemcpy, and for the bytes left over a kernel that only reads, or cudaMemset.
contender limit(std::size_t bytes_read, std::size_t bytes_written);

/// Throws if a CUDA call failed.
void require(int cuda_status);

/// A static one adds a suite, which the command line can pick by name.
struct suite {
  suite(const char* name, void (*run)());
};

} // namespace bench
