// Finds the first few elements of each of many short groups.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/warp/chunks.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In>
using staged_element = std::conditional_t<In::traits.filtered, optional<element_t<In>>, element_t<In>>;

// In each of k rounds every lane finds the first of what is left of its chunk, and the lanes of a group compare theirs.
template <class In, class Order, class Groups> struct select_short_kernel : short_groups_tuning {
  using T = typename In::value_type;
  using Staged = staged_element<In>;
  static constexpr int N = most_per_lane / (sizeof(Staged) > 8 ? 2 : 1);
  static constexpr int resident_blocks = 10;
  using tile = chunked_groups<N, Staged, Groups>;

  struct shared {
    typename tile::shared of_warp[threads / warp_size];
  };

  struct finding {
    slot<T> element;
    int position; ///< In the group, or -1.
  };

  In in;
  mutable Order less;
  tile groups;
  best_lists<T> lists;

  SLUICE_DEVICE void operator()(shared& all) const {
    auto& memory = all.of_warp[warp_index()];
    const auto select_batch = [&](index_t group, lane_team team) {
      tile::load(memory, in, as_is{});
      select(memory.staged + (lane_index() * tile::stride), memory.chunks[lane_index()], group, team);
    };
    groups.for_each_batch(memory, select_batch, [](group_place /*longer*/) {});
  }

  SLUICE_DEVICE static const T& value_of(const slot<Staged>& staged) {
    if constexpr (In::traits.filtered) {
      return *staged.value;
    } else {
      return staged.value;
    }
  }

  SLUICE_DEVICE void select(const slot<Staged>* staged, chunk own, index_t group, lane_team team) const {
    const int leader = lane_index() - team.rank;
    unsigned present = own.count == 0 ? 0 : ~0U >> (32 - own.count);
    int before = own.first;
    if constexpr (In::traits.filtered) {
      for (int i = 0; i < own.count; ++i) {
        present &= staged[i].value.has_value() ? ~0U : ~(1U << i);
      }
      const int in_warp = rank_in_warp(simt::popcount(present)).before;
      before = in_warp - from_lane(in_warp, leader);
      if (group >= 0 && team.rank + 1 == team.size && lists.seen != nullptr) {
        lists.seen[group] = before + simt::popcount(present);
      }
    }
    unsigned left = present;
    for (int round = 0; round < lists.k; ++round) {
      const finding mine = first_of(staged, left);
      const int index = mine.position < 0 ? -1 : before + simt::popcount(present & ((1U << mine.position) - 1));
      const finding best = first_in_team({mine.element, index}, team);
      if (from_lane(best.position, leader) == index && index >= 0) {
        left &= ~(1U << mine.position);
      }
      if (group >= 0 && team.rank == 0) {
        store_at(lists[group].entries + round,
                 best.position < 0 ? no_element<T>() : indexed<T>{best.position, best.element.value});
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE finding first_of(const slot<Staged>* staged, unsigned left) const {
    finding best{{}, left == 0 ? -1 : simt::highest_bit(left & ~(left - 1))};
    if (left != 0 || ordered_as_numbers<Staged, Order>) {
      best.element.set(value_of(staged[left != 0 ? best.position : 0]));
    }
    SLUICE_UNROLL
    for (int i = 1; i < N; ++i) {
      const slot<Staged> rival = staged[i];
      bool wins = (left >> i & 1U) != 0;
      if (wins || ordered_as_numbers<Staged, Order>) {
        wins &= static_cast<bool>(less(value_of(rival), std::as_const(best.element.value)));
      }
      if (wins) {
        best.element.set(value_of(rival));
        best.position = i;
      }
    }
    return best;
  }

  /// In the team's first lane.
  [[nodiscard]] SLUICE_DEVICE finding first_in_team(finding best, lane_team team) const {
    for (int apart = 1; simt::ballot(apart < team.size) != 0; apart *= 2) {
      const finding later = from_lane(best, lane_index() + apart);
      if (team.rank + apart < team.size && later.position >= 0 &&
          (best.position < 0 || less(later.element.value, std::as_const(best.element.value)))) {
        best = later;
      }
    }
    return best;
  }
};

template <class In>
inline constexpr bool has_short_select = sizeof(staged_element<In>) <= 16 && !In::traits.column_major;

/// The longest group for which k rounds cost less than a warp of its own does.
template <class In, class Order, class Groups> index_t longest_short_group(index_t k) {
  return std::min<index_t>(warp_size * select_short_kernel<In, Order, Groups>::N, select_tuning::most_steps / (k + 2));
}

/// Fills the list of each group that is no longer than that.
template <class In, class Order, class Groups>
void run_select_short(by_kernels by, const In& in, const Order& order, const Groups& groups,
                      const best_lists<element_t<In>>& lists) {
  using kernel = select_short_kernel<In, Order, Groups>;
  const index_t size = count_of(in.extent());
  const typename kernel::tile chunked(groups, size, static_cast<int>(longest_short_group<In, Order, Groups>(lists.k)));
  launch(by.running, size, chunked.blocks(), kernel{{}, in, order, chunked, lists});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
