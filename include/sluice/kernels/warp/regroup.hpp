// Stores of large packs, regrouped so that neighbouring lanes write neighbouring words.
#pragma once

#include <sluice/kernels/block/stash.hpp>
#include <sluice/kernels/block/store_lines.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

/// Whether `N` elements take a lane several stores. Each would write only a part of every sector that it touches,
/// which runs at a third of the speed or less.
template <class Out, int N>
inline constexpr bool needs_regrouping = rows_of<Out, element_t<Out>> &&
                                         N * sizeof(element_t<Out>) > widest_access(N * sizeof(element_t<Out>));

/// Shared memory for that, if it is needed.
template <class Out, int N, int Threads> struct regrouping_room {};
template <class Out, int N, int Threads>
  requires needs_regrouping<Out, N>
struct regrouping_room<Out, N, Threads> {
  alignas(64) slot<element_t<Out>> of_warp[Threads / warp_size][warp_size * N];
};

/// Does `out.store(at, values, count)` for each lane, through `room`: shared memory for a pack of each, aligned as one.
/// Every lane calls it, some perhaps with a count of 0.
template <class Out, class At, class T, int N>
SLUICE_DEVICE void store_regrouped(const Out& out, At at, const pack<T, N>& values, int count, void* room) {
  const int lane = lane_index();
  const stash<T> packs(room);
  simt::warp_barrier();
  packs.set_pack(lane * N, values);
  simt::warp_barrier();

  // The packs of some lanes in a row adjoin in memory. Those go out as one line.
  slot<T*> mine;
  mine.set(count > 0 ? &out.element(at) : nullptr);
  const T* const next = shuffle(mine, lane + 1).value;
  const unsigned last_lanes = simt::ballot(count < N || lane == warp_size - 1 || next != mine.value + N);
  for (unsigned left = simt::ballot(count > 0); left != 0;) {
    const int first = cuda::std::countr_zero(left);
    const int last = first + cuda::std::countr_zero(last_lanes >> first);
    const int length = ((last - first) * N) + static_cast<int>(simt::shuffle_word(static_cast<unsigned>(count), last));
    stashed_lines<T>{&packs[first * N], length}.template store_at<warp_size>(shuffle(mine, first).value, 0, lane);
    left &= ~1U << last;
  }
}

} // namespace SLUICE_NAMESPACE::detail
