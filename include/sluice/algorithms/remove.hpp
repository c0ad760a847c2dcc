// Drops the elements that satisfy a predicate.
#pragma once

#include <sluice/algorithms/compact.hpp>
#include <sluice/compat/forms.hpp>

#include <thrust/remove.h>

namespace SLUICE_LAUNCH_NAMESPACE {

struct remove_if_fn : thrust_forms<remove_if_fn> {
  SLUICE_THRUST_TWIN(remove_if)
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class Call, device_range R, function_of<R> Drop>
  static auto run(const Call& running, R& range, const Drop& drop) {
    return run(running, range, range, drop);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Drop>
  static auto run(const Call& running, In& in, Out& out, const Drop& drop) {
    return compact_fn::run(running, in, out, negated(drop));
  }

  template <class Call, class It, class Drop>
  static It derived(const Call& running, It first, It last, const Drop& drop) {
    return compact_fn::iterate(running, first, last, first, negated(drop));
  }

  template <class Call, class It, class S, class Drop>
  static It derived(const Call& running, It first, It last, S stencil, const Drop& drop) {
    return compact_fn::iterate(running, first, last, stencil, first, negated(drop));
  }

  template <class... Args> static void misuse() {
    static_assert(
        never<Args...>,
        "sluice: write sl::remove_if(x, drop) or (x, out, drop), with a function object that takes the elements");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `remove_if(x, drop)` moves the elements for which `drop` is false to the front, in order, and returns their count.
/// `remove_if(x, out, drop)` writes them to `out` instead. It is one pass of `compact`.
inline constexpr detail::algorithm<detail::remove_if_fn> remove_if{};

} // namespace SLUICE_NAMESPACE
