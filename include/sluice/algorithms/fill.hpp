// One value into every element.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/views/repeat.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct fill_fn : definition {
  static constexpr const char* name = "fill";
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1;

  template <class Call, device_range Out, class T>
    requires(!device_range<T>)
  static void run(const Call& running, Out& range, const T& value) {
    const auto out = as_destination(range);
    if constexpr (is_better_transposed<view_t<Out&>>) {
      auto row_major = transposed(out);
      run(running, row_major, value);
    } else {
      write_elements(running, everywhere(plain(value), out.extent()), out);
    }
  }

  template <class Call, class It, class T> static void iterate(const Call& running, It first, It last, const T& value) {
    auto out = range_from(first, last - first);
    run(running, out, value);
  }

  template <class It, class T> static void on_host(It first, It last, const T& value) { std::fill(first, last, value); }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::fill(x, value) or x | sl::fill(value)");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `fill(x, value)` writes `value` to every element.
inline constexpr detail::algorithm<detail::fill_fn> fill{};

} // namespace SLUICE_NAMESPACE
