// Each element through a function.
#ifndef SLUICE_ALGORITHMS_TRANSFORM_HPP
#define SLUICE_ALGORITHMS_TRANSFORM_HPP

#include <sluice/algorithms/into.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct transform_fn : transform_view_fn {
  static constexpr step_traits traits{.name = "transform",
                                      .kind = step_kind::lazy,
                                      .lifts = lifting::element_wise,
                                      .reads_once = true,
                                      .follows_reduction = true,
                                      .minds_products = true};
  template <class Call, device_range In, device_range Out, function_of<In> F>
  static auto run(const Call& running, In& in, Out& out, const F& f) {
    const auto results = view(in, f);
    return into_fn::run(running, results, out);
  }

  template <class Call, device_range A, device_range B, device_range Out, function_object F>
  static auto run(const Call& running, A& a, B& b, Out& out, const F& f) {
    auto pairs = zip_views(traits.name, as_sized_view(a), as_sized_view(b));
    return run(running, pairs, out, f);
  }

  SLUICE_USAGE(
      "sl::transform(x, out, f), (x, y, out, f2), (x, f) or (f), with a function object that takes the elements")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `transform(x, out, f)` writes `f(x[i])` to `out[i]`, and `transform(x, y, out, f)` writes `f(x[i], y[i])`.
/// Both make one pass, return the count, and follow `into`'s rules. Without a destination it is `views::transform`.
inline constexpr detail::algorithm<detail::transform_fn> transform{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/storing.hpp>
#endif
