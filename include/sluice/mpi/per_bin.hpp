// A reduction in each bin, of all the shards: each rank fills its own bins, and those are joined.
#pragma once

#include <sluice/algorithms/per_bin.hpp>
#include <sluice/mpi/join.hpp>

#include <numeric>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class V, class Destination, class... Args>
auto per_bin_across(const Call& running, team& ranks, const V& view, const Destination& to, const Args&... args) {
  std::vector<index_t> one_each(static_cast<std::size_t>(ranks.size()) + 1); // An empty shard has bins too.
  std::iota(one_each.begin(), one_each.end(), 0);
  const auto with_others = [&]<class Bin>(const auto& reducer, buffer<Bin> mine) {
    const auto length = [bins = extent_of(mine.view())](index_t shards) { return shards > 0 ? bins : 0; };
    const auto join = [&](span<Bin> a, span<Bin> b) {
      return joined_pairs<Bin, decltype(reducer.op())>{reducer.op(), a, b};
    };
    return join_lists(running, ranks, one_each, std::move(mine), length, join);
  };
  return per_bin_fn::run_to(running, view, to, args..., with_others);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
