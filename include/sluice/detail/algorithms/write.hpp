// Writes each element of a view to the same position of a destination, by the kernel that suits them.
#pragma once

#include <sluice/detail/views/overlap.hpp>
#include <sluice/detail/views/sink.hpp>
#include <sluice/views/transpose.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/map.hpp>
#include <sluice/kernels/transpose.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Both have positions of the same kind. `out` has room, and shares no memory with `in` unless it lies exactly on it.
template <class Call, sized_device_range In, class Out> void write(const Call& running, const In& in, const Out& out) {
  if (count_of(in.extent()) == 0) {
    return;
  }
  const auto by = back_end<In::traits.blocked, Out::traits.blocked>(running);
  if constexpr (is_better_transposed<Out>) {
    write(running, transposed(in), transposed(out));
  } else if constexpr (grid_view<In> && In::traits.column_major && std::same_as<decltype(by), const by_kernels>) {
    const auto turned = transposed(in);
    run_transpose(by, readable(running, turned).view, out);
  } else {
    run_map(by, readable(running, in).view, taking<element_t<In>>(out));
  }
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
