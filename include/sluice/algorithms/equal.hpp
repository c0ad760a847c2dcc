// Two ranges compared element by element.
#ifndef SLUICE_ALGORITHMS_EQUAL_HPP
#define SLUICE_ALGORITHMS_EQUAL_HPP

#include <sluice/detail/algorithms/search.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <report Report> struct compare_fn {
  static constexpr step_traits traits{
      .name = Report == report::index ? "mismatch" : "equal", .binds_a_range = true, .minds_products = true};
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range A, device_range B, function_object Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, A& a, B& b, const Equal& equal = {}) {
    const auto pairs = flat(zip_views(traits.name, as_sized_view(a), as_sized_view(b)));
    return search(running, plan_reduction(transform_view(pairs, negated(equal)), first_true<Report>{}));
  }

  SLUICE_USAGE("sl::equal(x, y) or sl::mismatch(x, y), perhaps with a comparison after them")
};

struct mismatch_fn : compare_fn<report::index> {};
struct equal_fn : compare_fn<report::not_found> {};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `equal(x, y, same)` says whether each pair of elements is the same, by default by `==`. `mismatch` gives the
/// index of the first that is not, or -1. They stop early, and throw `shape_error` if the lengths differ.
inline constexpr detail::algorithm<detail::equal_fn> equal{};
inline constexpr detail::algorithm<detail::mismatch_fn> mismatch{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
