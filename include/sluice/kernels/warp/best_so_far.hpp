// The elements that may yet be among a warp's first k.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/kernels/warp/network.hpp>

namespace SLUICE_NAMESPACE::detail {

/// They gather in shared memory in any order. Each has a tag of under 24 bits, which settles ties.
template <class T, class Order> struct best_so_far {
  static constexpr int capacity = 2 * most_kept;
  static constexpr bool has_codes = coded<T, Order> && code_bits<T, Order> <= 64;

  slot<T> values[capacity];
  unsigned tags[capacity];

  /// Puts the first k of `count` at the front, in order. Every lane calls it.
  SLUICE_DEVICE void prune(int count, int k, const Order& order) {
    simt::warp_barrier();
    prune_from<(has_codes ? 1 : 2)>(count, k, order);
    simt::warp_barrier();
  }

private:
  static constexpr unsigned missing = ~0U;

  /// Without codes, the network sorts only each element's tag and place.
  struct by_place {
    const slot<T>* values;
    mutable Order less;

    SLUICE_DEVICE bool operator()(unsigned a, unsigned b) const {
      if (a == missing || b == missing) {
        return a < b;
      }
      const T& earlier = values[(a < b ? a : b) % capacity].value;
      const T& later = values[(a < b ? b : a) % capacity].value;
      return static_cast<bool>(less(later, earlier)) != (a < b);
    }
  };

  template <int N> SLUICE_DEVICE void prune_from(int count, int k, const Order& order) {
    if constexpr (N * warp_size < capacity) {
      if (count > N * warp_size) {
        prune_from<N*(has_codes ? 2 : 4)>(count, k, order);
        return;
      }
    }
    auto network = filled<N>(count, order);
    network.sort();

    const int kept = share_of(count, k) - (lane_index() * N);
    const auto tag_and_place = [&](int i) { return to_words(network.held[i].value).at[0]; };
    slot<T> moved[N];
    SLUICE_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < kept) {
        moved[i] = values[tag_and_place(i) % capacity];
      }
    }
    simt::warp_barrier();
    SLUICE_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < kept) {
        values[(lane_index() * N) + i] = moved[i];
        tags[(lane_index() * N) + i] = tag_and_place(i) / capacity;
      }
    }
  }

  template <int N> SLUICE_DEVICE auto filled(int count, const Order& order) const {
    constexpr int bits = has_codes ? code_bits<T, Order> + 32 : 32;
    auto network = [&] {
      if constexpr (has_codes) {
        return sorting_network<N, code_t<bits>>{};
      } else {
        return sorting_network<N, unsigned, by_place>{{}, {values, order}};
      }
    }();
    SLUICE_UNROLL
    for (int i = 0, place = simt::anew(lane_index()); i < N; ++i, place += warp_size) {
      network.held[i].set(low_bits<code_t<bits>>(bits));
      if (place < count) {
        const unsigned low = (tags[place] * capacity) + place;
        if constexpr (has_codes) {
          network.held[i].set(joined<bits, 32>(code_of(order, values[place].value), low));
        } else {
          network.held[i].set(low);
        }
      }
    }
    return network;
  }
};

} // namespace SLUICE_NAMESPACE::detail
