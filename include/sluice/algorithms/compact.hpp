// The elements that satisfy a predicate, in order.
#ifndef SLUICE_ALGORITHMS_COMPACT_HPP
#define SLUICE_ALGORITHMS_COMPACT_HPP

#include <sluice/algorithms/into.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct compact_fn : filter_fn {
  static constexpr step_traits traits{.name = "compact",
                                      .kind = step_kind::lazy,
                                      .lifts = lifting::element_wise,
                                      .reads_once = true,
                                      .minds_products = true};

  template <class Call, device_range In, device_range Out, function_of<In> Keep>
  static auto run(const Call& running, In& in, Out& out, const Keep& keep) {
    const auto survivors = view(in, keep);
    return into_fn::run(running, survivors, out);
  }

  SLUICE_USAGE("sl::compact(x, out, keep), (x, keep) or (keep), with a function object that takes the elements")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `compact(x, out, keep)` writes the elements for which `keep` is true to the start of `out`, in order, and
/// returns their count. It makes one pass, calls `keep` once for each element, and works in place.
/// If they do not fit it fills `out` and throws `shape_error`. Without a destination it is `views::filter`.
inline constexpr detail::algorithm<detail::compact_fn> compact{};

/// The STL's name for `compact`.
inline constexpr detail::algorithm<detail::compact_fn> copy_if{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/placing.hpp>
#endif
