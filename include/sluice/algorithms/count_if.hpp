// How many elements satisfy a predicate.
#pragma once

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct count_if_fn : reduction_definition<count_if_fn> {
  static constexpr const char* name = "count_if";
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class V, function_of<V> Predicate> static auto plan(V view, const Predicate& predicate) {
    return plan_reduction(transform_view(std::move(view), truth_of<Predicate>{predicate}),
                          fold_reducer<std::size_t, addition>{});
  }

  /// As in Thrust, the iterator form counts in the iterators' difference type.
  template <class Call, class It, function_object Predicate>
  static auto iterate(const Call& running, It first, It last, const Predicate& predicate) {
    if constexpr (Call::is_async) {
      return reduction_definition::iterate(running, first, last, predicate);
    } else {
      return static_cast<std::iter_difference_t<It>>(reduction_definition::iterate(running, first, last, predicate));
    }
  }

  template <class It, class Predicate> static auto on_host(It first, It last, Predicate predicate) {
    return std::count_if(first, last, predicate);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::count_if(x, predicate), with a function object that takes the elements");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `count_if(x, predicate)` counts the elements for which `predicate` is true, in one pass.
inline constexpr detail::algorithm<detail::count_if_fn> count_if{};

} // namespace SLUICE_NAMESPACE
