// Drops the elements that satisfy a predicate.
#ifndef SLUICE_ALGORITHMS_REMOVE_HPP
#define SLUICE_ALGORITHMS_REMOVE_HPP

#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/to.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct remove_if_fn {
  static constexpr step_traits traits{.name = "remove_if"};
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class Call, device_range R, function_of<R> Drop>
  static auto run(const Call& running, R& range, const Drop& drop) {
    return run(running, range, range, drop);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Drop>
  static auto run(const Call& running, In& in, Out& out, const Drop& drop) {
    return compact_fn::run(running, in, out, negated(drop));
  }

  SLUICE_USAGE("sl::remove_if(x, drop) or (x, out, drop), with a function object that takes the elements")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `remove_if(x, drop)` moves the elements for which `drop` is false to the front, in order, and returns their count.
/// `remove_if(x, out, drop)` writes them to `out` instead. It is one pass of `compact`.
inline constexpr detail::algorithm<detail::remove_if_fn> remove_if{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/placing.hpp>
#endif
