// A run of positions, as kernels pass it about.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The positions from `first` up to `last`.
template <class Index = index_t> struct interval {
  Index first;
  Index last;
};

} // namespace SLUICE_NAMESPACE::detail
