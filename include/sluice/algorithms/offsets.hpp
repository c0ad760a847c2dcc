// Checks a user's segment offsets, and finds the segment of each element.
#pragma once

#include <sluice/algorithms/reduction.hpp>
#include <sluice/views/segment_places.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What has to be known about a run of offsets.
struct offsets_summary {
  index_t first;
  index_t last;
  index_t position; ///< Of the first.
  index_t decrease; ///< The position of the first offset that is less than the one before it, or 0.
};

struct summarise_offsets {
  using state = offsets_summary;
  using result = offsets_summary;

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(T offset, index_t position) const {
    return {static_cast<index_t>(offset), static_cast<index_t>(offset), position, 0};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    const index_t later = b.first < a.last ? b.position : b.decrease;
    return {a.first, b.last, a.position, a.decrease != 0 ? a.decrease : later};
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t /*origin*/) const { return total; }
  [[nodiscard]] SLUICE_FN result empty() const { return {}; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Throws `shape_error` unless the offsets never decrease and lie within `elements`.
template <class Call, class View>
segment_offsets<View> checked_offsets(const Call& running, const View& offsets, index_t elements) {
  const char* who = running.name();
  if (offsets.extent() == 0) {
    bad_shape(who, "there are no offsets; n segments need n + 1");
  }
  const offsets_summary all = reduce_to_value(running, plan_reduction(offsets, summarise_offsets{}));
  if (all.decrease != 0) {
    bad_shape(who, "offset ", all.decrease, " is less than the one before it");
  }
  if (all.first < 0 || all.last > elements) {
    bad_shape(who, "the offsets run from ", all.first, " to ", all.last, ", but there are ", elements, " elements");
  }
  return {offsets, offsets.extent() - 1};
}

/// Returns `use(view)`, with a view of `describe(segment_place)` for each of `elements` elements.
template <class Call, class Offsets, class Describe, class Use>
auto with_places(const Call& running, const Offsets& offsets, index_t elements, Describe describe, Use use) {
  using places = places_view<Offsets, Describe>;
  const index_t count = places::landmarks_for(elements);
  const auto landmarks = buffer<index_t>::scratch(running, count);
  write_elements(running, generate_view(segment_landmarks<Offsets>{offsets}, count), memory_view(landmarks.view()));
  return use(places(offsets, landmarks.data(), elements, std::move(describe)));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
