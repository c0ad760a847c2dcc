// out[i] = in[i] for a destination of bits.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Out>
concept takes_words = warp_destination<Out> && !Out::traits.blocked;

/// A word of bits at a time, which needs no atomics.
template <class In, class Out> struct word_task {
  static constexpr int length = 32;
  In in;
  Out out;

  SLUICE_DEVICE void operator()(index_t task) const {
    const index_t first = task * length;
    const auto count = static_cast<int>(in.extent() - first < length ? in.extent() - first : length);
    pack<typename Out::value_type, length> values;
    for (int k = 0; k < count; ++k) {
      values.set(k, convert<typename Out::value_type>(read(in, first + k)));
    }
    out.store(first, values, count);
  }
};

template <class In, class Out> void write_words(by_thrust by, const In& in, const Out& out) {
  trace(by.running, in.extent(), by.reason);
  parallel_for(by, ceil_div(in.extent(), word_task<In, Out>::length), word_task<In, Out>{in, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
