// One value into every element.
#ifndef SLUICE_ALGORITHMS_FILL_HPP
#define SLUICE_ALGORITHMS_FILL_HPP

#include <sluice/algorithms/into.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct fill_fn {
  static constexpr step_traits traits{.name = "fill"};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1;

  template <class Call, device_range Out, class T>
    requires(!device_range<T>)
  static void run(const Call& running, Out& range, const T& value) {
    const auto out = as_destination(range);
    if constexpr (is_better_transposed<view_t<Out&>>) {
      auto row_major = transposed(out);
      run(running, row_major, value);
    } else {
      write(running, everywhere(plain(value), out.extent()), out);
    }
  }

  SLUICE_USAGE("sl::fill(x, value) or x | sl::fill(value)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `fill(x, value)` writes `value` to every element.
inline constexpr detail::algorithm<detail::fill_fn> fill{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/storing.hpp>
#endif
