// Checks a user's segment offsets, and finds the segment of each element.
#pragma once

#include <sluice/algorithms/reduction.hpp>
#include <sluice/views/segment_places.hpp>

namespace SLUICE_NAMESPACE::detail {

struct previous_or_first : position_map {
  SLUICE_DEVICE index_t operator()(index_t i) const { return i > 0 ? i - 1 : 0; }
};

/// Takes each offset with the one before it, and finds the position of the first that is wrong.
struct first_bad_offset {
  using state = index_t;
  using result = index_t;
  static constexpr bool commutative = true;
  static constexpr index_t none = INT64_MAX;

  index_t elements;

  template <class T>
  [[nodiscard]] SLUICE_DEVICE state lift(const cuda::std::tuple<T, T>& pair, index_t position) const {
    const auto& [offset, before] = pair;
    return offset < before || static_cast<std::uint64_t>(offset) > static_cast<std::uint64_t>(elements) ? position
                                                                                                        : none;
  }
  SLUICE_DEVICE state operator()(state a, state b) const { return a < b ? a : b; }
  [[nodiscard]] SLUICE_DEVICE state merge(state a, state b) const { return (*this)(a, b); }
  [[nodiscard]] SLUICE_DEVICE static result finish(state total, index_t /*origin*/) { return total; }
  [[nodiscard]] SLUICE_FN static result empty() { return none; }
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
  const auto pairs = zip_views(who, offsets, remap_view(offsets, previous_or_first{}, offsets.extent()));
  const index_t bad = reduce_to_value(running, plan_reduction(pairs, first_bad_offset{elements}));
  if (bad != first_bad_offset::none) {
    auto* value = static_cast<element_t<View>*>(running.borrow_workspace().result);
    write_elements(running, slice(offsets, bad, 1), memory_view(span(value, 1)));
    running.wait();
    bad_shape(who, "offset ", bad, " is ", *value, ", but offsets must not decrease, and must lie within the ",
              elements, " elements");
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
