// Sorts what some adjacent lanes hold in their registers, by a fixed network of comparisons.
#pragma once

#include <sluice/detail/sort_code.hpp>
#include <sluice/kernels/warp/lanes.hpp>

#include <array>
#include <utility>

namespace SLUICE_NAMESPACE::detail {

/// The lanes that sort together. The teams of a warp may differ in size, and need not be aligned.
struct lane_team {
  int rank; ///< Of this lane within it.
  int size;
};

struct by_operator {
  template <class T> SLUICE_DEVICE bool operator()(const T& a, const T& b) const { return a < b; }
};

/// Batcher's odd-even merge sort of `N` places, as pairs to be put in order.
template <int N> struct batcher_pairs {
  std::array<std::pair<int, int>, std::size_t{N} * N> at{};
  std::size_t count = 0;

  constexpr batcher_pairs() {
    for (int run = 1; run < N; run *= 2) {
      for (int apart = run; apart > 0; apart /= 2) {
        for (int low = apart % run; low + apart < N; ++low) {
          if ((low - (apart % run)) % (2 * apart) < apart && low / (2 * run) == (low + apart) / (2 * run)) {
            at[count++] = {low, low + apart};
          }
        }
      }
    }
  }
};

template <int N> inline constexpr batcher_pairs<N> batcher{};
template <int N, std::size_t Pair> inline constexpr int batcher_low = batcher<N>.at[Pair].first;
template <int N, std::size_t Pair> inline constexpr int batcher_high = batcher<N>.at[Pair].second;
template <int N> using batcher_sequence = std::make_index_sequence<batcher<N>.count>;

/// Each lane holds `N` codes, a power of two. Equal ones may change places.
template <int N, class T, class Less = by_operator> struct sorting_network {
  slot<T> held[N];
  Less less;

  /// Leaves the team's least `N` in its first lane, and so on. Every lane of the warp calls it.
  /// This is a bitonic sort in which the lesser value always goes down, so missing lanes act as if they held infinity.
  SLUICE_DEVICE void sort(lane_team team) {
    sort_own(batcher_sequence<N>{});
    SLUICE_DO_NOT_UNROLL
    for (int width = 2; simt::ballot(width / 2 < team.size) != 0; width *= 2) {
      exchange<true>(team, width - 1);
      SLUICE_DO_NOT_UNROLL
      for (int apart = width / 4; apart > 0; apart /= 2) {
        exchange<false>(team, apart);
      }
      merge_own();
    }
  }

  /// The same for the whole warp. For few values the loops would cost more than the comparisons.
  SLUICE_DEVICE void sort() {
    const lane_team all{simt::anew(simt::thread_index()) & (warp_size - 1), warp_size};
    if constexpr (N > 2) {
      sort(all);
    } else {
      sort_own(batcher_sequence<N>{});
      SLUICE_UNROLL
      for (int width = 2; width <= warp_size; width *= 2) {
        exchange<true>(all, width - 1);
        SLUICE_UNROLL
        for (int apart = width / 4; apart > 0; apart /= 2) {
          exchange<false>(all, apart);
        }
        merge_own();
      }
    }
  }

private:
  template <std::size_t... Pair> SLUICE_DEVICE void sort_own(std::index_sequence<Pair...> /*each*/) {
    (put_in_order(held[batcher_low<N, Pair>], held[batcher_high<N, Pair>]), ...);
  }

  SLUICE_DEVICE void merge_own() {
    SLUICE_UNROLL
    for (int apart = N / 2; apart > 0; apart /= 2) {
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        if ((k & apart) == 0) {
          put_in_order(held[k], held[k + apart]);
        }
      }
    }
  }

  SLUICE_DEVICE void put_in_order(slot<T>& low, slot<T>& high) {
    const T a = low.value;
    const T b = high.value;
    if constexpr (has_min_and_max) {
      low.set(a < b ? a : b);
      high.set(a < b ? b : a);
    } else {
      const bool swaps = less(b, a);
      low.set(either(swaps, b, a));
      high.set(either(swaps, a, b));
    }
  }

  /// With the lane whose rank differs by `mask`, and if `Mirrored`, with its values from the last to the first.
  template <bool Mirrored> SLUICE_DEVICE void exchange(lane_team team, int mask) {
    const int partner = team.rank ^ mask;
    const bool is_there = partner < team.size;
    const bool is_lower = team.rank < partner;
    const int from = team.size == warp_size ? partner : lane_index() + (is_there ? partner - team.rank : 0);
    const auto keep = [&](slot<T>& own, const slot<T>& other) {
      const T a = own.value;
      const T b = other.value;
      if constexpr (has_min_and_max) {
        const T kept = is_lower ? (a < b ? a : b) : (a < b ? b : a); // NOLINT(*-nested-conditional-operator)
        own.set(Mirrored && !is_there ? a : kept);
      } else {
        own.set(either((!Mirrored || is_there) && less(b, a) == is_lower, b, a));
      }
    };
    SLUICE_UNROLL
    for (int k = 0; k < (Mirrored ? (N + 1) / 2 : N); ++k) {
      const int opposite = Mirrored ? N - 1 - k : k;
      const slot<T> other = shuffle(held[opposite], from);
      if (opposite != k) {
        keep(held[opposite], shuffle(held[k], from));
      }
      keep(held[k], other);
    }
  }

  static constexpr bool has_min_and_max = std::same_as<T, std::uint32_t> && std::same_as<Less, by_operator>;
};

} // namespace SLUICE_NAMESPACE::detail
