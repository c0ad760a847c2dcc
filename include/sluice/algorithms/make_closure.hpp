// A step of the user's own.
#pragma once

#include <sluice/algorithms/into.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// A lazy view or a span.
template <class R>
concept refers_to_elements = device_range<R> && !temporary_container<R>;

template <class F> struct [[nodiscard]] users_step : callable_step<users_step<F>> {
  static constexpr step_traits traits{};
  static constexpr bool has_policy = false;

  F f;

  template <class Policy, class Input, class... Out> auto apply(Policy policy, Input&& input, Out&&... out) const {
    if constexpr (host_range<Input>) {
      refuse_host_range<F>();
    } else if constexpr (sizeof...(Out) > 0) {
      auto result = apply(policy, std::forward<Input>(input));
      if constexpr (device_range<decltype(result)>) {
        return call_on_ranges<into_fn>(policy, std::move(result), out...);
      } else {
        return call_on_ranges<into_fn>(policy, as_one_element(result), out...);
      }
    } else if constexpr (temporary_container<Input>) {
      return on_temporary(policy, std::forward<Input>(input));
    } else if constexpr (std::invocable<const F&, decltype(borrowed(input))> ||
                         std::invocable<const F&, Policy, decltype(borrowed(input))>) {
      return with_policy(policy, borrowed(input));
    } else {
      return with_policy(policy, input);
    }
  }

private:
  template <class T> static auto as_one_element(const T& value) { return everywhere(value, index_t{1}); }
  template <class T> static auto as_one_element(const device_value<T>& value) { return value.view(); }

  /// A view that is made of it owns it.
  template <class Policy, class Container> auto on_temporary(Policy policy, Container owned) const {
    if constexpr (refers_to_elements<decltype(apply(policy, owned))>) {
      const auto result = as_view(apply(policy, owned));
      return remap_view(result, owning_map{{}, shared_owner(std::move(owned))}, result.extent());
    } else {
      return apply(policy, owned);
    }
  }

  /// So that a function which takes its range by value does not copy a container, and return a view of the copy.
  template <class Input> static auto borrowed(Input& input) {
    if constexpr (lazy_view<Input> || strided_mdspan<Input>) {
      return input;
    } else {
      return leaf_of(input).memory();
    }
  }

  template <class Policy, class Range> auto with_policy(Policy policy, Range&& range) const {
    if constexpr (std::invocable<const F&, Policy, Range>) {
      return f(policy, std::forward<Range>(range));
    } else {
      using Result = std::invoke_result_t<const F&, Range>;
      static_assert(!given_policy<Policy> || refers_to_elements<Result>,
                    "sluice: to run under a policy, make_closure's function must take it: [](auto policy, auto x)");
      return f(std::forward<Range>(range));
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// Makes a step of `f(range)` or `f(policy, range)`, which calls sluice on the host. It pipes and composes like any
/// closure. `f` gets a view, never a copy of the elements, and is fused with its neighbours if it returns a view.
template <std::copy_constructible F> [[nodiscard]] auto make_closure(F f) {
  return detail::users_step<F>{{}, std::move(f)};
}

} // namespace SLUICE_NAMESPACE
