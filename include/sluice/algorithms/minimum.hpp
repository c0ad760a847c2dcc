// The least or greatest element, as a value.
#pragma once

#include <sluice/algorithms/arg_extreme.hpp>

#include <cuda/std/limits>

namespace SLUICE_NAMESPACE::detail {

/// A number, or a tuple of them.
template <class T> inline constexpr bool has_limits = number<T>;
template <class... Ts> inline constexpr bool has_limits<cuda::std::tuple<Ts...>> = (has_limits<Ts> && ...);
template <class A, class B> inline constexpr bool has_limits<cuda::std::pair<A, B>> = has_limits<A> && has_limits<B>;

/// The `T` that every other displaces, or if it has no limits, `T{}`.
template <class T, bool Greatest> struct weakest {
  SLUICE_FN static T value() {
    using limits = cuda::std::numeric_limits<T>;
    if constexpr (short_float<T>) {
      const std::uint16_t bits = (std::same_as<T, __half> ? 0x7C00U : 0x7F80U) | (Greatest ? 0x8000U : 0U);
      T infinity;
      std::memcpy(static_cast<void*>(&infinity), &bits, sizeof bits);
      return infinity;
    } else if constexpr (std::floating_point<T>) {
      return Greatest ? -limits::infinity() : limits::infinity();
    } else if constexpr (std::integral<T>) {
      return Greatest ? limits::lowest() : limits::max();
    } else {
      return zero_value<T>();
    }
  }
};

template <template <class...> class Tuple, class... Ts, bool Greatest>
  requires is_tuple<Tuple<Ts...>>
struct weakest<Tuple<Ts...>, Greatest> {
  SLUICE_FN static Tuple<Ts...> value() { return Tuple<Ts...>(weakest<Ts, Greatest>::value()...); }
};

template <class T, bool Greatest> struct extreme_value_reducer {
  using state = std::conditional_t<std::integral<T> && sizeof(T) < sizeof(int), int, T>; // No atomic is narrower.
  using result = T;
  static constexpr bool commutative = has_limits<T>;

  [[nodiscard]] SLUICE_FN static state identity()
    requires has_limits<T>
  {
    return empty();
  }
  [[nodiscard]] SLUICE_DEVICE static state lift(const T& element, index_t /*position*/) { return element; }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::same_as<T, float>) {
      return simt::extreme<Greatest>(a, b);
    }
#endif
    return displaces<Greatest>(b, a) ? state(b) : state(a);
  }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const { return (*this)(a, b); }
  [[nodiscard]] SLUICE_DEVICE static T finish(const state& best, index_t /*origin*/) { return static_cast<T>(best); }
  [[nodiscard]] SLUICE_FN static T empty() { return weakest<T, Greatest>::value(); }

  [[nodiscard]] auto over_gaps() const {
    return std::conditional_t<has_limits<T>, identity_for_gaps<extreme_value_reducer>,
                              skipping_gaps<extreme_value_reducer>>{};
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <bool Greatest> struct extreme_value_fn : reduction<extreme_value_fn<Greatest>> {
  static constexpr step_traits traits = reducing(Greatest ? "maximum" : "minimum");
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class V> static auto plan(V view) {
    return plan_reduction(std::move(view), extreme_value_reducer<element_t<V>, Greatest>{});
  }

  SLUICE_USAGE("x | sl::minimum or x | sl::maximum; the functions of two values are cuda::minimum and cuda::maximum")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `minimum(x)` and `maximum(x)` give the least or greatest element by `<`, or NaN if any is, in one pass. Of no
/// elements they give infinity or the type's limit, in each member of a tuple too, and of any other type `T{}`.
inline constexpr detail::algorithm<detail::extreme_value_fn<false>> minimum{};
inline constexpr detail::algorithm<detail::extreme_value_fn<true>> maximum{};

} // namespace SLUICE_NAMESPACE
