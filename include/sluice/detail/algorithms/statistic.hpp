// What mean, moments and logsumexp share.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/algorithms/reduction.hpp>

#include <cuda/std/cmath>
#include <cuda/std/limits>

namespace SLUICE_NAMESPACE::detail {

/// The type of a statistic of `T`s.
template <class T> using real_t = std::conditional_t<std::same_as<T, float> || short_float<T>, float, double>;

template <class Real> SLUICE_FN Real not_a_number() { return cuda::std::numeric_limits<Real>::quiet_NaN(); }

/// The base of a reducer that takes elements in any order, and has an identity.
template <class Reducer> struct statistic_reducer {
  static constexpr bool commutative = true;

  template <class State> [[nodiscard]] SLUICE_DEVICE State merge(const State& a, const State& b) const {
    return Reducer{}(a, b);
  }
  [[nodiscard]] static auto over_gaps() { return identity_for_gaps<Reducer>{}; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// The definition `A`, which reduces `T`s with a `Reducer<T>`.
template <class A, template <class> class Reducer> struct statistic : reduction<A> {
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class V> static auto plan(V view) {
    static_assert(number<element_t<V>>, "sluice: mean, moments and logsumexp take numbers; pick one from each element "
                                        "first, with sl::transform or sl::views::elements");
    return plan_reduction(std::move(view), Reducer<element_t<V>>{});
  }

  SLUICE_USAGE("x | sl::mean, x | sl::moments or x | sl::logsumexp")
};

} // namespace SLUICE_LAUNCH_NAMESPACE
