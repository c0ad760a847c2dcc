// A thread's place in its warp, and values passed between lanes.
#pragma once

#include <sluice/kernels/simt.hpp>

namespace SLUICE_NAMESPACE::detail {

inline constexpr int warp_size = 32;
inline constexpr int sector_bytes = 32; ///< The least that memory reads or writes.

SLUICE_DEVICE int lane_index() { return simt::thread_index() & (warp_size - 1); }
SLUICE_DEVICE int warp_index() { return static_cast<int>(static_cast<unsigned>(simt::thread_index()) / warp_size); }

/// The same, where the compiler gains from knowing that all lanes have it. Every lane calls it.
SLUICE_DEVICE int uniform_warp_index() { return static_cast<int>(simt::shuffle_word(warp_index(), 0)); }

/// `value` as lane `from_lane` holds it. Every lane calls it.
template <class T> SLUICE_DEVICE slot<T> shuffle(const slot<T>& value, int lane) {
  auto bits = to_words(value);
  SLUICE_UNROLL
  for (std::uint32_t& word : bits.at) {
    word = simt::shuffle_word(word, lane & (warp_size - 1));
  }
  return from_bytes<slot<T>>(bits);
}

template <class T> SLUICE_DEVICE T from_lane(const T& value, int lane) {
  slot<T> own;
  own.set(value);
  return shuffle(own, lane).value;
}

/// How many of `left` items a piece of at most `most` gets: none if `left` is negative.
template <class Count> SLUICE_DEVICE int share_of(Count left, int most) {
  return left >= most ? most : (left > 0 ? static_cast<int>(left) : 0); // NOLINT(*-nested-conditional-operator)
}

/// A running fold. It starts empty, because an operator need not have an identity.
template <class T> struct partial {
  slot<T> held;
  bool any = false;

  SLUICE_DEVICE const T& operator*() const { return held.value; }

  template <class Op> SLUICE_DEVICE void append(const T& later, const Op& op) {
    if (any) {
      held.set(op(held.value, later));
    } else {
      held.set(later);
    }
    any = true;
  }

  template <class Op> SLUICE_DEVICE void append(const partial& later, const Op& op) {
    if (later.any) {
      append(*later, op);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
