// Whether a destination shares memory with what is being read.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

enum class overlap : std::uint8_t {
  none,
  in_place, ///< Each element is written exactly over the one that it is made from.
  other
};

/// Errs towards `other`, for which the algorithms go through a temporary.
template <class In, class Out> overlap overlap_of(const In& in, const Out& out, bool counts_guesses = true) {
  overlap worst = overlap::none;
  out.touches([&](const region& written) {
    const auto compare = [&](const region& read) {
      if (!written.read_only && (counts_guesses || !written.is_guessed) && may_overlap(read, written)) {
        worst = std::max(worst, coincide(read, written) ? overlap::in_place : overlap::other);
      }
    };
    in.touches(compare);
    out.touches([&](const region& indices) {
      if (indices.read_only) {
        compare(indices);
      }
    });
  });
  return worst;
}

} // namespace SLUICE_NAMESPACE::detail
