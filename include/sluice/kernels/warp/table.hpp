// Values of any size in shared memory. One warp at a time changes them, so there are no locks.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/warp/lanes.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

/// `Count` values in each lane, each for a place in a table. They go through every step together, because there may be
/// too few warps to hide the waits of one. Every lane calls the functions.
template <class T, int Count> struct placed_values {
  slot<T> values[Count];
  int places[Count]; ///< Negative where there is no value.

  /// Of the lanes that have one place for their `k`th value, leaves only the first, with the fold of them all. Places
  /// are compared by `bits` bits, and only `among` some lanes.
  template <class Op> SLUICE_DEVICE void fold_alike(int bits, unsigned among, const Op& op) {
    unsigned later[Count];
    unsigned ranks[Count];
    find_alike(bits, among, later);
    unsigned any_later = 0;
    SLUICE_UNROLL
    for (int k = 0; k < Count; ++k) {
      ranks[k] = simt::popcount(later[k] & ((1U << lane_index()) - 1));
      later[k] &= places[k] < 0 ? 0 : ~1U << lane_index();
      places[k] = ranks[k] == 0 ? places[k] : -1;
      any_later |= later[k];
    }
    for (unsigned step = 1; simt::ballot(any_later != 0) != 0; step *= 2) {
      any_later = 0;
      SLUICE_UNROLL
      for (int k = 0; k < Count; ++k) {
        const slot<T> next = shuffle(values[k], cuda::std::countr_zero(later[k]));
        const bool stays = (ranks[k] & step) == 0;
        if (stays && later[k] != 0) {
          values[k].set(op(values[k].value, next.value));
        }
        const unsigned staying = simt::ballot(stays);
        later[k] &= stays ? staying : 0;
        any_later |= later[k];
      }
    }
  }

private:
  SLUICE_DEVICE void find_alike(int bits, unsigned among, unsigned (&alike)[Count]) const {
    SLUICE_UNROLL
    for (int k = 0; k < Count; ++k) {
      alike[k] = among & simt::ballot(places[k] >= 0);
    }
    SLUICE_DO_NOT_UNROLL
    for (int bit = 1; bit < 1 << bits; bit *= 2) {
      SLUICE_UNROLL
      for (int k = 0; k < Count; ++k) {
        const bool is_set = (places[k] & bit) != 0;
        alike[k] &= simt::ballot(is_set) ^ (is_set ? 0 : ~0U);
      }
    }
  }
};

/// Places that may each hold a `T`. Their first 16 bytes lie side by side, then their second, to spread over the banks.
/// Where `Op` has an identity, that stands for an empty place, and saves a flag.
template <class T, class Op> struct warp_table {
  static constexpr int pieces = (sizeof(std::conditional_t<has_identity<Op>, T, partial<T>>) + 15) / 16;
  static constexpr std::size_t place_bytes = pieces * sizeof(words<4>);

  words<4>* first;
  int places;

  SLUICE_DEVICE partial<T> operator[](int place) const {
    image bits;
    SLUICE_UNROLL
    for (int p = 0; p < pieces; ++p) {
      bits.at[p] = simt::load_shared<4>(first + (p * places) + place);
    }
    if constexpr (has_identity<Op>) {
      return {from_bytes<slot<T>>(bits), true};
    } else {
      return from_bytes<partial<T>>(bits);
    }
  }

  SLUICE_DEVICE void clear(int place, [[maybe_unused]] const Op& op) const {
    if constexpr (has_identity<Op>) {
      set(place, op.identity());
    } else {
      set(place, partial<T>{});
    }
  }

  SLUICE_DEVICE void append(int place, const T& value, const auto& op) const {
    partial<T> total = (*this)[place];
    total.append(value, op);
    if constexpr (has_identity<Op>) {
      set(place, total.held);
    } else {
      set(place, total);
    }
  }

  /// No two lanes have the same `place`, unless it is negative, for no value. Every lane calls it.
  SLUICE_DEVICE void add(int place, const slot<T>& value, const auto& op) const {
    if (place >= 0) {
      append(place, value.value, op);
    }
    simt::warp_barrier();
  }

private:
  struct image {
    words<4> at[pieces];
  };

  SLUICE_DEVICE void set(int place, const auto& value) const {
    const auto bits = from_bytes<image>(to_words(value));
    SLUICE_UNROLL
    for (int p = 0; p < pieces; ++p) {
      simt::store_shared<4>(first + (p * places) + place, bits.at[p]);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
