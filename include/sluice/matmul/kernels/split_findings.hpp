// Whether `precision::split` can be used is found on the device, so that the host need not wait.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What splitting found in the operands, as bits of one word.
struct split_findings {
  static constexpr unsigned not_finite = 1;

  /// An element is so far below the largest of its line that two halves cannot hold all its bits,
  static constexpr unsigned lost_bits = 2;

  /// and that matters only if some line is mostly small. Otherwise large terms meet in every sum and drown the loss.
  static constexpr unsigned thin_line = 4;

  SLUICE_DEVICE static bool allow_split(unsigned found) {
    return (found & not_finite) == 0 && found != (lost_bits | thin_line);
  }
};

} // namespace SLUICE_NAMESPACE::detail
