// Elements written to given indices.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/views/gather.hpp>

#include <thrust/scatter.h>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `write(places)`, with the destination that `place(indices)` makes. If that may lie over the indices, it is
/// made of a copy of them.
template <class Call, class Indices, class Place, class Write>
void with_places_of(const Call& running, const Indices& indices, Place place, Write write) {
  if (const auto places = place(indices); !regions::of(places).writes_own_indices(true)) {
    write(places);
  } else {
    const auto copy = buffer<element_t<Indices>>::scratch(running, indices.extent());
    write_elements(running, indices, memory_view(copy.view()));
    write(place(memory_view(copy.view())));
  }
}

struct scatter_fn : thrust_forms<scatter_fn, two_input_definition> {
  SLUICE_THRUST_TWIN(scatter)
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (index_range<Args> && ...);

  template <class Call, device_range In, index_range Indices, device_range Out>
  static std::size_t run(const Call& running, In& in, Indices& indices, Out& out) {
    const auto values = as_flat_view(in);
    const auto base = flat(as_destination(out));
    check_same_extent(name, values.extent(), count_of(as_sized_view(indices).extent()));
    with_places_of(
        running, as_flat_view(indices), [&](const auto& at) { return gather_view(base, at); },
        [&](const auto& places) { store_view(running, values, places); });
    return values.size();
  }

  template <class Call, class It, class J, class O>
  static void derived(const Call& running, It first, It last, J indices, O out) {
    const auto values = range_from(first, last - first);
    with_places_of(
        running, as_view(range_from(indices, last - first)), [&](const auto& at) { return gather_from(out, at); },
        [&](const auto& places) { store_view(running, values, places); });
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
