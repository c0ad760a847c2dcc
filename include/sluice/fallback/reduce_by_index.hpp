// Combines each element's value into the bin that its key names, through Thrust.
#pragma once

#include <sluice/detail/bins.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/kernels/block/combine.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `use(bin, value)` for each run of equal keys among the elements `first` to `last`.
template <class In, class Op, class Use, class Stray>
SLUICE_DEVICE void for_each_keyed_run(const In& in, index_t first, index_t last, index_t bins, Op& op, Use use,
                                      Stray note_stray) {
  using T = decltype(In::value_type::value);
  optional<typename In::value_type> run;
  for (index_t i = first; i < last; ++i) {
    if_present(read(in, i), [&](const typename In::value_type& element) {
      if (static_cast<std::uint64_t>(element.key) >= static_cast<std::uint64_t>(bins)) {
        note_stray(static_cast<index_t>(element.key));
      } else if (run && run->key == element.key) {
        replace(run->value, static_cast<T>(op(run->value, element.value)));
      } else {
        if (run) {
          use(static_cast<index_t>(run->key), run->value);
        }
        run.emplace(element);
      }
    });
  }
  if (run) {
    use(static_cast<index_t>(run->key), run->value);
  }
}

template <class In, class Out, class Op> struct combine_task {
  static constexpr index_t length = 256; // Long, so that fewer threads contend for a bin.
  In in;
  global_bins<Out, Op> bins;
  fault_reporter stray;

  SLUICE_DEVICE void operator()(index_t task) const {
    const index_t first = task * length;
    for_each_keyed_run(
        in, first, in.extent() - first < length ? in.extent() : first + length, bins.out.extent(), bins.op,
        [&](index_t bin, const auto& value) { bins.combine(bin, convert<typename Out::value_type>(value)); },
        [&](index_t key) { stray(key); });
  }
};

template <class In, class Out, class Op>
void run_reduce_by_index(by_thrust by, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  using task = combine_task<In, Out, Op>;
  trace(by.running, in.extent(), by.reason);
  auto* locks = static_cast<unsigned*>(by.running.borrow_workspace().zeroed);
  parallel_for(by, ceil_div(in.extent(), task::length), task{in, {out, op, locks}, stray});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
