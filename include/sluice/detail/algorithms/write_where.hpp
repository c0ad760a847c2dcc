// Writes the survivors of a filtered view to their own positions, and leaves the others as they are.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/overlap.hpp>
#include <sluice/detail/views/sink.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Out> struct assign_if_given {
  Out out;

  template <class T> SLUICE_DEVICE void operator()(index_t i, const optional<T>& value) const {
    if (value) {
      assign(out.element(i), *value);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Both views are flat, and `out` is as long as `in` would be unfiltered.
/// Elements are stored singly, so unless their lines are in the cache already, a `PackSize` of 1 is faster.
template <int PackSize = 16, class Call, class In, class Out>
void write_where(const Call& running, const In& in, const Out& out) {
  using maybe = optional<element_t<In>>;
  const gaps_view<In> given(in);
  const sink_view<maybe, assign_if_given<Out>, PackSize> sink({out}, in.extent());
  if (overlap_of(in, out) != overlap::other) {
    write_elements(running, given, sink);
  } else {
    const auto between = buffer<maybe>::scratch(running, in.extent());
    write_elements(running, given, memory_view(between.view()));
    write_elements(running, memory_view(between.view()), sink);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
