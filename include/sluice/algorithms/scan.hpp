// Running folds.
#ifndef SLUICE_ALGORITHMS_SCAN_HPP
#define SLUICE_ALGORITHMS_SCAN_HPP

#include <sluice/detail/algorithms/scan_flat.hpp>
#include <sluice/detail/algorithms/segment_ends.hpp>
#include <sluice/detail/algorithms/segmented.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/scan_rows.hpp>
#include <sluice/kernels/scan_runs.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Scans pairs of a value and whether it ends a run, after which the scan starts afresh.
template <scan_kind Kind, class Call, class In, class Reducer, class Out>
void scan_runs_into(const Call& running, const In& in, const Reducer& reducer, const Out& out) {
  const auto by = back_end<reduction_plan<In, Reducer>::blocked, Out::traits.blocked>(running);
  run_scan_runs<Kind>(by, in, reducer, taking<typename Reducer::result>(out));
}

/// The forms of both scans. `A::reducer<T, Stored>(args...)` folds `T`s for a destination of `Stored`.
template <class A, scan_kind Kind> struct scan_definition {

  template <class Call, device_range In, class... Args>
    requires(!device_range<Args> && ...) && closure_arguments<A, Args...>
  static auto run(const Call& running, In& in, const Args&... args) {
    return scan_all(running, flat(as_view(in)), destination_of(), args...);
  }

  template <class Call, device_range In, device_range Out, class... Args>
    requires closure_arguments<A, Args...>
  static auto run(const Call& running, In& in, Out& out, const Args&... args) {
    check_shapes(running.name(), in, out);
    return scan_all(running, flat(as_view(in)), destination_of(out), args...);
  }

  template <class Call, class V, class Destination, class... Args>
  static auto each(const Call& running, each_row /*groups*/, const V& view, const Destination& to,
                   const Args&... args) {
    const auto reducer = reducer_for<V, Destination>(args...);
    const auto plan = plan_scan(view, reducer);
    return with_output<typename decltype(reducer)::result>(
        running, view, to, view.extent(), [&]<class Out>(const Out& out) {
          const auto by = back_end<decltype(plan)::blocked, Out::traits.blocked>(running);
          run_scan_rows<Kind>(by, plan.view, plan.reducer, out);
        });
  }

  template <class Call, class V, class Offsets, class Destination, class... Args>
  static auto each(const Call& running, const Offsets& offsets, const V& view, const Destination& to,
                   const Args&... args) {
    const auto reducer = reducer_for<V, Destination>(args...);
    using T = typename decltype(reducer)::result;
    const within_segments<Offsets, Destination> within{offsets, to};
#if SLUICE_HAS_CPU_LOOPS
    const auto plan = plan_scan(view, reducer);
    return with_output<T>(running, view, within, view.extent(), [&](const auto& out) {
      run_scan_segments<Kind>(back_end<>(running), plan.view, plan.reducer, offsets, taking<T>(out.base()));
    });
#else
    const auto plan = [&] {
      if constexpr (V::traits.filtered ||
                    (Kind == scan_kind::inclusive && sizeof...(Args) == 2)) { // An init meets each.
        return plan_scan(inside_segments_view(view, offsets), reducer);
      } else {
        return plan_scan(zero_outside(view, offsets), reducer);
      }
    }();

    return with_output<T>(running, view, within, view.extent(), [&](const auto& out) {
      with_segment_ends(running, offsets, view.extent(), [&](const auto& marks) {
        scan_runs_into<Kind>(running, zip_views(running.name(), plan.view, marks), plan.reducer, out);
      });
    });
#endif
  }

private:
  template <class V, class Destination, class... Args> static auto reducer_for(const Args&... args) {
    return A::template reducer<element_t<V>, typename stored_in<Destination>::type>(args...);
  }

  template <class Call, class V, class Destination, class... Args>
  static auto scan_all(const Call& running, const V& view, const Destination& to, const Args&... args) {
    const auto reducer = reducer_for<V, Destination>(args...);
    if constexpr (V::traits.filtered) {
      return scan_filtered<Kind>(running, view, reducer, to);
    } else {
      return with_output<typename decltype(reducer)::result>(
          running, view, to, view.extent(), [&](const auto& out) { scan_into<Kind>(running, view, reducer, out); });
    }
  }
};

struct inclusive_scan_fn : scan_definition<inclusive_scan_fn, scan_kind::inclusive> {
  static constexpr step_traits traits{.name = "inclusive_scan", .lifts = lifting::own, .reads_once = true};
  template <class Op = addition, class Init = int, class... Surplus>
  static constexpr bool takes = (function_object<Op> || function_object<Init>) && !device_range<Op> &&
                                !device_range<Init> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class T, class Stored, class Op = addition> static auto reducer(const Op& op = {}) {
    return scan_reducer<T, Stored>(op);
  }

  /// The STL puts the operator first, and Thrust the init.
  template <class T, class Stored, class A, class B> static auto reducer(const A& a, const B& b) {
    if constexpr (operator_on<A, T>) {
      return scan_reducer<T, Stored>(a, plain(b));
    } else {
      return scan_reducer<T, Stored>(b, plain(a));
    }
  }

  SLUICE_USAGE("sl::inclusive_scan(x, out, op); out and op are optional")
};

struct exclusive_scan_fn : scan_definition<exclusive_scan_fn, scan_kind::exclusive> {
  static constexpr step_traits traits{.name = "exclusive_scan", .lifts = lifting::own, .reads_once = true};
  template <class Init = int, class Op = addition, class... Surplus>
  static constexpr bool takes = !device_range<Init> && function_object<Op> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class T, class Stored> static auto reducer() { return scan_reducer<T, Stored>(addition{}, T{}); }
  template <class T, class Stored, class Init, class Op = addition>
  static auto reducer(const Init& init, const Op& op = {}) {
    static_assert(std::invocable<Op&, decltype(plain(init)), const T&>,
                  "sluice: write sl::exclusive_scan(x, out, init, op), with an op that takes init and an element");
    return scan_reducer<T, Stored>(op, plain(init));
  }

  SLUICE_USAGE("sl::exclusive_scan(x, out, init, op); out and op are optional")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `inclusive_scan(x, out, op)` writes to `out[i]` the fold of elements 0 to i, with an associative `op` (by default
/// +). It makes one pass, works in place, and gives the same bits every time. Without `out` it returns a new vector.
/// The accumulator has the type of `op(element, element)`, or of `out`'s elements if those are wider. With
/// neither `op` nor `out` it is `sum`'s. An init may come before or after `op`. A filter fuses with it.
inline constexpr detail::algorithm<detail::inclusive_scan_fn> inclusive_scan{};

/// `exclusive_scan(x, out, init, op)` is the same for the fold of `init` and the elements before i.
inline constexpr detail::algorithm<detail::exclusive_scan_fn> exclusive_scan{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/folding.hpp>
#endif
