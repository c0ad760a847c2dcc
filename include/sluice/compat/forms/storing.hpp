// The iterator forms of the algorithms that take each element alone.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/fallback.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_OWN_FORM(into, .ending = gives::in_output) {
  template <class It, iterator_like O> static O on_host(It first, It last, O out) {
    return std::copy(first, last, out);
  }
};

template <class Wanted> struct to_fn;
template <class Wanted> struct iterator_form<to_fn<Wanted>> : to_fn<Wanted> {
  static constexpr form_traits form{};
};

SLUICE_OWN_FORM(fill, .iterators = 0) {
  template <class It, class T> static void on_host(It first, It last, const T& value) { std::fill(first, last, value); }
};

SLUICE_OWN_FORM(for_each, .ending = gives::last) {
  template <class It, class F> static It on_host(It first, It last, F f) {
    std::for_each(first, last, f);
    return last;
  }
};

SLUICE_OWN_FORM(transform, .ending = gives::in_output) {
  template <class It, class... Rest>
    requires(sizeof...(Rest) == 2 || sizeof...(Rest) == 3)
  static auto on_host(It first, It last, Rest... rest) {
    return std::transform(first, last, rest...);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
