// How many elements equal a value.
#pragma once

#include <sluice/algorithms/count_if.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct count_fn : reduction_definition<count_fn> {
  static constexpr const char* name = "count";
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1;

  template <class V, class T> static auto plan(V view, const T& value) {
    return count_if_fn::plan(std::move(view), equals<decltype(plain(value))>{value});
  }

  using reduction_definition::evaluate;
  template <class Call, class Word, class Reducer>
    requires(!Call::is_async)
  static std::size_t
  evaluate(const Call& running,
           const reduction_plan<transform_view<bits_view<Word>, truth_of<equals<bool>>>, Reducer>& plan) {
    const auto ones = static_cast<std::size_t>(count_set_bits(running, plan.view.base().memory()));
    return plan.view.function().predicate.value ? ones : plan.view.size() - ones;
  }

  template <class Call, class It, class T> static auto iterate(const Call& running, It first, It last, const T& value) {
    return count_if_fn::iterate(running, first, last, equals<decltype(plain(value))>{value});
  }

  template <class It, class T> static auto on_host(It first, It last, const T& value) {
    return std::count(first, last, plain(value));
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::count(x, value) or x | sl::count(value)");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `count(x, value)` counts the elements that equal `value`, in one pass.
inline constexpr detail::algorithm<detail::count_fn> count{};

} // namespace SLUICE_NAMESPACE
