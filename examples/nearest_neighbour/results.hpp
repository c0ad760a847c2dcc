// Brings what the algorithm has found to the host, for the report.
#pragma once

#include "nearest.hpp"
#include "report.hpp"

namespace fashion {

/// Adds some more queries, given their neighbours and the training images' labels.
inline void add_to(outcome& result, sl::pitched_view<const neighbour> found, labels known) {
  std::ranges::copy(sl::to_host(vote(found, known)), std::back_inserter(result.labels));
  std::ranges::transform(sl::to_host(found.col(0)), std::back_inserter(result.neighbours), &neighbour::index);
}

} // namespace fashion
