// The first element that satisfies a predicate, and whether there is one.
#ifndef SLUICE_ALGORITHMS_FIND_HPP
#define SLUICE_ALGORITHMS_FIND_HPP

#include <sluice/detail/algorithms/search.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Looks for an element for which the predicate gives `Wanted`.
template <class A, report Report, bool Wanted> struct search_definition : reduction<A> {
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class V, function_of<V> Predicate> static auto plan(V view, const Predicate& predicate) {
    return plan_reduction(transform_view(std::move(view), truth_of<Predicate, Wanted>{{}, predicate}),
                          first_true<Report>{});
  }

  using reduction<A>::run;
  template <class Call, device_range R, class Arg>
    requires(!device_range<Arg>) && has_plan<A, R, Arg>
  static auto run(const Call& running, R& range, const Arg& arg) {
    return search(running, A::plan(flat(as_view(range)), arg));
  }

  SLUICE_USAGE("sl::find(x, value), or sl::find_if, all_of, any_of or none_of(x, predicate), with a function object "
               "that takes the elements")
};

struct find_if_fn : search_definition<find_if_fn, report::index, true> {
  static constexpr step_traits traits = reducing("find_if");
};
struct find_if_not_fn : search_definition<find_if_not_fn, report::index, false> {
  static constexpr step_traits traits = reducing("find_if_not");
};
struct any_of_fn : search_definition<any_of_fn, report::found, true> {
  static constexpr step_traits traits = reducing("any_of");
};
struct all_of_fn : search_definition<all_of_fn, report::not_found, false> {
  static constexpr step_traits traits = reducing("all_of");
};
struct none_of_fn : search_definition<none_of_fn, report::not_found, true> {
  static constexpr step_traits traits = reducing("none_of");
};

struct find_fn : search_definition<find_fn, report::index, true> {
  static constexpr step_traits traits = reducing("find");
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1;

  template <class V, class T> static auto plan(V view, const T& value) {
    return search_definition::plan(std::move(view), equal_to(value));
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `find(x, value)`, `find_if(x, predicate)` and `find_if_not(x, predicate)` give the index of the first such
/// element, or -1. After a filter it counts survivors. They stop early, but may test elements beyond it.
inline constexpr detail::algorithm<detail::find_fn> find{};
inline constexpr detail::algorithm<detail::find_if_fn> find_if{};
inline constexpr detail::algorithm<detail::find_if_not_fn> find_if_not{};

/// Whether `predicate` is true for all, any or none of the elements. They stop early too.
inline constexpr detail::algorithm<detail::all_of_fn> all_of{};
inline constexpr detail::algorithm<detail::any_of_fn> any_of{};
inline constexpr detail::algorithm<detail::none_of_fn> none_of{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
