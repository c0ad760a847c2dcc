// How many elements there are, or how many equal a value.
#ifndef SLUICE_ALGORITHMS_COUNT_HPP
#define SLUICE_ALGORITHMS_COUNT_HPP

#include <sluice/algorithms/count_if.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct count_fn : reduction<count_fn> {
  static constexpr step_traits traits = reducing("count");
  template <class... Args> static constexpr bool binds = sizeof...(Args) <= 1;

  template <class V> static auto plan(V view) {
    if constexpr (V::traits.loads_plainly && !V::traits.filtered && !V::traits.tees) {
      return plan_reduction(everywhere(true, view.extent()), fold_reducer<std::size_t, addition>{});
    } else {
      return count_if_fn::plan(std::move(view), every_element{});
    }
  }

  template <class V, class T> static auto plan(V view, const T& value) {
    return count_if_fn::plan(std::move(view), equal_to(value));
  }

  using reduction::run;
  template <class Call, whole_mask R, std::same_as<bool> T>
    requires(!Call::is_async)
  static std::size_t run(const Call& running, R& mask, const T& value) {
    const auto ones = static_cast<std::size_t>(count_set_bits(running, as_view(mask).memory()));
    return value ? ones : mask.size() - ones;
  }

  SLUICE_USAGE("sl::count(x, value) or x | sl::count(value); the value is optional")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `count(x, value)` counts the elements that equal `value`, in one pass. `count(x)` counts them all.
inline constexpr detail::algorithm<detail::count_fn> count{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/folding.hpp>
#endif
