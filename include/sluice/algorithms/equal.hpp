// Two ranges compared element by element.
#pragma once

#include <sluice/detail/algorithms/search.hpp>
#include <sluice/compat/forms.hpp>

#include <thrust/equal.h>
#include <thrust/mismatch.h>

namespace SLUICE_LAUNCH_NAMESPACE {

struct comparing_definition : two_input_definition {
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <report Report, class Call, class A, class B, class Equal>
  static auto first_difference(const Call& running, A& a, B& b, const Equal& equal) {
    const auto pairs = flat(zip_views(running.name(), as_sized_view(a), as_sized_view(b)));
    return search(running, plan_reduction(transform_view(pairs, negated(equal)), first_true<Report>{}));
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::equal(x, y) or sl::mismatch(x, y), perhaps with a comparison after them");
  }
};

struct mismatch_fn : thrust_forms<mismatch_fn, comparing_definition> {
  SLUICE_THRUST_TWIN(mismatch)

  template <class Call, device_range A, device_range B, function_object Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, A& a, B& b, const Equal& equal = {}) {
    return first_difference<report::index>(running, a, b, equal);
  }

  template <class Call, class It, class J, class... Equal>
  static cuda::std::pair<It, J> derived(const Call& running, It first, It last, J other, const Equal&... equal) {
    const It at = found_at(first, last, run_on_iterators<mismatch_fn>(running, first, last, other, equal...));
    return {at, after(other, at - first)};
  }
};

struct equal_fn : thrust_forms<equal_fn, comparing_definition> {
  SLUICE_THRUST_TWIN(equal)

  template <class Call, device_range A, device_range B, function_object Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, A& a, B& b, const Equal& equal = {}) {
    return first_difference<report::not_found>(running, a, b, equal);
  }

  template <class Call, class... Args> static bool derived(const Call& running, const Args&... args) {
    return run_on_iterators<equal_fn>(running, args...);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `equal(x, y, same)` says whether each pair of elements is the same, by default by `==`. `mismatch` gives the
/// index of the first that is not, or -1. They stop early, and throw `shape_error` if the lengths differ.
inline constexpr detail::algorithm<detail::equal_fn> equal{};
inline constexpr detail::algorithm<detail::mismatch_fn> mismatch{};

} // namespace SLUICE_NAMESPACE
