// Checks a user's segment offsets, and finds the segment of each element.
#pragma once

#include <sluice/algorithms/search.hpp>
#include <sluice/views/neighbours.hpp>
#include <sluice/views/segment_places.hpp>

namespace SLUICE_NAMESPACE::detail {

struct is_bad_offset {
  index_t elements;

  template <class T> SLUICE_DEVICE bool operator()(T offset) const {
    return static_cast<std::uint64_t>(offset) > static_cast<std::uint64_t>(elements);
  }
  template <class T> SLUICE_DEVICE bool operator()(T offset, T before) const {
    return offset < before || (*this)(offset);
  }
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
  const auto wrong = with_neighbours<side::before>(offsets, is_bad_offset{elements});
  if (const index_t bad = reduce_to_value(running, plan_reduction(wrong, first_true<report::index>{})); bad >= 0) {
    auto* value = static_cast<element_t<View>*>(running.borrow_workspace().result);
    write_elements(running, slice(offsets, bad, 1), memory_view(span(value, 1)));
    running.wait();
    bad_shape(who, "offset ", bad, " is ", *value, ", but offsets must not decrease, and must lie within the ",
              elements, " elements");
  }
  return {offsets, offsets.extent() - 1};
}

template <class Call, class Offsets>
void find_landmarks(const Call& running, const Offsets& offsets, span<index_t> to) {
  write_elements(running, generate_view(segment_landmarks<Offsets>{offsets}, extent_of(to)), memory_view(to));
}

/// Returns `use(view)`, with a view of `describe(segment_place)` for each of `elements` elements.
template <class Call, class Offsets, class Describe, class Use>
auto with_places(const Call& running, const Offsets& offsets, index_t elements, Describe describe, Use use) {
  using places = places_view<Offsets, Describe>;
  const auto landmarks = buffer<index_t>::scratch(running, places::landmarks_for(elements));
  find_landmarks(running, offsets, landmarks.view());
  return use(places(offsets, landmarks.data(), elements, std::move(describe)));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
