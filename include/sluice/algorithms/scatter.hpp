// Elements written to given indices.
#ifndef SLUICE_ALGORITHMS_SCATTER_HPP
#define SLUICE_ALGORITHMS_SCATTER_HPP

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/views/gather.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `fill(places)`, with the destination that `place(indices)` makes. If that may lie over the indices, it is
/// made of a copy of them.
template <class Call, class Indices, class Place, class Fill>
void with_places_of(const Call& running, const Indices& indices, Place place, Fill fill) {
  if (const auto places = place(indices); !regions::of(places).writes_own_indices(true)) {
    fill(places);
  } else {
    const auto copy = buffer<element_t<Indices>>::scratch(running, indices.extent());
    write(running, indices, memory_view(copy.view()));
    fill(place(memory_view(copy.view())));
  }
}

struct scatter_fn {
  static constexpr step_traits traits{.name = "scatter", .binds_a_range = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (index_range<Args> && ...);

  template <class Call, device_range In, index_range Indices, device_range Out>
  static std::size_t run(const Call& running, In& in, Indices& indices, Out& out) {
    const auto values = as_flat_view(in);
    const auto base = flat(as_destination(out));
    check_same_extent(traits.name, values.extent(), count_of(as_sized_view(indices).extent()));
    with_places_of(
        running, as_flat_view(indices), [&](const auto& at) { return gather_view(base, at); },
        [&](const auto& places) { store(running, values, places); });
    return values.size();
  }

  SLUICE_USAGE("sl::scatter(x, indices, out) or sl::scatter(indices)(x, out)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `scatter(x, indices, out)` writes each `x[i]` to `out[indices[i]]`, and returns the count. Of several elements with
/// one index any may be left. Only SLUICE_CHECKED tests the indices. It is `x | into(out | views::gather(indices))`.
inline constexpr detail::algorithm<detail::scatter_fn> scatter{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/placing.hpp>
#endif
