// A scan of all the shards: each rank reduces its own, and then scans it from the fold of those before.
#pragma once

#include <sluice/algorithms/scan.hpp>
#include <sluice/detail/algorithms/adjacent.hpp>
#include <sluice/mpi/reduce.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Acc, class Op, bool UsesInit>
fold_reducer<Acc, Op> starting_from(const Acc& init, const fold_reducer<Acc, Op, UsesInit>& reducer) {
  return {init, reducer.op};
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class A>
concept scan_algorithm = std::same_as<A, inclusive_scan_fn> || std::same_as<A, exclusive_scan_fn>;

/// A lazy view is stored first, so that each element is evaluated once.
template <scan_algorithm A, class Call, class V, class Destination, class... Args>
auto scan_across(const Call& running, team& ranks, const V& view, const Destination& to, const Args&... args) {
  using T = element_t<V>;
  constexpr scan_kind kind = std::same_as<A, inclusive_scan_fn> ? scan_kind::inclusive : scan_kind::exclusive;
  if constexpr (lazy_view<Destination>) {
    check_shapes(running.name(), view, to);
  }
  const auto reducer = A::template reducer<T, typename stored_in<Destination>::type>(args...);
  return with_adjacent_input(running, view, [&](span<const T> shard) {
    const memory_view in(shard);
    const index_t awaited = ranks.rank() + 1 < ranks.size() ? in.extent() : 0; // No rank needs the last one's total.
    const auto before = gather_states(running, ranks, plan_reduction(slice(in, 0, awaited), reducer), 0, ranks.rank());
    return with_output<typename decltype(reducer)::result>(running, in, to, in.extent(), [&](const auto& out) {
      if (before.size() == 0) {
        scan_into<kind>(running, in, reducer, out);
      } else {
        const auto carried = reduce_to(running, plan_for_states(before, reducer)); // With the init, if any.
        scan_into<kind>(running, in, starting_from(carried, reducer), out);
      }
    });
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
