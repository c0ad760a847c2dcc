// Every kernel's work done through Thrust: for `sl::fallback`, for elements that the kernels cannot take, and for the
// CPU.
#pragma once

#include <sluice/fallback/compact.hpp>
#include <sluice/fallback/map.hpp>
#include <sluice/fallback/merge_sort.hpp>
#include <sluice/fallback/reduce.hpp>
#include <sluice/fallback/reduce_by_index.hpp>
#include <sluice/fallback/reduce_segments.hpp>
#include <sluice/fallback/runs.hpp>
#include <sluice/fallback/select_rows.hpp>
#include <sluice/matmul/fallback.hpp>

namespace SLUICE_NAMESPACE::detail {

void provided(part_tag<part::fallback>);

} // namespace SLUICE_NAMESPACE::detail
