// Thrust's names for keeping some of the elements.
#pragma once

#include <sluice/algorithms/partition.hpp>
#include <sluice/algorithms/remove.hpp>
#include <sluice/algorithms/unique.hpp>
#include <sluice/compat/base.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct remove_copy_if_fn : thrust_name<remove_copy_if_fn> {
  SLUICE_THRUST_TWIN(remove_copy_if)

  template <class Call, class It, class O, class Drop>
  static O derived(const Call& running, It first, It last, O out, const Drop& drop) {
    return compact_fn::iterate(running, first, last, out, negated(drop));
  }

  template <class Call, class It, class S, class O, class Drop>
  static O derived(const Call& running, It first, It last, S stencil, O out, const Drop& drop) {
    return compact_fn::iterate(running, first, last, stencil, out, negated(drop));
  }
};

struct remove_copy_fn : thrust_name<remove_copy_fn> {
  SLUICE_THRUST_TWIN(remove_copy)

  template <class Call, class It, class O, class T>
  static O derived(const Call& running, It first, It last, O out, const T& value) {
    return remove_copy_if_fn::derived(running, first, last, out, equals<decltype(plain(value))>{value});
  }
};

struct remove_fn : thrust_name<remove_fn> {
  SLUICE_THRUST_TWIN(remove)

  template <class Call, class It, class T> static It derived(const Call& running, It first, It last, const T& value) {
    return remove_copy_fn::derived(running, first, last, first, value);
  }
};

struct unique_copy_fn : thrust_name<unique_copy_fn> {
  SLUICE_THRUST_TWIN(unique_copy)

  template <class Call, class It, class O, class... Equal>
  static O derived(const Call& running, It first, It last, O out, const Equal&... equal) {
    return after(out, run_on_iterators<unique_fn>(running, first, last, out, equal...));
  }
};

struct unique_by_key_copy_fn : thrust_name<unique_by_key_copy_fn> {
  SLUICE_THRUST_TWIN(unique_by_key_copy)

  template <class Call, class It, class J, class K, class V, class... Equal>
  static cuda::std::pair<K, V> derived(const Call& running, It first, It last, J values, K keys_out, V values_out,
                                       const Equal&... equal) {
    const std::size_t count =
        run_on_iterators<unique_by_key_fn>(running, first, last, values, keys_out, values_out, equal...);
    return {after(keys_out, count), after(values_out, count)};
  }
};

struct unique_count_fn : thrust_name<unique_count_fn> {
  SLUICE_THRUST_TWIN(unique_count)

  template <class Call, class It, class Equal = cuda::std::equal_to<>>
  static std::iter_difference_t<It> derived(const Call& running, It first, It last, const Equal& equal = {}) {
    const auto starts = edges_of_runs<side::before>(as_view(range_from(first, last - first)), equal);
    return sum_fn::run(running, starts);
  }
};

struct stable_partition_copy_fn : thrust_name<stable_partition_copy_fn> {
  SLUICE_THRUST_TWIN(stable_partition_copy)
};
struct partition_copy_fn : thrust_name<partition_copy_fn> {
  SLUICE_THRUST_TWIN(partition_copy)
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

inline constexpr detail::algorithm<detail::partition_copy_fn> partition_copy{};
inline constexpr detail::algorithm<detail::remove_fn> remove{};
inline constexpr detail::algorithm<detail::remove_copy_fn> remove_copy{};
inline constexpr detail::algorithm<detail::remove_copy_if_fn> remove_copy_if{};
inline constexpr detail::algorithm<detail::partition_fn> stable_partition{};
inline constexpr detail::algorithm<detail::stable_partition_copy_fn> stable_partition_copy{};
inline constexpr detail::algorithm<detail::unique_by_key_copy_fn> unique_by_key_copy{};
inline constexpr detail::algorithm<detail::unique_copy_fn> unique_copy{};
inline constexpr detail::algorithm<detail::unique_count_fn> unique_count{};

} // namespace SLUICE_NAMESPACE
