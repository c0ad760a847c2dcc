// What the names that have only an iterator form share.
#pragma once

#include <sluice/compat/forms.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct iterators_only : definition {
  template <class... Args> static constexpr bool binds = false;

  template <class... Args> static void misuse() {
    static_assert(
        never<Args...>,
        "sluice: write this call with iterators, as in Thrust; docs/algorithms.md gives what to write with ranges");
  }
};

template <class A> using thrust_name = thrust_forms<A, iterators_only>;

/// Another of sluice's algorithms, with a count in place of `last`.
template <class A, class Base> struct counted : thrust_name<A> {
  static constexpr bool crosses_sides = Base::crosses_sides;

  template <class Call, class It, class... Args>
  static auto iterate(const Call& running, It first, std::integral auto count, Args&... args) {
    return or_last(first, count, [&](It last) { return Base::iterate(running, first, last, args...); });
  }
  template <class Call, class It, class... Args>
  static auto cross(const Call& running, It first, std::integral auto count, Args&... args) {
    return or_last(first, count, [&](It last) { return Base::cross(running, first, last, args...); });
  }

private:
  /// What `work(last)` returns, or `last` if that is nothing.
  template <class It, class Work> static auto or_last(It first, std::integral auto count, Work work) {
    const It last = cuda::std::next(first, count > 0 ? count : 0);
    if constexpr (std::is_void_v<decltype(work(last))>) {
      work(last);
      return last;
    } else {
      return work(last);
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
