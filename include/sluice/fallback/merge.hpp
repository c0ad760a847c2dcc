// Two sorted ranges made into one, by Thrust.
#pragma once

#include <sluice/detail/merge_path.hpp>
#include <sluice/fallback/stand_in.hpp>
#include <sluice/fallback/through_thrust.hpp>
#include <sluice/memory/span.hpp>

#include <thrust/merge.h>
#include <thrust/set_operations.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <merge_kind Kind, class... Args> auto thrust_merge(const Args&... args) {
  if constexpr (Kind == merge_kind::all) {
    return thrust::merge(args...);
  } else if constexpr (Kind == merge_kind::set_union) {
    return thrust::set_union(args...);
  } else if constexpr (Kind == merge_kind::intersection) {
    return thrust::set_intersection(args...);
  } else if constexpr (Kind == merge_kind::difference) {
    return thrust::set_difference(args...);
  } else {
    return thrust::set_symmetric_difference(args...);
  }
}

/// Returns how many elements it wrote.
template <merge_kind Kind, class Call, class T, class V, class Less>
std::size_t run_merge(const Call& running, span<T> a, span<T> b, V* out, const Less& less) {
  const auto combine = [=](const auto& policy) {
    auto* first = for_cub(a.data());
    auto* second = for_cub(b.data());
    auto* to = for_cub(out);
    return static_cast<std::size_t>(
        thrust_merge<Kind>(policy, first, first + a.size(), second, second + b.size(), to, order_for_cub<T>(less)) -
        to);
  };
  trace(running, static_cast<index_t>(a.size() + b.size()), "Thrust's own is as fast");
  if constexpr (Kind == merge_kind::all) {
    queue_through_thrust(running, combine);
    return a.size() + b.size();
  } else {
    must_wait<Call>();
    return through_thrust(running, combine);
  }
}

void provided(part_tag<part::merging>);

} // namespace SLUICE_LAUNCH_NAMESPACE
