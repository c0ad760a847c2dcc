// Gives an algorithm somewhere to write its results: the caller's destination, or a new container.
#pragma once

#include <sluice/algorithms/to.hpp>

namespace SLUICE_NAMESPACE::detail {

/// In place of a destination, asks for a new container.
struct new_container {};

/// The destination of work on columns, which is done on the rows of the transpose.
template <class Destination> struct turned_over {
  Destination destination;
};

/// For results that may not overwrite even the very elements that they are made from.
template <class... Views> struct never_in_place {
  std::tuple<const Views&...> views;

  explicit never_in_place(const Views&... inputs) : views(inputs...) {}

  template <class Visit> void touches(Visit&& visit) const {
    std::apply([&](const Views&... each) { (touches_out_of_order(each, visit), ...); }, views);
  }
};

/// Values that may be overwritten in place, with a table that may not.
template <class Values, class Table> struct values_and_table {
  const Values& values;
  const Table& table;

  template <class Visit> void touches(Visit&& visit) const {
    values.touches(visit);
    touches_out_of_order(table, visit);
  }
};

/// The element type of a destination, or `void` for a new container.
template <class Destination> struct stored_in {
  using type = typename Destination::value_type;
};
template <> struct stored_in<new_container> {
  using type = void;
};
template <class Destination> struct stored_in<turned_over<Destination>> : stored_in<Destination> {};

/// For an algorithm that takes a matrix row by row: a destination that is a matrix too must have its shape.
template <device_range In, device_range Out> void check_shapes(const char* who, const In& in, const Out& out) {
  if constexpr (matrix_range<In> && matrix_range<Out>) {
    check_fits(who, extent_of(in), extent_of(out));
  }
}

inline new_container destination_of() { return {}; }
template <device_range Out> auto destination_of(Out& out) { return as_destination(out); }

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

// Each overload calls `write(view)` with a view of extent `extent`, which shares no memory with `in` unless it
// lies exactly on it. It returns the new container of `T`s, or the count written to the caller's.

template <class T, class Call, class In, class Extent, class Write>
auto deliver(const Call& running, const In& /*in*/, new_container /*to*/, Extent extent, Write write) {
  auto results = [&] {
    if constexpr (std::same_as<Extent, shape>) {
      return device_matrix<T>(running, static_cast<std::size_t>(extent.rows), static_cast<std::size_t>(extent.cols));
    } else {
      return device_vector<T>(running, static_cast<std::size_t>(extent));
    }
  }();
  if (count_of(extent) > 0) {
    write(as_view(results));
  }
  return results;
}

template <class T, class Call, class In, lazy_view Out, class Extent, class Write>
std::size_t deliver(const Call& running, const In& in, const Out& out, Extent extent, Write write) {
  check_fits(running.name(), extent, out.extent());
  if (count_of(extent) > 0) {
    write_guarding_input(running, in, out, extent, write);
  }
  return static_cast<std::size_t>(count_of(extent));
}

template <class T, class Call, class In, class Destination, class Extent, class Write>
auto deliver(const Call& running, const In& in, const turned_over<Destination>& to, Extent extent, Write write) {
  if constexpr (std::same_as<Extent, index_t>) {
    return deliver<T>(running, in, to.destination, extent, write);
  } else {
    const auto write_turned = [&](const auto& out) { write(transposed(out)); };
    if constexpr (grid_view<In>) {
      return deliver<T>(running, transposed(in), to.destination, turned(extent), write_turned);
    } else {
      return deliver<T>(running, in, to.destination, turned(extent), write_turned);
    }
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
