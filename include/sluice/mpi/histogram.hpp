// A histogram of all the shards: each rank counts its own, and MPI adds the counts.
#pragma once

#include <sluice/algorithms/histogram.hpp>
#include <sluice/detail/algorithms/output.hpp>
#include <sluice/mpi/device.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class V, class Destination, class... Args>
auto histogram_across(const Call& running, team& ranks, const V& view, const Destination& to, const Args&... args) {
  if constexpr (sizeof...(Args) == 0) {
    static_assert(lazy_view<Destination>, "sluice: write sl::across(comm, sl::histogram(bins))");
    return histogram_across(running, ranks, view, to, to.size());
  } else {
    auto counts = histogram_fn::run(running, view, args...);
    ranks.add_up(hand_over(running), counts.data(), counts.size());
    if constexpr (lazy_view<Destination>) {
      const auto out = flat(to);
      return then_settle(running, [&] { return store(running, counts, out); });
    } else {
      return counts;
    }
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
