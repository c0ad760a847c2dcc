// Elements written to given indices.
#pragma once

#include <sluice/algorithms/thrust_forms.hpp>
#include <sluice/views/gather.hpp>

#include <thrust/scatter.h>

namespace SLUICE_LAUNCH_NAMESPACE {

struct scatter_fn : thrust_forms<scatter_fn, two_input_definition> {
  SLUICE_THRUST_TWIN(scatter)
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (index_range<Args> && ...);

  template <class Call, device_range In, index_range Indices, device_range Out>
  static std::size_t run(const Call& running, In& in, Indices& indices, Out& out) {
    const auto values = as_flat_view(in);
    const gather_view places(flat(as_destination(out)), as_flat_view(indices));
    check_same_extent(name, values.extent(), places.extent());
    return store_view(running, values, places);
  }

  template <class Call, class I, class J, class O>
  static void derived(const Call& running, I first, I last, J indices, O out) {
    const auto values = range_from(first, last - first);
    const auto places = gather_from(out, range_from(indices, last - first));
    store_view(running, values, places);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::scatter(x, indices, out) or sl::scatter(indices)(x, out)");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `scatter(x, indices, out)` writes each `x[i]` to `out[indices[i]]`, and returns the count. Of several elements with
/// one index any may be left. Only SLUICE_CHECKED tests the indices. It is `x | into(out | views::gather(indices))`.
inline constexpr detail::algorithm<detail::scatter_fn> scatter{};

} // namespace SLUICE_NAMESPACE
