// Scans of a flat view, which may be filtered.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/detail/algorithms/scan_plan.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/scan.hpp>
#include <sluice/kernels/scan_survivors.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Scans a flat view that is not empty.
template <scan_kind Kind, class Call, class In, class Reducer, class Out>
void scan_into(const Call& running, const In& in, const Reducer& reducer, const Out& out) {
  const shape one_row{1, in.extent()};
  const auto by = back_end<reduction_plan<In, Reducer>::blocked, Out::traits.blocked>(running);
  run_scan<Kind>(by, reshape(in, one_row), reducer, reshape(taking<typename Reducer::result>(out), one_row));
}

/// Scans the survivors, as far as `out` has room, and writes their full number to `*count`.
template <scan_kind Kind, class Call, class In, class Reducer, class Out>
void scan_survivors_into(const Call& running, const In& in, const Reducer& reducer, const Out& out, index_t* count) {
  using T = typename Reducer::result;
  const index_t room = std::min(in.extent(), out.extent());
  if constexpr (uses_kernels<Call, reduction_plan<In, Reducer>::blocked, Out::traits.blocked>) {
    if (in.extent() == 0) {
      running.set_bytes(count, 0, sizeof *count);
    } else if (needs_temporary(in, out, room)) {
      const auto fill = [&](const auto& to) { scan_survivors_into<Kind>(running, in, reducer, to, count); };
      through_temporary<T>(running, out, room, fill, count);
    } else {
      const bool in_place = overlap_of(in, out) == overlap::in_place;
      run_scan_survivors<Kind>(by_kernels{running}, in, reducer, taking<T>(out), in_place, count);
    }
  } else {
    const auto survivors = buffer<element_t<In>>::scratch(running, room);
    const auto results = buffer<element_t<Out>>::scratch(running, room);
    compact_into(running, in, memory_view(survivors.view()), count);
    if (room > 0) {
      const auto plan = plan_scan(counted_by(memory_view(survivors.view()), count), reducer);
      scan_into<Kind>(running, plan.view, plan.reducer, memory_view(results.view()));
      write(running, counted_by(memory_view(results.view()), count), out);
    }
  }
}

/// For a call that waits. It takes room only for the survivors, and writes nothing unless they all fit.
template <scan_kind Kind, class Call, class In, class Reducer, class Destination>
auto store_and_scan(const Call& running, const In& in, const Reducer& reducer, const Destination& to) {
  const auto survivors = to_vector(running, in);
  const auto view = as_view(survivors);
  return then_settle(running, [&] {
    return with_output<typename Reducer::result>(
        running, view, to, view.extent(), [&](const auto& out) { scan_into<Kind>(running, view, reducer, out); });
  });
}

template <scan_kind Kind, class Call, class In, class Reducer, lazy_view Out>
auto scan_filtered(const Call& running, const In& in, const Reducer& reducer, const Out& out) {
  const auto in_one_pass = [&] {
    returned_count count(running);
    scan_survivors_into<Kind>(running, in, reducer, flat(out), count.place());
    return count.get(count_of(out.extent()));
  };
  if constexpr (Call::is_async) {
    return in_one_pass();
  } else if constexpr (uses_kernels<Call, reduction_plan<In, Reducer>::blocked, Out::traits.blocked>) {
    return count_of(out.extent()) >= in.extent() ? in_one_pass() : store_and_scan<Kind>(running, in, reducer, out);
  } else {
    return store_and_scan<Kind>(running, in, reducer, out);
  }
}

template <scan_kind Kind, class Call, class In, class Reducer>
auto scan_filtered(const Call& running, const In& in, const Reducer& reducer, new_container to) {
  using T = typename Reducer::result;
  if constexpr (!Call::is_async && uses_kernels<Call, reduction_plan<In, Reducer>::blocked>) {
    if (in.extent() <= survivor_room_bytes / static_cast<index_t>(sizeof(T))) {
      device_vector<T> room(running, static_cast<std::size_t>(in.extent()));
      returned_count count(running);
      scan_survivors_into<Kind>(running, in, reducer, as_view(room), count.place());
      return cut_to(running, std::move(room), count.get(in.extent()));
    }
  }
  return store_and_scan<Kind>(running, in, reducer, to);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
