// Thrust's names for a transform and a scan together.
#pragma once

#include <sluice/algorithms/scan.hpp>
#include <sluice/compat/base.hpp>

#include <thrust/transform_scan.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class A, class Scan> struct transform_scan_definition : thrust_name<A> {
  static constexpr bool own_rules = true;

  template <class Call, class It, class O, class F, class... Args>
  static O derived(const Call& running, It first, It last, O out, const F& f, const Args&... args) {
    const transform_view values(as_view(range_from(first, last - first)), f);
    auto to = range_from(out, last - first);
    return after(out, Scan::run(running, values, to, args...));
  }
};

struct transform_inclusive_scan_fn : transform_scan_definition<transform_inclusive_scan_fn, inclusive_scan_fn> {
  SLUICE_THRUST_TWIN(transform_inclusive_scan)
};
struct transform_exclusive_scan_fn : transform_scan_definition<transform_exclusive_scan_fn, exclusive_scan_fn> {
  SLUICE_THRUST_TWIN(transform_exclusive_scan)
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

inline constexpr detail::algorithm<detail::transform_exclusive_scan_fn> transform_exclusive_scan{};
inline constexpr detail::algorithm<detail::transform_inclusive_scan_fn> transform_inclusive_scan{};

} // namespace SLUICE_NAMESPACE
