// Thrust's names for keeping some of the elements.
#pragma once

#include <sluice/algorithms/partition.hpp>
#include <sluice/algorithms/remove.hpp>
#include <sluice/algorithms/unique.hpp>
#include <sluice/compat/forms.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_THRUST_NAME(remove_copy_if, .ending = gives::in_output) {
  template <class Call, class In, device_range Out, function_of<In> Drop>
  static auto run(const Call& running, In& in, Out& out, const Drop& drop) {
    return remove_if_fn::run(running, in, out, drop);
  }

  template <class Call, class In, device_range Stencil, device_range Out, class Drop>
  static auto run(const Call& running, In& in, Stencil& stencil, Out& out, const Drop& drop) {
    return store(running, stencilled(running.name(), in, stencil, negated(drop)), out);
  }
};

SLUICE_THRUST_NAME(remove_copy, .ending = gives::in_output, .iterators = 1) {
  template <class Call, class In, device_range Out, class T>
  static auto run(const Call& running, In& in, Out& out, const T& value) {
    return remove_if_fn::run(running, in, out, equal_to(value));
  }
};

SLUICE_THRUST_NAME(remove, .ending = gives::in_input, .iterators = 0) {
  template <class Call, class R, class T> static auto run(const Call& running, R& range, const T& value) {
    return remove_if_fn::run(running, range, equal_to(value));
  }
};

SLUICE_THRUST_NAME(unique_copy, .ending = gives::in_output) {
  SLUICE_RUNS_AS(unique_fn)
};
SLUICE_THRUST_NAME(unique_by_key_copy, .ending = gives::in_both) {
  SLUICE_RUNS_AS(unique_by_key_fn)
};

SLUICE_THRUST_NAME(unique_count, .ending = gives::difference) {
  template <class Call, class R, class Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, R& range, const Equal& equal = {}) {
    const auto starts = edges_of_runs<side::before>(as_view(range), equal);
    return sum_fn::run(running, starts);
  }
};

SLUICE_THRUST_NAME(stable_partition_copy, left_to_thrust) {};
SLUICE_THRUST_NAME(partition_copy, left_to_thrust) {};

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
