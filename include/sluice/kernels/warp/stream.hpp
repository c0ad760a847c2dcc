// One warp reads a run of adjacent elements, with several loads in flight.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/kernels/warp/lanes.hpp>
#include <sluice/kernels/warp/sizing.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A batch is `Packs` packs of `N` elements for each lane, all fetched before any is used. The lanes lie side
/// by side, each with `Adjacent` adjacent packs, and such rows of lanes follow one another.
template <int N, int Packs, int Adjacent = 1> struct warp_stream {
  static constexpr int batch = warp_size * N * Packs;

  /// Calls `use(p, fetched, offset, count)` for this lane's packs among the `length` elements from `at` on.
  /// `p` counts within a batch. Every lane makes the same calls, with a count of 0 for a pack past the end.
  template <class View, class At, class Length, class Use>
  SLUICE_DEVICE static void read(const View& view, At at, Length length, Use use) {
    Length done = 0;
    for (; done + batch <= length; done += batch) {
      read_batch(view, at, done, std::integral_constant<int, batch>{}, use);
    }
    if (done < length) {
      read_batch(view, at, done, static_cast<int>(length - done), use);
    }
  }

private:
  SLUICE_DEVICE static int offset_of(int p, int lane = lane_index()) {
    return ((((p / Adjacent * warp_size) + lane) * Adjacent) + (p % Adjacent)) * N;
  }

  /// A `Count` that is a constant means a full batch, with no bounds to test.
  template <class View, class At, class Length, class Count, class Use>
  SLUICE_DEVICE static void read_batch(const View& view, At at, Length done, Count count, Use& use) {
    const auto held = [&](int p) { return std::is_class_v<Count> ? N : share_of(count - offset_of(p), N); };

    decltype(view.template fetch<N>(at, 1)) fetched[Packs];
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      if (held(p) > 0) {
        fetched[p] = view.template fetch<N>(at + done + offset_of(p), held(p));
      }
    }
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      if (offset_of(p - (p % Adjacent), 0) < count) {
        use(p, fetched[p], done + offset_of(p), held(p));
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
