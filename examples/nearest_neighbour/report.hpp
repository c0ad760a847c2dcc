// What the program prints.
#pragma once

#include "dataset.hpp"

#include <chrono>
#include <utility>

namespace fashion {

struct outcome {
  std::size_t k = 1;
  std::vector<std::int64_t> neighbours; ///< For each query, the index of the nearest training image,
  std::vector<std::uint8_t> labels;     ///< and the label that its k nearest give it.
};

/// The score, a table of the classes, and the first neighbours and mistakes.
void print_outcome(const dataset& data, const outcome& result);

/// Times stages that follow each other.
class stopwatch {
public:
  void end_stage(const char* name);

  /// Says how far the stage has come, if it has been silent for a second.
  void progress(std::size_t done, std::size_t total);

  void print() const;

private:
  using clock = std::chrono::steady_clock;

  clock::time_point start_ = clock::now();
  clock::time_point last_news_ = start_;
  std::vector<std::pair<const char*, double>> milliseconds_;
};

} // namespace fashion
