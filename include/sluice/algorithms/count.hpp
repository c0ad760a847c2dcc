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

  template <class Call, class I, class T> static auto iterate(const Call& running, I first, I last, const T& value) {
    return count_if_fn::iterate(running, first, last, equals<decltype(plain(value))>{value});
  }

  template <class I, class T> static auto on_host(I first, I last, const T& value) {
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
