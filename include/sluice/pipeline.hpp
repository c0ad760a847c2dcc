// The containers, the views and the algorithms on ranges, without Thrust or CUB. A call that needs either is an error
// that names the header to add.
#pragma once

#define SLUICE_LEAN // Each header below then leaves out its last part, which is its Thrust.
#include <sluice/algorithms/adjacent_difference.hpp>
#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/argsort.hpp>
#include <sluice/algorithms/binary_search.hpp>
#include <sluice/algorithms/bit_operations.hpp>
#include <sluice/algorithms/bucket.hpp>
#include <sluice/algorithms/by.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/count.hpp>
#include <sluice/algorithms/count_if.hpp>
#include <sluice/algorithms/distinct.hpp>
#include <sluice/algorithms/equal.hpp>
#include <sluice/algorithms/expand.hpp>
#include <sluice/algorithms/fanout.hpp>
#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/find.hpp>
#include <sluice/algorithms/for_each.hpp>
#include <sluice/algorithms/hash_index.hpp>
#include <sluice/algorithms/histogram.hpp>
#include <sluice/algorithms/into.hpp>
#include <sluice/algorithms/join.hpp>
#include <sluice/algorithms/logsumexp.hpp>
#include <sluice/algorithms/make_closure.hpp>
#include <sluice/algorithms/mean.hpp>
#include <sluice/algorithms/merge.hpp>
#include <sluice/algorithms/min_max.hpp>
#include <sluice/algorithms/minimum.hpp>
#include <sluice/algorithms/moments.hpp>
#include <sluice/algorithms/nth_smallest.hpp>
#include <sluice/algorithms/partition.hpp>
#include <sluice/algorithms/per_bin.hpp>
#include <sluice/algorithms/per_key.hpp>
#include <sluice/algorithms/per_row.hpp>
#include <sluice/algorithms/per_segment.hpp>
#include <sluice/algorithms/per_window.hpp>
#include <sluice/algorithms/quantiles.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/reduce_by_index.hpp>
#include <sluice/algorithms/reduce_by_key.hpp>
#include <sluice/algorithms/reduce_then.hpp>
#include <sluice/algorithms/remove.hpp>
#include <sluice/algorithms/replace.hpp>
#include <sluice/algorithms/run_length_encode.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/algorithms/scan_by_key.hpp>
#include <sluice/algorithms/scatter.hpp>
#include <sluice/algorithms/shuffle.hpp>
#include <sluice/algorithms/sort.hpp>
#include <sluice/algorithms/to.hpp>
#include <sluice/algorithms/top_k.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/algorithms/transform_reduce.hpp>
#include <sluice/algorithms/unique.hpp>
#include <sluice/matmul.hpp>
#include <sluice/memory.hpp>
#include <sluice/views.hpp>
#undef SLUICE_LEAN

#if !SLUICE_COMPILES_FOR_GPU // On the CPU everything runs on Thrust.
#include <sluice/fallback.hpp>
#endif
