// The iterator forms of the algorithms on sorted ranges.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/fallback.hpp>
#include <sluice/fallback/merge.hpp>

#include <thrust/binary_search.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <merge_kind Kind> struct merge_fn;
template <merge_kind Kind> struct iterator_form<merge_fn<Kind>> : merge_fn<Kind> {
  static constexpr form_traits form = left_to_thrust;

  template <class Policy, class It, iterator_like J, iterator_like O, class... Less>
  static O twin(const Policy& policy, It first, It last, J other, J other_last, O out, Less... less) {
    return thrust_merge<Kind>(policy, first, last, other, other_last, out, less...);
  }
};

/// Many needles, which have a length of their own. A search for one is left to Thrust.
template <class A> struct many_needles : A {
  static constexpr form_traits form = left_to_thrust;

  template <class Call, class It, iterator_like J, iterator_like O, class... Less>
  static O iterate(const Call& running, It first, It last, J needles, J needles_last, O out, const Less&... less) {
    auto sorted = range_from(first, last - first);
    auto each = range_from(needles, needles_last - needles);
    auto to = range_from(out, needles_last - needles);
    return after(out, A::run(running, sorted, each, to, less...));
  }
};

struct lower_bound_fn;
struct upper_bound_fn;
struct binary_search_fn;
template <std::same_as<lower_bound_fn> A> struct iterator_form<A> : many_needles<A> {
  SLUICE_THRUST_TWIN(lower_bound)
};
template <std::same_as<upper_bound_fn> A> struct iterator_form<A> : many_needles<A> {
  SLUICE_THRUST_TWIN(upper_bound)
};
template <std::same_as<binary_search_fn> A> struct iterator_form<A> : many_needles<A> {
  SLUICE_THRUST_TWIN(binary_search)
};

} // namespace SLUICE_LAUNCH_NAMESPACE
