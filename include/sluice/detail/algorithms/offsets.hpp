// Checks a user's segment offsets, and finds the segment of each element.
#pragma once

#include <sluice/detail/algorithms/search.hpp>
#include <sluice/detail/views/neighbours.hpp>
#include <sluice/detail/views/segment_places.hpp>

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

/// Each offset, or if any is bad, zero: then every segment is empty.
template <class View> struct offsets_unless_bad {
  using value_type = index_t;
  View offsets;
  const index_t* first_bad;
  fault_reporter report;

  SLUICE_DEVICE index_t operator()(index_t i) const {
    if (i == *first_bad) {
      report(i);
    }
    return *first_bad < 0 ? static_cast<index_t>(read(offsets, i)) : 0;
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Returns `use(segment_offsets)`, unless the offsets decrease or lie outside `elements`: that is a `shape_error`.
/// An asynchronous call learns of it too late, so it goes on with empty segments.
template <class Call, class View, class Use>
auto with_checked_offsets(const Call& running, const View& offsets, index_t elements, Use use) {
  constexpr const char* rule = "offset {} is wrong: offsets must not decrease, and must lie within the {} elements";
  if (offsets.extent() == 0) {
    bad_shape(running.name(), "there are no offsets; n segments need n + 1");
  }
  const auto find_bad =
      plan_reduction(with_neighbours<side::before>(offsets, is_bad_offset{elements}), first_true<report::index>{});
  if constexpr (Call::is_async) {
    const auto safe = buffer<index_t>::scratch(running, offsets.extent() + 1);
    const memory_view first_bad(safe.view().subspan(offsets.size()));
    const memory_view copy(safe.view().subspan(0, offsets.size()));
    reduce_to(running, find_bad, first_bad);
    const offsets_unless_bad<View> checked{offsets, first_bad.memory().data(), running.reporter(rule, elements)};
    write(running, generate_view(checked, offsets.extent()), copy);
    return use(segment_offsets<memory_view<span<index_t>>>{copy, offsets.extent() - 1});
  } else {
    if (const index_t bad = reduce_to(running, find_bad); bad >= 0) {
      fault{running.name(), rule, bad, elements}.throw_if_any();
    }
    return use(segment_offsets<View>{offsets, offsets.extent() - 1});
  }
}

template <class Call, class Offsets>
void find_landmarks(const Call& running, const Offsets& offsets, span<index_t> to) {
  write(running, search_each(segment_landmarks<Offsets>{offsets}, extent_of(to)), memory_view(to));
}

/// Returns `use(view)`, with a view of `describe(segment_place)` for each of `elements` elements.
template <class Call, class Offsets, class Describe, class Use>
auto with_places(const Call& running, const Offsets& offsets, index_t elements, Describe describe, Use use) {
  using places = places_view<Offsets, Describe>;
  const auto landmarks = buffer<index_t>::scratch(running, segment_landmarks<Offsets>::needed_for(elements));
  find_landmarks(running, offsets, landmarks.view());
  return use(places(offsets, landmarks.data(), elements, std::move(describe)));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
