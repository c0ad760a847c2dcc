// The iterator forms of an algorithm that has a twin in Thrust.
#pragma once

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/functions.hpp>

#include <thrust/execution_policy.h>

/// Names an algorithm, and makes one of Thrust's its `twin`.
#define SLUICE_THRUST_TWIN_NAMED(own, thrusts)                                                                         \
  static constexpr const char* name = #own;                                                                            \
  template <class... Args> static auto twin(Args&... args) -> decltype(thrust::thrusts(args...)) {                     \
    return thrust::thrusts(args...);                                                                                   \
  }
#define SLUICE_THRUST_TWIN(algorithm) SLUICE_THRUST_TWIN_NAMED(algorithm, algorithm)

namespace SLUICE_NAMESPACE::detail {

template <class Arg> consteval obstacle obstacle_in_argument() {
  if constexpr (iterator_like<Arg>) {
    return view_t<decltype(range_from(std::declval<Arg>(), 0))>::traits.blocked;
  } else {
    return obstacle::none;
  }
}

template <class A, class... Args>
concept has_derived = requires(Args&... args) { A::derived(args...); };

template <class A, class... Args>
concept has_twin = requires(Args&... args) { A::twin(thrust::host, args...); };

/// An algorithm whose results would differ by the rules on accumulators, order or NaNs if Thrust gave them.
template <class A>
concept keeps_own_rules = A::own_rules;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `A::derived(call, first, last, ...)`, if there is one, takes what the kernels can. The twin takes the rest.
template <class A, class Base = definition> struct thrust_forms : Base {
  template <class Call, class... Args>
    requires has_twin<A, Args...>
  static auto iterate(const Call& running, Args&... args) {
    if constexpr (!std::is_void_v<decltype(A::twin(thrust::host, args...))>) {
      must_wait<Call>();
    }
    const auto by = choose_back_end<obstacle_in_argument<Args>()...>(running);
    if constexpr (!keeps_own_rules<A> && first_of(obstacle_in_argument<Args>()...) != obstacle::none) {
      return by_twin(running, by.reason, args...);
    } else if constexpr (has_derived<A, const Call, Args...>) {
      return A::derived(running, args...);
    } else {
      return by_twin(running, "Thrust's own is as fast", args...);
    }
  }

  template <class... Args>
    requires has_twin<A, Args...>
  static auto on_host(Args&... args) {
    return A::twin(thrust::host, args...);
  }

private:
  template <class Call, class First, class Second, class... Args>
  static auto by_twin(const Call& running, const char* reason, First& first, Second& last_or_count, Args&... args) {
    must_wait<Call>();
    if constexpr (iterator_like<Second>) {
      trace(running, last_or_count - first, reason);
    } else {
      trace(running, static_cast<index_t>(last_or_count), reason);
    }
    return through_thrust(running, [&](const auto& policy) { return A::twin(policy, first, last_or_count, args...); });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
