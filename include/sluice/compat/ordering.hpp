// Thrust's names for ordered ranges.
#pragma once

#include <sluice/algorithms/binary_search.hpp>
#include <sluice/algorithms/find.hpp>
#include <sluice/algorithms/merge.hpp>
#include <sluice/algorithms/shuffle.hpp>
#include <sluice/algorithms/sort.hpp>
#include <sluice/compat/base.hpp>
#include <sluice/detail/views/neighbours.hpp>

#include <thrust/partition.h>

namespace SLUICE_NAMESPACE::detail {

template <class Less> struct out_of_order {
  Less less;

  template <class T> SLUICE_DEVICE bool operator()(const T& /*first*/) const { return false; }
  template <class T> SLUICE_DEVICE bool operator()(const T& own, const T& before) { return less(own, before); }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct is_sorted_until_fn : thrust_name<is_sorted_until_fn> {
  SLUICE_THRUST_TWIN(is_sorted_until)
  static constexpr bool own_rules = true;

  template <class Call, class It, class Less = default_order>
  static It derived(const Call& running, It first, It last, const Less& less = {}) {
    const auto wrong = with_neighbours<side::before>(
        as_view(range_from(first, last - first)),
        out_of_order<order_t<std::iter_value_t<It>, Less>>{order_of<std::iter_value_t<It>>(less)});
    return found_at(first, last, index_of_first(running, wrong));
  }
};

struct is_sorted_fn : thrust_name<is_sorted_fn> {
  SLUICE_THRUST_TWIN(is_sorted)
  static constexpr bool own_rules = true;

  template <class Call, class It, class... Less>
  static bool derived(const Call& running, It first, It last, const Less&... less) {
    return is_sorted_until_fn::derived(running, first, last, less...) == last;
  }
};

struct partition_point_fn : thrust_name<partition_point_fn> {
  SLUICE_THRUST_TWIN(partition_point)

  template <class Call, class It, class Predicate>
  static It derived(const Call& running, It first, It last, const Predicate& predicate) {
    return find_if_not_fn::derived(running, first, last, predicate);
  }
};

struct is_partitioned_fn : thrust_name<is_partitioned_fn> {
  SLUICE_THRUST_TWIN(is_partitioned)

  template <class Call, class It, class Predicate>
  static bool derived(const Call& running, It first, It last, const Predicate& predicate) {
    const transform_view flags(as_view(range_from(first, last - first)), truth_of<Predicate>{predicate});
    return index_of_first(running, with_neighbours<side::before>(flags, out_of_order<cuda::std::greater<>>{})) < 0;
  }
};

struct equal_range_fn : thrust_name<equal_range_fn> {
  SLUICE_THRUST_TWIN(equal_range)
};
struct merge_by_key_fn : thrust_name<merge_by_key_fn> {
  SLUICE_THRUST_TWIN(merge_by_key)
};
struct set_difference_by_key_fn : thrust_name<set_difference_by_key_fn> {
  SLUICE_THRUST_TWIN(set_difference_by_key)
};
struct set_intersection_by_key_fn : thrust_name<set_intersection_by_key_fn> {
  SLUICE_THRUST_TWIN(set_intersection_by_key)
};
struct set_symmetric_difference_by_key_fn : thrust_name<set_symmetric_difference_by_key_fn> {
  SLUICE_THRUST_TWIN(set_symmetric_difference_by_key)
};
struct set_union_by_key_fn : thrust_name<set_union_by_key_fn> {
  SLUICE_THRUST_TWIN(set_union_by_key)
};
struct shuffle_copy_fn : thrust_name<shuffle_copy_fn> {
  static constexpr const char* name = "shuffle_copy";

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
