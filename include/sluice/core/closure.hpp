// Closures: algorithms that wait for their input, and `|`, which feeds and composes them.
#pragma once

#include <sluice/core/concepts.hpp>
#include <sluice/core/error.hpp>
#include <sluice/core/policy.hpp>
#include <sluice/detail/definition.hpp>

#include <utility>

namespace SLUICE_NAMESPACE {

/// An algorithm with every argument but its input: `sl::sum`, `sl::transform(f)`, or `c | d` of two closures.
template <class C>
concept closure = requires { typename std::remove_cvref_t<C>::is_closure; };

namespace detail {

template <class R>
concept any_range = device_range<R> || host_range<R>;

/// Whichever of two policies was given.
template <class First, class Second> constexpr auto one_policy(First first, Second second) {
  static_assert(!(given_policy<First> && given_policy<Second>),
                "sluice: this step has a policy already; give each step one policy, in one place");
  if constexpr (given_policy<First>) {
    return first;
  } else {
    return second;
  }
}

/// Makes a step callable. The step provides `traits`, `has_policy` and `apply(policy, input, destination...)`.
template <class Step> struct callable_step {
  using is_closure = void;

  template <any_range Input, any_range... Out> auto operator()(Input&& input, Out&&... out) const {
    return (*this)(no_policy{}, std::forward<Input>(input), std::forward<Out>(out)...);
  }

  template <execution_policy Policy, any_range Input, any_range... Out>
  auto operator()(Policy policy, Input&& input, Out&&... out) const {
    return static_cast<const Step&>(*this).apply(policy, std::forward<Input>(input), std::forward<Out>(out)...);
  }
};

template <class First, class Second> struct [[nodiscard]] composed : callable_step<composed<First, Second>> {
  static constexpr step_traits traits{.kind = is_lazy<First> && is_lazy<Second> ? step_kind::lazy : step_kind::runs};
  static constexpr bool has_policy = First::has_policy || Second::has_policy;

  First first;
  Second second;

  /// The policy goes to each step that runs.
  template <class Policy, class Input, class... Out> auto apply(Policy policy, Input&& input, Out&&... out) const {
    if constexpr (is_lazy<First>) {
      return second.apply(policy, first.apply(no_policy{}, std::forward<Input>(input)), out...);
    } else if constexpr (!any_range<decltype(first.apply(policy, std::forward<Input>(input)))>) {
      static_assert(never<First>, "sluice: this step gives no range for the next one to take; after a reduction only "
                                  "transform, elements and tee may follow, and they act on its result");
    } else if constexpr (is_lazy<Second> && sizeof...(Out) == 0) {
      return second.apply(no_policy{}, first.apply(policy, std::forward<Input>(input)));
    } else {
      return second.apply(policy, first.apply(policy, std::forward<Input>(input)), out...);
    }
  }
};

template <class Step> inline constexpr bool is_composed = false;
template <class First, class Second> inline constexpr bool is_composed<composed<First, Second>> = true;

template <class Step> const auto& last_of(const Step& steps) {
  if constexpr (is_composed<Step>) {
    return steps.second;
  } else {
    return steps; // NOLINT(*-return-const-ref-*)
  }
}

template <class Step> using last_step_t = std::remove_cvref_t<decltype(last_of(std::declval<const Step&>()))>;

template <class Step, class Last> auto with_last(const Step& steps, Last last) {
  if constexpr (is_composed<Step>) {
    return composed<decltype(Step::first), Last>{{}, steps.first, std::move(last)};
  } else {
    return last;
  }
}

/// However it is bracketed, a pipeline is kept as all its steps but the last, and then that one.
template <closure First, closure Second> auto operator|(First first, Second second) {
  if constexpr (is_composed<Second>) {
    return std::move(first) | std::move(second.first) | std::move(second.second);
  } else if constexpr (is_reduction<last_step_t<First>> && Second::traits.follows_reduction) {
    return with_last(first, last_of(first).then(second));
  } else if constexpr (last_step_t<First>::traits.in_place) {
    return with_last(first, last_of(first).yielding()) | std::move(second);
  } else if constexpr (Second::traits.in_place && !is_lazy<First>) {
    return std::move(first) | second.yielding();
  } else {
    return composed<First, Second>{{}, std::move(first), std::move(second)};
  }
}

template <any_range Input, closure Step> auto operator|(Input&& input, const Step& step) {
  return step.apply(no_policy{}, std::forward<Input>(input));
}

} // namespace detail
} // namespace SLUICE_NAMESPACE
