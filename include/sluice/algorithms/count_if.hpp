// How many elements satisfy a predicate.
#ifndef SLUICE_ALGORITHMS_COUNT_IF_HPP
#define SLUICE_ALGORITHMS_COUNT_IF_HPP

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct count_if_fn : reduction<count_if_fn> {
  static constexpr step_traits traits = reducing("count_if");
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class V, function_of<V> Predicate> static auto plan(V view, const Predicate& predicate) {
    return plan_reduction(transform_view(std::move(view), truth_of<Predicate>{{}, predicate}),
                          fold_reducer<std::size_t, addition>{});
  }

  SLUICE_USAGE("sl::count_if(x, predicate), with a function object that takes the elements")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `count_if(x, predicate)` counts the elements for which `predicate` is true, in one pass.
inline constexpr detail::algorithm<detail::count_if_fn> count_if{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/folding.hpp>
#endif
