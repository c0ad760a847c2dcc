// Tunings are for small elements. These scale them to what a kernel carries.
#pragma once

#include <sluice/detail/pack.hpp>
#include <sluice/detail/shape.hpp>

#include <algorithm>

namespace SLUICE_NAMESPACE::detail {

/// What a pack of `N` elements takes of the registers while it is being loaded.
template <class View, int N> inline constexpr int pack_bytes = N * View::traits.bytes;

/// The pack for a kernel that scans across the lanes once for each. Large states need several elements to pay for that.
template <class State, class In, class... Others>
inline constexpr int scanned_pack_size =
    sizeof(State) <= 8 ? std::min({In::traits.pack_size, Others::traits.pack_size..., values_in<State>(32)})
                       : std::min({4, values_in<State>(128), values_in<char[In::traits.bytes]>(160)});

/// Its threads, of which two warps look back. Very large states get fewer, so that each has several packs to a tile.
template <class Tuning, class State>
inline constexpr int scanning_threads = sizeof(State) > 32 ? std::max(64, Tuning::threads / 2) : Tuning::threads;

/// How many packs of `bytes` to load at once, where `tuned` is for packs of up to 32. It divides `tuned`.
constexpr int packs_in_flight(int tuned, int bytes) {
  int packs = std::clamp(tuned * 32 / bytes, 1, tuned);
  while (tuned % packs != 0) {
    --packs;
  }
  return packs;
}

/// Calls `use(size)` with constant sizes of batches that fall from `Most` to 1. Each is to take as many as are left.
template <int Most, class Use> SLUICE_DEVICE void in_batches(Use& use) {
  use(std::integral_constant<int, Most>{});
  if constexpr (Most > 1) {
    in_batches<(Most > 4 ? 4 : 1)>(use);
  }
}

/// The most blocks, up to `tuned`, that leave each of their threads registers for `held_bytes` and its own needs.
constexpr int blocks_that_fit(int tuned, int threads, std::size_t held_bytes) {
  constexpr index_t all_registers = 65'536;
  constexpr index_t own_registers = 28;
  const index_t registers = round_up(own_registers + ceil_div(static_cast<index_t>(held_bytes), 4), 8);
  return static_cast<int>(std::clamp<index_t>(all_registers / (threads * registers), 1, tuned));
}

/// The same for a kernel that loads a tile, and then holds a few states beside an element.
template <class Tuning, class T, class State>
inline constexpr int staged_blocks =
    blocks_that_fit(Tuning::resident_blocks, Tuning::threads, sizeof(T) + (4 * sizeof(State)));

} // namespace SLUICE_NAMESPACE::detail
