// All of sluice.
#pragma once

#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/count_if.hpp>
#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/for_each.hpp>
#include <sluice/algorithms/into.hpp>
#include <sluice/algorithms/per_row.hpp>
#include <sluice/algorithms/per_segment.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/reduce_then.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/algorithms/sort.hpp>
#include <sluice/algorithms/to.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/memory.hpp>
#include <sluice/views.hpp>
