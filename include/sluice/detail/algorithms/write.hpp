// Writes an unfiltered view, by the kernel that suits it.
#pragma once

#include <sluice/fallback/map.hpp>
#include <sluice/views/transpose.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/map.hpp>
#include <sluice/kernels/transpose.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes an unfiltered view to a destination with positions of the same kind.
template <class Call, class In, class Out> void write_elements(const Call& running, const In& in, const Out& out) {
  if (count_of(in.extent()) == 0) {
    return;
  }
  const auto by = choose_back_end<In::traits.blocked, Out::traits.blocked>(running);
  if constexpr (is_better_transposed<Out>) {
    write_elements(running, transposed(in), transposed(out));
  } else if constexpr (grid_view<In> && In::traits.column_major && std::same_as<decltype(by), const by_kernels>) {
    constexpr index_t narrow = 16; // A tile across so few rows or columns would be mostly empty.
    if (std::min(in.extent().rows, in.extent().cols) >= narrow) {
      run_transpose(by, transposed(in), out);
    } else {
      run_map(by, in, out);
    }
  } else {
    run_map(by, in, out);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
