// Every kernel's work done without it: through Thrust for `sl::fallback` and for elements that the kernels cannot take,
// and by plain loops on the CPU.
#pragma once

#include <sluice/fallback/merge_sort.hpp>
#include <sluice/fallback/select.hpp>
#include <sluice/fallback/select_rows.hpp>
#include <sluice/matmul/fallback.hpp>

// Where the kernels are simulated, so is the GPU's fallback, but for its atomics.
#if !SLUICE_HAS_CPU_LOOPS
#include <sluice/fallback/compact.hpp>
#include <sluice/fallback/map.hpp>
#include <sluice/fallback/reduce.hpp>
#include <sluice/fallback/reduce_segments.hpp>
#include <sluice/fallback/runs.hpp>
#else
#include <sluice/fallback/cpu/compact.hpp>
#include <sluice/fallback/cpu/map.hpp>
#include <sluice/fallback/cpu/reduce.hpp>
#include <sluice/fallback/cpu/reduce_runs.hpp>
#include <sluice/fallback/cpu/scan.hpp>
#include <sluice/fallback/cpu/segments.hpp>
#endif

#if SLUICE_COMPILES_FOR_GPU
#include <sluice/fallback/reduce_by_index.hpp>
#else
#include <sluice/fallback/cpu/reduce_by_index.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

void provided(part_tag<part::fallback>);

} // namespace SLUICE_NAMESPACE::detail
