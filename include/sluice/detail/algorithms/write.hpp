// Writes each element of a view to the same position of a destination, by the kernel that suits them.
#pragma once

#include <sluice/detail/views/overlap.hpp>
#include <sluice/detail/views/sink.hpp>
#include <sluice/detail/views/windows_within.hpp>
#include <sluice/views/transpose.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/map.hpp>
#include <sluice/kernels/map_windows.hpp>
#include <sluice/kernels/transpose.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `by_tiles(view)` with a view that is made of windows if its `Tiles` fit. Otherwise it calls `singly(view)`
/// with the same elements, in a view where they will not be found.
template <class Tiles, class Call, class In, class ByTiles, class Singly>
void by_tiles_if_they_fit(const Call& running, const In& in, ByTiles by_tiles, Singly singly) {
  if constexpr (!Tiles::always_fit) {
    if (!Tiles::fit(in)) {
      singly(remap_view(in, identity_map{}, in.extent()));
      return;
    }
  }
  if constexpr (windows_in<In>.stores_sources) {
    by_tiles(readable(running, in).held.view);
  } else {
    by_tiles(in);
  }
}

/// Both have positions of the same kind. `out` has room, and shares no memory with `in` unless it lies exactly on it.
template <class Call, sized_device_range In, class Out> void write(const Call& running, const In& in, const Out& out) {
  if (count_of(in.extent()) == 0) {
    return;
  }
  if constexpr (is_better_transposed<Out>) {
    write(running, transposed(in), transposed(out));
#if SLUICE_HAS_KERNELS
  } else if constexpr (uses_kernels<Call> && maps_by_tiles<In, Out>) {
    by_tiles_if_they_fit<typename map_windows_kernel<In, Out, windows_tuning>::tiles_type>(
        running, in, [&](const In& view) { run_map_windows(by_kernels{running}, view, out); },
        [&](const auto& view) { write(running, view, out); });
  } else if constexpr (grid_view<In> && In::traits.column_major &&
                       uses_kernels<Call, In::traits.blocked, Out::traits.blocked>) {
    const auto turned = transposed(in);
    run_transpose(by_kernels{running}, readable(running, turned).view, out);
#endif
  } else {
    run_map(back_end<In::traits.blocked, Out::traits.blocked>(running), readable(running, in).view,
            taking<element_t<In>>(out));
  }
}

/// Stores the source of some windows, and has them read it from there. If the view that they are in has very few of
/// them, they are left as they are.
template <class Call, class Windows>
  requires is_windows<Windows>
buffer<std::byte> store_lazy_product(const Call& running, Windows& lazy, index_t view_size) {
  using T = element_t<typename Windows::source_type>;
  const auto extent = lazy.source().extent();
  const index_t size = count_of(extent);
  if (view_size <= count_of(lazy.extent()) / (2 * Windows::form::taps)) {
    return {};
  }
  auto room = buffer<std::byte>::scratch(running, static_cast<index_t>(byte_count(running.name(), size, sizeof(T))));
  const span elements(reinterpret_cast<T*>(room.data()), static_cast<std::size_t>(size));
  write(running, lazy.source(), addressed_like(memory_view(elements), extent));
  lazy.read_from(elements);
  return room;
}

template <class Out> struct assign_if_given {
  Out out;
  template <class T> SLUICE_DEVICE void operator()(index_t i, const optional<T>& value) const {
    if (value) {
      assign(out.element(i), *value);
    }
  }
};

/// Of a flat, filtered view only the survivors are written, and `out` may overlap it. They are stored singly, so
/// unless their lines are in the cache already, a `PackSize` of 1 is faster.
template <int PackSize = 16, class Call, filtered_range In, class Out>
void write(const Call& running, const In& in, const Out& out) {
  using maybe = optional<element_t<In>>;
  const gaps_view<In> given(in);
  const sink_view<maybe, assign_if_given<Out>, PackSize> sink({out}, in.extent());
  if (overlap_of(in, out) != overlap::other) {
    write(running, given, sink);
  } else {
    const auto between = buffer<maybe>::scratch(running, in.extent());
    write(running, given, memory_view(between.view()));
    write(running, memory_view(between.view()), sink);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
