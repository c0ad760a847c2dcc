// A few bits from each lane, gathered into whole words.
#pragma once

#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The lanes' `N` bits each, side by side, fill `N` words. Lane j gets word j. Every lane calls it.
template <int N> SLUICE_DEVICE std::uint32_t words_of_warp(std::uint32_t bits) {
  constexpr int lanes_per_word = warp_size / N;
  const int lane = lane_index();
  std::uint32_t word = 0;
  if constexpr (N <= 4) { // A ballot for each word.
    SLUICE_UNROLL
    for (int j = 0; j < N; ++j) {
      const std::uint32_t held = N == 1 ? bits : simt::shuffle_word(bits, (j * lanes_per_word) + (lane / N));
      const std::uint32_t votes = simt::ballot((held & (1U << (lane % N))) != 0);
      word = lane == j ? votes : word;
    }
  } else { // So few lanes make up a word that it is quicker to ask each.
    SLUICE_UNROLL
    for (int part = 0; part < lanes_per_word; ++part) {
      word |= simt::shuffle_word(bits, ((lane * lanes_per_word) + part) % warp_size) << (part * N);
    }
  }
  return word;
}

} // namespace SLUICE_NAMESPACE::detail
