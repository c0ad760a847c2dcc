// Thrust's names for ordered ranges.
#pragma once

#include <sluice/algorithms/binary_search.hpp>
#include <sluice/algorithms/find.hpp>
#include <sluice/algorithms/merge.hpp>
#include <sluice/algorithms/shuffle.hpp>
#include <sluice/algorithms/sort.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/detail/views/neighbours.hpp>

#include <thrust/partition.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Less> struct out_of_order {
  Less less;

  template <class T> SLUICE_DEVICE bool operator()(const T& /*first*/) const { return false; }
  template <class T> SLUICE_DEVICE bool operator()(const T& own, const T& before) { return less(own, before); }
};

/// The index of the first element that is less than the one before it, or -1.
template <class Call, class View, class Less>
index_t first_descent(const Call& running, const View& view, const Less& less) {
  must_wait<Call>();
  const auto descends = with_neighbours<side::before>(view, out_of_order<Less>{less});
  return search(running, plan_reduction(descends, first_true<report::index>{}));
}

SLUICE_THRUST_NAME(is_sorted_until, .ending = gives::in_input, .own_rules = true) {
  template <class Call, class R, class Less = default_order>
  static index_t run(const Call& running, R& range, const Less& less = {}) {
    return first_descent(running, as_view(range), order_of<element_t<R>>(less));
  }
};

SLUICE_THRUST_NAME(is_sorted, .own_rules = true) {
  template <class Call, class R, class Less = default_order>
  static bool run(const Call& running, R& range, const Less& less = {}) {
    return first_descent(running, as_view(range), order_of<element_t<R>>(less)) < 0;
  }
};

SLUICE_THRUST_NAME(is_partitioned, .iterators = 0) {
  template <class Call, class R, class Predicate>
  static bool run(const Call& running, R& range, const Predicate& predicate) {
    return first_descent(running, transform_view(as_view(range), negated(predicate)), cuda::std::less<>{}) < 0;
  }
};

SLUICE_THRUST_NAME(partition_point, .ending = gives::in_input, .iterators = 0) {
  SLUICE_RUNS_AS(find_if_not_fn)
};

SLUICE_THRUST_NAME(equal_range, left_to_thrust) {};
SLUICE_THRUST_NAME(merge_by_key, left_to_thrust) {};
SLUICE_THRUST_NAME(set_difference_by_key, left_to_thrust) {};
SLUICE_THRUST_NAME(set_intersection_by_key, left_to_thrust) {};
SLUICE_THRUST_NAME(set_symmetric_difference_by_key, left_to_thrust) {};
SLUICE_THRUST_NAME(set_union_by_key, left_to_thrust) {};

SLUICE_THRUST_NAME(shuffle_copy, left_to_thrust) {
  template <class Policy, iterator_like It, iterator_like O, class Engine>
  static void twin(const Policy& policy, It first, It last, O out, Engine& engine) {
    thrust::shuffle_copy(policy, first, last, out, engine);
    if constexpr (std::is_convertible_v<decltype(*out), std::iter_value_t<It>>) { // Else it can only be written.
      toss_for_parity(policy, out, last - first, engine);
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

inline constexpr detail::algorithm<detail::equal_range_fn> equal_range{};
inline constexpr detail::algorithm<detail::is_partitioned_fn> is_partitioned{};
inline constexpr detail::algorithm<detail::is_sorted_fn> is_sorted{};
inline constexpr detail::algorithm<detail::is_sorted_until_fn> is_sorted_until{};
inline constexpr detail::algorithm<detail::merge_by_key_fn> merge_by_key{};
inline constexpr detail::algorithm<detail::partition_point_fn> partition_point{};
inline constexpr detail::algorithm<detail::set_difference_by_key_fn> set_difference_by_key{};
inline constexpr detail::algorithm<detail::set_intersection_by_key_fn> set_intersection_by_key{};
inline constexpr detail::algorithm<detail::set_symmetric_difference_by_key_fn> set_symmetric_difference_by_key{};
inline constexpr detail::algorithm<detail::set_union_by_key_fn> set_union_by_key{};
inline constexpr detail::algorithm<detail::shuffle_copy_fn> shuffle_copy{};
inline constexpr detail::algorithm<detail::sort_fn> stable_sort{};
inline constexpr detail::algorithm<detail::sort_by_key_fn> stable_sort_by_key{};

} // namespace SLUICE_NAMESPACE
