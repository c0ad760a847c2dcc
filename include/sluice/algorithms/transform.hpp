// Each element through a function.
#pragma once

#include <sluice/algorithms/into.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct transform_fn : transform_view_fn {
  static constexpr bool reads_once = true;
  template <class Call, device_range In, device_range Out, function_of<In> F>
  static auto run(const Call& running, In& in, Out& out, const F& f) {
    const auto results = view(in, f);
    return store_view(running, results, out);
  }

  template <class Call, device_range A, device_range B, device_range Out, function_object F>
  static auto run(const Call& running, A& a, B& b, Out& out, const F& f) {
    auto pairs = zip_views(name, as_sized_view(a), as_sized_view(b));
    return run(running, pairs, out, f);
  }

  template <class Call, class It, iterator_like O, function_object F>
  static O iterate(const Call& running, It first, It last, O out, const F& f) {
    return after(out, run_on_iterators<transform_fn>(running, first, last, out, f));
  }

  template <class Call, class It, iterator_like J, iterator_like O, function_object F>
  static O iterate(const Call& running, It first, It last, J second, O out, const F& f) {
    return after(out, run_on_iterators<transform_fn>(running, first, last, second, out, f));
  }

  template <class It, class... Rest>
    requires(sizeof...(Rest) == 2 || sizeof...(Rest) == 3)
  static auto on_host(It first, It last, Rest... rest) {
    return std::transform(first, last, rest...);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::transform(x, out, f), (x, y, out, f2), (x, f) or (f), "
                                  "with a function object that takes the elements");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `transform(x, out, f)` writes `f(x[i])` to `out[i]`, and `transform(x, y, out, f)` writes `f(x[i], y[i])`.
/// Both make one pass, return the count, and follow `into`'s rules. Without a destination it is `views::transform`.
inline constexpr detail::algorithm<detail::transform_fn> transform{};

} // namespace SLUICE_NAMESPACE
