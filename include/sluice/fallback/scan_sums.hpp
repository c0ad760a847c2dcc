// Running sums of integers by Thrust's own scan. They are the only scans whose result its grouping cannot change.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/detail/shape.hpp>
#include <sluice/fallback/through_thrust.hpp>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Sum> struct as_summand {
  template <class T> SLUICE_FN Sum operator()(const T& element) const { return static_cast<Sum>(element); }
};

template <scan_kind Kind, class It, class O, std::integral Sum>
O scan_sums(const call& running, It first, It last, O out, Sum init) {
  const index_t size = checked_length(running.name(), last - first);
  trace(running, size, "foreign iterator");
  const auto summands = thrust::make_transform_iterator(first, as_summand<Sum>{});
  return through_thrust(running, [&](const auto& policy) {
    if constexpr (Kind == scan_kind::inclusive) {
      return thrust::inclusive_scan(policy, summands, summands + size, out, init, cuda::std::plus<Sum>{});
    } else {
      return thrust::exclusive_scan(policy, summands, summands + size, out, init, cuda::std::plus<Sum>{});
    }
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
