// What a cell of the survey gives the program that checks and times it. cells.py chooses the cells.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace survey {

struct traffic {
  std::size_t read = 0;
  std::size_t written = 0;
};

/// One call, ready to run.
struct trial {
  std::function<void()> sluice;
  std::function<void()> plain_loop;   ///< The same work on the host.
  std::function<bool()> agree;        ///< Asked after each of those has run once.
  std::function<traffic()> must_move; ///< Asked after sluice has run.
};

struct request {
  std::size_t bytes; ///< Of the input, or of the output if that is larger.
  bool on_host_too;  ///< Without it, only `sluice` and `must_move` may be called.
  std::function<void(const trial&)> use;
};

/// Segments of `size` elements in all, from 1 to 99 long, or if `skewed`, over n with a chance of n to the power of
/// -0.8.
std::vector<int> segment_offsets(std::size_t size, bool skewed);

/// A static one adds a cell. Its name is its algorithm, element, operator, source and grouping.
struct cell {
  cell(std::string name, void (*prepare)(const request&));
};

} // namespace survey
