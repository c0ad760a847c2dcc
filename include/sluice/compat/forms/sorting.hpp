// The iterator forms of the sorts.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/detail/order.hpp>
#include <sluice/fallback.hpp>
#include <sluice/fallback/radix_sort.hpp>

#include <thrust/sort.h>

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_OWN_FORM(sort, .iterators = 0) {
  template <class It, class Less = default_order> static void on_host(It first, It last, Less less = {}) {
    std::stable_sort(first, last, order_of<std::iter_value_t<It>>(less));
  }
};

SLUICE_OWN_FORM(sort_by_key, .iterators = 1) {
  template <class It, iterator_like J, class Less = default_order>
  static void on_host(It first, It last, J first_value, Less less = {}) {
    using T = std::iter_value_t<It>;
    thrust::stable_sort_by_key(thrust::seq, first, last, first_value,
                               opaque_order<order_t<T, Less>>{order_of<T>(less)});
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
