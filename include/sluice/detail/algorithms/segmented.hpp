// What the lifted algorithms that keep their input's shape share when they run on segments.
#pragma once

#include <sluice/detail/algorithms/offsets.hpp>
#include <sluice/detail/views/inside_segments.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// A destination that ignores what is written outside the segments.
template <class Offsets, class Destination> struct within_segments {
  const Offsets& offsets;
  const Destination& destination;
};

template <class Call, class Destination, class Out>
void fill_outside_segments(const Call& running, const Destination& to, const Out& out, index_t size) {
  if constexpr (std::same_as<Destination, new_container>) {
    running.set_bytes(out.memory().data(), 0, out.size() * sizeof(element_t<Out>));
  } else if (overlap_of(out, to) == overlap::none) { // A temporary, which will be copied over all of `to`.
    write(running, slice(flat(to), 0, size), out);
  }
}

template <class T, class Call, class V, class Offsets, class Destination, class Fill>
auto with_output(const Call& running, const V& values, const within_segments<Offsets, Destination>& within,
                 index_t size, Fill fill) {
  const Offsets& offsets = within.offsets;
  const Destination& to = within.destination;
  return with_output<T>(running, values_and_table<V, decltype(offsets.view)>{values, offsets.view}, to, size,
                        [&]<class Out>(const Out& out) {
                          fill_outside_segments(running, to, out, size);
                          if (offsets.count > 0) {
                            fill(within_segments_view<Out, Offsets>(out, offsets));
                          }
                        });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
