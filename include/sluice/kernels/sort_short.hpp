// Sorts groups that fit in a warp's registers.
#pragma once

#include <sluice/detail/sort_code.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/warp/chunks.hpp>

namespace SLUICE_NAMESPACE::detail {

inline constexpr int place_bits = 11;

/// What a short sort writes: the elements, or the positions in their group that they came from.
enum class sort_result : std::uint8_t { elements, positions };

/// A network is not stable, so the words that it sorts are each an element's code and then its place. Numbers need no
/// place, since their codes tell them apart, but for zeros and NaNs.
template <sort_result Result, class T, class Order> struct short_sort {
  static constexpr bool moves = Result == sort_result::elements;
  static constexpr bool has_places = !moves || !ordered_as_numbers<T, Order>;
  static constexpr int word_bits = code_bits<T, Order> + (has_places ? place_bits : 0);
  using Word = code_t<word_bits>;
  using Staged = std::conditional_t<moves, T, code_for<T, Order>>;

  static constexpr bool is_possible = coded<T, Order> && code_bits<T, Order> <= 64 && sizeof(Staged) <= 16;
  static constexpr int most_per_lane =
      short_groups_tuning::most_per_lane / (sizeof(Word) > 8 || sizeof(Staged) > 8 ? 2 : 1);
  static constexpr int longest = warp_size * most_per_lane;
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Where a short sort notes the segments that it has left.
struct long_segment_flags {
  bool* any = nullptr;
  bool* by_place = nullptr; ///< As `ragged_groups::unsorted`.

  SLUICE_DEVICE void operator()(group_place left) const {
    *any = true;
    constexpr index_t step = ragged_groups::flag_step;
    for (index_t flag = left.origin / step; flag * step < left.origin + left.length; ++flag) {
      by_place[flag] = true;
    }
  }
};

template <sort_result Result, int N, class In, class Out, class Order, class Groups>
struct sort_short_kernel : short_groups_tuning {
  using T = typename In::value_type;
  using sort = short_sort<Result, T, Order>;
  using Staged = typename sort::Staged;
  using Word = typename sort::Word;
  using tile = chunked_groups<N, Staged, Groups>;
  static constexpr int resident_blocks =
      blocks_that_fit(16, threads, (N * std::max(sizeof(Word), sizeof(Staged))) + 128);

  struct shared {
    typename tile::shared of_warp[threads / warp_size];
  };

  In in;
  Out out;
  Order order;
  tile groups;
  long_segment_flags left;

  SLUICE_DEVICE void operator()(shared& all) const {
    auto& memory = all.of_warp[warp_index()];
    const auto sort_batch = [&](index_t /*group*/, lane_team team) {
      if constexpr (sort::moves) {
        tile::load(memory, in, as_is{});
      } else {
        tile::load(memory, in, [&](const T& element) { return code_of(order, element); });
      }
      if constexpr (sort::has_places) {
        sort_with_places(memory.staged, memory.chunks[lane_index()], team);
      } else {
        sort_numbers(memory.staged + (lane_index() * tile::stride), memory.chunks[lane_index()].count, team);
      }
      tile::template store<std::conditional_t<sort::moves, T, index_t>>(memory, out);
    };
    groups.for_each_batch(memory, sort_batch, left);
  }

  SLUICE_DEVICE void sort_with_places(slot<Staged>* staged, chunk own, lane_team team) const {
    using Code = code_for<T, Order>;
    const int first = simt::anew(lane_index() * tile::stride);
    const unsigned after_all = (warp_size * tile::stride) - 1;
    sorting_network<N, Word> network;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      Code code = low_bits<Code>(code_bits<T, Order>);
      if constexpr (sort::moves) {
        code = k < own.count ? code_of(order, staged[first + k].value) : code;
      } else {
        code = k < own.count ? staged[first + k].value : code;
      }
      const unsigned place = k < own.count ? (sort::moves ? first : own.first) + k : after_all;
      network.held[k].set(joined<sort::word_bits, place_bits>(code, place));
    }
    network.sort(team);

    slot<Staged> results[N];
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      const unsigned place = to_words(network.held[k].value).at[0] % (1U << place_bits);
      if constexpr (sort::moves) {
        results[k] = staged[place];
      } else {
        results[k].set(place);
      }
    }
    simt::warp_barrier();
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      staged[first + k] = results[k];
    }
  }

  SLUICE_DEVICE void sort_numbers(slot<T>* own, int count, lane_team team) const {
    sorting_network<N, Word> network;
    Word lost = 0; // Bits that a code does not keep.
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      const T number = k < count ? own[k].value : T{};
      network.held[k].set(code_of(order, number) | (k < count ? 0 : ~Word{0}));
      lost |= bits_of(number) ^ bits_of(canonical(number));
    }
    const bool restores = has_nan<T> && simt::ballot(lost != 0) != 0;
    slot<T> unsorted[N];
    SLUICE_DO_NOT_UNROLL
    for (int k = 0; restores && k < count; ++k) {
      unsorted[k] = own[k];
    }
    network.sort(team);
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      own[k].set(number_of<T, Order>(network.held[k].value & low_bits<Word>(sort::word_bits)));
    }
    if constexpr (has_nan<T>) {
      SLUICE_DO_NOT_UNROLL
      for (int nans = 0; restores && nans < 2; ++nans) {
        const T shared_value = from_radix_key<T>(nans != 0 ? low_bits<Word>(sort::word_bits) : radix_key(T{}));
        restore(own - (team.rank * tile::stride), unsorted, count, team, code_of(order, shared_value));
      }
    }
  }

  /// Puts the numbers that share a code back, as they were and in their order.
  SLUICE_DEVICE void restore(slot<T>* group, const slot<T>* unsorted, int count, lane_team team, Word code) const {
    int counts = 0; // Of lesser codes, and in the upper half of equal ones.
    SLUICE_DO_NOT_UNROLL
    for (int k = 0; k < count; ++k) {
      const Word own = code_of(order, unsorted[k].value);
      counts += (own < code ? 1 : 0) + (own == code ? 1 << 16 : 0);
    }
    const int before = rank_in_warp(counts).before;
    const int leader = lane_index() - team.rank;
    const int before_team = from_lane(before, leader);
    const int in_team = from_lane(before + counts, leader + team.size - 1) - before_team;
    int to = (in_team & 0xFFFF) + ((before - before_team) >> 16);
    simt::warp_barrier();
    SLUICE_DO_NOT_UNROLL
    for (int k = 0; k < count; ++k) {
      if (code_of(order, unsorted[k].value) == code) {
        group[to + (to / N)] = unsorted[k];
        ++to;
      }
    }
  }
};

/// Sorts each group of up to `short_sort::longest` elements. `out` may be exactly `in`.
template <sort_result Result, class In, class Out, class Order, class Groups>
void run_sort_short(by_kernels by, const In& in, const Out& out, const Order& order, const Groups& groups,
                    long_segment_flags left = {}) {
  const index_t size = count_of(in.extent());
  const auto with_lanes_of = [&]<int N>(std::integral_constant<int, N> /*elements*/) {
    using kernel = sort_short_kernel<Result, N, In, Out, Order, Groups>;
    const typename kernel::tile chunked(groups, size);
    launch(by.running, size, chunked.blocks(), kernel{{}, in, out, order, chunked, left});
  };
  constexpr int least = short_groups_tuning::least_per_lane;
  constexpr int most = short_sort<Result, typename In::value_type, Order>::most_per_lane;
  if constexpr (std::same_as<Groups, matrix_rows>) {
    if (const index_t cols = groups.common_length(); 3 * round_up(cols, least) <= 2 * round_up(cols, most)) {
      with_lanes_of(std::integral_constant<int, least>{});
      return;
    }
  }
  with_lanes_of(std::integral_constant<int, most>{});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
