// A list from each rank, joined in pairs up a tree and then given to all.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/detail/views/generate.hpp>
#include <sluice/mpi/device.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Two lists of one length, joined place by place. The earlier one may be missing.
template <class T, class Op> struct joined_pairs {
  using value_type = T;

  Op op;
  span<const T> earlier;
  span<const T> later;

  SLUICE_DEVICE T operator()(index_t i) const { return earlier.empty() ? T(later[i]) : T(op(earlier[i], later[i])); }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `length(n)` is the length of the list for shards of n elements in all, and `offsets` says where the shards start.
/// `join(earlier, later)` gives the generator of two adjacent lists joined. The later one is never empty.
template <class Call, class T, class Length, class Join>
buffer<T> join_lists(const Call& running, team& ranks, const std::vector<index_t>& offsets, buffer<T> mine,
                     Length length, Join join) {
  const int rank = ranks.rank();
  const auto length_for = [&](int first, int count) {
    return length(offsets[std::min(first + count, ranks.size())] - offsets[std::min(first, ranks.size())]);
  };
  for (int apart = 1; apart < ranks.size(); apart *= 2) {
    const int place = rank % (2 * apart);
    const auto later = buffer<T>::scratch(running, place == 0 ? length_for(rank + apart, apart) : 0);
    const mpi_detail::exchange_step step{{rank - apart, mine.data(), place == apart ? mine.size() * sizeof(T) : 0},
                                         {rank + apart, later.data(), later.size() * sizeof(T)}};
    ranks.exchange(hand_over(running), {&step, 1});
    if (later.size() > 0) {
      auto joined = buffer<T>::scratch(running, length_for(rank, 2 * apart));
      const memory_view out(joined.view());
      write(running, search_each(join(mine.view(), later.view()), out.extent()), out);
      mine = std::move(joined);
    }
  }
  if (rank != 0) {
    mine = buffer<T>::scratch(running, length(offsets.back()));
  }
  ranks.broadcast_from_first(hand_over(running), mine.data(), mine.size() * sizeof(T));
  return mine;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
