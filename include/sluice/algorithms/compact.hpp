// The elements that satisfy a predicate, in order.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/detail/views/stencil.hpp>

#include <thrust/copy.h>

namespace SLUICE_LAUNCH_NAMESPACE {

struct compact_fn : filter_fn {
  static constexpr const char* name = "compact";
  static constexpr bool reads_once = true;

  template <class Call, device_range In, device_range Out, function_of<In> Keep>
  static auto run(const Call& running, In& in, Out& out, const Keep& keep) {
    const auto survivors = view(in, keep);
    return store_view(running, survivors, out);
  }

  template <class Call, class It, iterator_like O, function_object Keep>
  static O iterate(const Call& running, It first, It last, O out, const Keep& keep) {
    if constexpr (suits_thrusts_own<Call, It, O> && !takes_members<Keep, std::iter_value_t<It>>) {
      trace(running, checked_length(name, last - first), "foreign iterator");
      return through_thrust(running,
                            [&](const auto& policy) { return thrust::copy_if(policy, first, last, out, keep); });
    } else {
      return after(out, run_on_iterators<compact_fn>(running, first, last, out, keep));
    }
  }

  template <class Call, class It, iterator_like S, iterator_like O, function_object Keep>
  static O iterate(const Call& running, It first, It last, S stencil, O out, const Keep& keep) {
    const index_t n = last - first;
    const auto survivors = stencilled(name, range_from(first, n), range_from(stencil, n), keep);
    auto to = range_from(out, n);
    return after(out, store_view(running, survivors, to));
  }

  template <class It, iterator_like O, class Keep> static O on_host(It first, It last, O out, Keep keep) {
    return std::copy_if(first, last, out, keep);
  }

  template <class It, iterator_like S, iterator_like O, class Keep>
  static O on_host(It first, It last, S stencil, O out, Keep keep) {
    for (; first != last; ++first, ++stencil) {
      if (keep(*stencil)) {
        *out++ = *first;
      }
    }
    return out;
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::compact(x, out, keep), (x, keep) or (keep), "
                                  "with a function object that takes the elements");
  }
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
