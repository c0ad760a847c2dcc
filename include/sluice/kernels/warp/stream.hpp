// One warp reads a run of adjacent elements, with several loads in flight.
#pragma once

#include <sluice/detail/views/flatten.hpp>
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
    if constexpr (comes_singly<View>) {
      read_along_rows(view, at, length, use);
    } else {
      Length done = 0;
      for (; done + batch <= length; done += batch) {
        read_batch(view, at, done, std::integral_constant<int, batch>{}, use);
      }
      if (done < length) {
        read_batch(view, at, done, static_cast<int>(length - done), use);
      }
    }
  }

private:
  template <int, int, int> friend struct warp_stream;

  /// A batch within one row finds that once. In the others each element holds its position, so fewer fit.
  template <class View, class Length, class Use>
  SLUICE_DEVICE static void read_along_rows(const View& view, index_t at, Length length, Use& use) {
    using fewer = warp_stream<N, Packs % (2 * Adjacent) == 0 ? Packs / 2 : Packs, Adjacent>;
    for (Length done = 0; done < length; done += batch) {
      if (const cell start = view.locate(at + done); done + batch <= length && view.within_row(start, batch)) {
        read_batch(view.base(), start + -done, done, std::integral_constant<int, batch>{}, use);
      } else {
        SLUICE_DO_NOT_UNROLL
        for (Length part = done; part < done + batch && part < length; part += fewer::batch) {
          fewer::read_batch(view, at, part, share_of(length - part, fewer::batch), use);
        }
      }
    }
  }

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
