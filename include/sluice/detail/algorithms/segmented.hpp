// What the lifted algorithms that keep their input's shape share when they run on segments.
#pragma once

#include <sluice/detail/algorithms/output.hpp>
#include <sluice/detail/algorithms/offsets.hpp>
#include <sluice/detail/views/inside_segments.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `deliver`, with a destination that ignores what is written outside the segments.
template <class T, class Call, class V, class Offsets, class Destination, class Write>
auto deliver_within_segments(const Call& running, const V& values, const Offsets& offsets, const Destination& to,
                             Write write) {
  const index_t size = values.extent();
  return deliver<T>(running, values_and_table<V, decltype(offsets.view)>{values, offsets.view}, to, size,
                    [&]<class Out>(const Out& out) {
                      if constexpr (std::same_as<Destination, new_container>) {
                        running.set_bytes(out.memory().data(), 0, out.size() * sizeof(T));
                      } else if (overlap_of(out, to) ==
                                 overlap::none) { // A temporary, which will be copied over all of `to`.
                        write_elements(running, slice(flat(to), 0, size), out);
                      }
                      if (offsets.count > 0) {
                        write(within_segments_view<Out, Offsets>(out, offsets));
                      }
                    });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
