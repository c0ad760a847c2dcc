// Thrust's names for a transform and a scan together.
#pragma once

#include <sluice/algorithms/scan.hpp>
#include <sluice/compat/forms.hpp>

#include <thrust/transform_scan.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Scan> struct transform_then {
  template <class Call, class In, device_range Out, class F, class... Args>
  static auto run(const Call& running, In& in, Out& out, const F& f, const Args&... args) {
    const transform_view values(as_view(in), f);
    return Scan::run(running, values, out, args...);
  }
};

SLUICE_THRUST_NAME(transform_inclusive_scan, .ending = gives::in_output, .own_rules = true) {
  SLUICE_RUNS_AS(transform_then<inclusive_scan_fn>)
};
SLUICE_THRUST_NAME(transform_exclusive_scan, .ending = gives::in_output, .own_rules = true) {
  SLUICE_RUNS_AS(transform_then<exclusive_scan_fn>)
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

inline constexpr detail::algorithm<detail::transform_exclusive_scan_fn> transform_exclusive_scan{};
inline constexpr detail::algorithm<detail::transform_inclusive_scan_fn> transform_inclusive_scan{};

} // namespace SLUICE_NAMESPACE
