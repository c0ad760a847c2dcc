// The different keys of all the shards: each rank groups its own, and the sorted lists are merged up a tree.
#pragma once

#include <sluice/algorithms/distinct.hpp>
#include <sluice/algorithms/per_key.hpp>
#include <sluice/mpi/device.hpp>
#include <sluice/views/elements.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Two lists merged, whose groups are tuples of a key and perhaps a bin. Of two with one key the second leaves a gap.
template <class Group, class Op> struct merged_groups {
  using value_type = optional<Group>;

  span<const Group> earlier;
  span<const Group> later;
  Op op;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    const auto earlier_size = static_cast<index_t>(earlier.size());
    const auto later_size = static_cast<index_t>(later.size());
    const merge_job<index_t> job{0, earlier_size, earlier_size + later_size};
    const index_t e =
        job.next_earlier(i, [&](index_t b, index_t a) { return before(later[b - job.middle], earlier[a]); });
    const index_t l = i - e;
    if (e == earlier_size || (l < later_size && before(later[l], earlier[e]))) {
      return e > 0 && !before(earlier[e - 1], later[l]) ? nullopt : value_type(later[l]);
    }
    if constexpr (cuda::std::tuple_size_v<Group> == 2) {
      if (l < later_size && !before(earlier[e], later[l])) {
        return Group(cuda::std::get<0>(earlier[e]), op(cuda::std::get<1>(earlier[e]), cuda::std::get<1>(later[l])));
      }
    }
    return earlier[e];
  }

  SLUICE_DEVICE static bool before(const Group& a, const Group& b) {
    return default_order{}(cuda::std::get<0>(a), cuda::std::get<0>(b));
  }
};

struct whole_bin {
  template <class Bin> SLUICE_DEVICE Bin operator()(const Bin& bin) const { return bin; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Only merging tells how long a list is, so unlike `join_lists` it passes the lengths round at each level.
template <class Call, class Group, class Op>
device_vector<Group> merge_groups(const Call& running, team& ranks, device_vector<Group> mine, const Op& op) {
  const int rank = ranks.rank();
  for (int apart = 1; apart < ranks.size(); apart *= 2) {
    const auto offsets = ranks.offsets(extent_of(mine));
    const int place = rank % (2 * apart);
    const bool receives = place == 0 && rank + apart < ranks.size();
    const auto later =
        buffer<Group>::scratch(running, receives ? offsets[rank + apart + 1] - offsets[rank + apart] : 0);
    const mpi_detail::exchange_step step{{rank - apart, mine.data(), place == apart ? mine.size() * sizeof(Group) : 0},
                                         {rank + apart, later.data(), later.size() * sizeof(Group)}};
    ranks.exchange(hand_over(running), {&step, 1});
    if (later.size() > 0) {
      const merged_groups<Group, Op> merged{mine.view(), later.view(), op};
      const present_view both(search_each(merged, extent_of(mine) + extent_of(later.view())));
      mine = to_vector(running, both);
    }
  }
  const index_t count = ranks.offsets(extent_of(mine))[1];
  if (rank != 0) {
    mine = device_vector<Group>(running, static_cast<std::size_t>(count));
  }
  ranks.broadcast_from_first(hand_over(running), mine.data(), mine.size() * sizeof(Group));
  return mine;
}

/// The groups of all the ranks, from a `std::tuple` of this one's keys and perhaps its bins.
template <class Call, class Columns, class Op>
auto all_groups(const Call& running, team& ranks, Columns own, const Op& op) {
  const auto side_by_side = [&](const auto&... columns) {
    const auto groups = views::zip(columns...);
    return then_settle(running, [&] { return to_vector(running, groups); });
  };
  auto mine = std::apply(side_by_side, own);
  own = {};
  return merge_groups(running, ranks, std::move(mine), op);
}

template <class Call, class V, class Destination>
auto distinct_across(const Call& running, team& ranks, const V& view, const Destination& to) {
  const auto all = all_groups(running, ranks, std::tuple(distinct_fn::run(running, view)), as_is{});
  const auto keys = all | views::elements<0>;
  const auto write_keys = [&](const auto& out) { write(running, keys, out); };
  return then_settle(running, [&] { return with_output<element_t<V>>(running, keys, to, keys.extent(), write_keys); });
}

template <class Call, class V, class Destination, class KeyOf, class Step>
auto per_key_across(const Call& running, team& ranks, const V& view, const Destination& /*to*/, const KeyOf& key_of,
                    const Step& reduction) {
  static_assert(!lazy_view<Destination>, "sluice: per_key gives two new vectors, and takes no destination");
  auto reducer = bin_reducer_of<element_t<V>, void>(reduction);
  const auto all =
      all_groups(running, ranks, per_key_fn::groups(running, view, key_of, reducer, whole_bin{}), reducer.op());
  const auto keys = all | views::elements<0>;
  const transform_view results(all | views::elements<1>, result_of_bin<decltype(reducer)>{{}, reducer});
  return then_settle(running, [&] {
    return std::pair(to_vector(running, keys),
                     per_key_fn::through_last_steps(running, to_vector(running, results), last_steps_of(reduction)));
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
