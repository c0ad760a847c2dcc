// Gives an algorithm somewhere to write its results: the caller's destination, or a new container.
#pragma once

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/last_steps.hpp>
#include <sluice/detail/views/sink.hpp>

namespace SLUICE_NAMESPACE::detail {

/// In place of a destination, asks for a new container.
struct new_container {};

/// Asks for one value, in the form that the call's policy gives values.
struct one_value {};

/// The destination of a reduction whose results go through some last steps.
template <class Steps, class Destination> struct finishing {
  Steps steps;
  Destination destination;
};

template <class Steps, class Out> struct finish_into {
  Steps steps;
  Out out;

  template <class T> SLUICE_DEVICE void operator()(index_t group, const T& value) const {
    assign(out.element(group), steps(group, value, true));
  }
};

/// Refuses last steps whose `tee`s cannot take `count` results, or would write over other memory that is in use.
template <class Steps, class... Others>
void check_last_steps(const char* who, const Steps& steps, index_t count, const Others&... others) {
  check_fits(who, count, steps.room());
  if (const regions own = regions::of(steps); !own.all.empty()) {
    regions::of(steps, others...).refuse_clashes_with_tee(who, false);
  }
}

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

/// The element type of a destination, or `void` where the results choose their own.
template <class Destination> struct stored_in : std::type_identity<void> {};
template <lazy_view Destination>
struct stored_in<Destination> : std::type_identity<typename Destination::value_type> {};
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

template <class T, class Call, class In, class Write>
auto deliver(const Call& running, const In& /*in*/, one_value /*to*/, index_t /*extent*/, Write write) {
  return produce<T>(running, [&](T* place) { write(memory_view(span(place, 1))); });
}

template <class T, class Call, class In, class Steps, class Destination, class Write>
auto deliver(const Call& running, const In& in, const finishing<Steps, Destination>& to, index_t extent, Write write) {
  check_last_steps(running.name(), to.steps, extent, in, to.destination);
  return deliver<typename Steps::template result<T>>(
      running, in, to.destination, extent,
      [&]<class Out>(const Out& out) { write(sink_view<T, finish_into<Steps, Out>, 1>({to.steps, out}, extent)); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
