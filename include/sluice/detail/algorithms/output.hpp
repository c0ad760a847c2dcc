// Gives an algorithm somewhere to write its results: the caller's destination, or a new container.
#pragma once

#include <sluice/detail/algorithms/returned.hpp>
#include <sluice/detail/last_steps.hpp>
#include <sluice/detail/views/counted.hpp>
#include <sluice/memory/device_matrix.hpp>
#include <sluice/memory/device_vector.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The groups that an algorithm's `each` is given for rows. For segments it gets their offsets.
struct each_row {};

/// In place of a destination, asks for a new container.
struct new_container {};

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

/// A destination for `count` `T`s, which go through the steps to `out`.
template <class T, class Steps, class Out> auto through_steps(const Steps& steps, const Out& out, index_t count) {
  return sink_view<T, finish_into<Steps, Out>, 1>({steps, out}, count);
}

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

/// The element type behind a destination that `takes_any`. Results may be as wide, but are never cut down to it.
template <class T> struct behind_proxy {};

/// The element type of a destination, or `void` where the results choose their own.
template <class Destination> struct stored_in : std::type_identity<void> {};
template <lazy_view Destination>
struct stored_in<Destination>
    : std::conditional<Destination::traits.takes_any, behind_proxy<element_t<Destination>>, element_t<Destination>> {};
template <class Destination> struct stored_in<turned_over<Destination>> : stored_in<Destination> {};

/// For an algorithm that takes a matrix row by row: a destination that is a matrix too must have its shape.
template <device_range In, device_range Out> void check_shapes(const char* who, const In& in, const Out& out) {
  if constexpr (matrix_range<In> && matrix_range<Out>) {
    check_fits(who, extent_of(in), extent_of(out));
  }
}

/// Whether the first `room` elements of `out` lie over what `in` reads, and not exactly on it.
template <class In, class Out> bool needs_temporary(const In& in, const Out& out, index_t room) {
  return overlap_of(in, slice(flat(out), 0, room)) == overlap::other;
}

inline new_container destination_of() { return {}; }
template <device_range Out> auto destination_of(Out& out) { return as_destination(out); }

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `fill(temporary)`, which writes `T`s to all of its `room`, or as many as it leaves in `*count`. Then copies
/// them to `out`.
template <class T, class Call, class Out, class Extent, class Fill, class... Count>
void through_temporary(const Call& running, const Out& out, Extent room, Fill fill, const Count*... count) {
  const auto between = buffer<written_as<Out, T>>::scratch(running, count_of(room));
  auto written = between.view();
  fill(addressed_like(memory_view(written), room));
  if constexpr (sizeof...(count) == 1 && Call::is_async) {
    write(running, counted_by(memory_view(written), count...), flat(out));
  } else {
    if constexpr (sizeof...(count) == 1) {
      running.wait();
      written = written.subspan(0, static_cast<std::size_t>(std::min(count_of(room), *count...)));
    }
    if constexpr (is_memory_view<Out> && std::same_as<typename Out::extent_type, Extent>) {
      copy_rows<element_t<Out>>(running, as_rows(written), as_rows(out.memory()));
    } else {
      write(running, memory_view(written), flat(out));
    }
  }
}

// Each overload calls `fill(view)` with a view of extent `extent`, which shares no memory with `in` unless it
// lies exactly on it. It returns the new container of `T`s, or the count written to the caller's.

template <class T, class Call, class In, class Extent, class Fill>
auto with_output(const Call& running, const In& /*in*/, new_container /*to*/, Extent extent, Fill fill) {
  auto results = [&] {
    if constexpr (std::same_as<Extent, shape>) {
      return device_matrix<T>(running, static_cast<std::size_t>(extent.rows), static_cast<std::size_t>(extent.cols));
    } else {
      return device_vector<T>(running, static_cast<std::size_t>(extent));
    }
  }();
  if (count_of(extent) > 0) {
    fill(as_view(results));
  }
  return results;
}

template <class T, class Call, class In, lazy_view Out, class Extent, class Fill>
std::size_t with_output(const Call& running, const In& in, const Out& out, Extent extent, Fill fill) {
  check_fits(running.name(), extent, out.extent());
  if (count_of(extent) > 0 && needs_temporary(in, out, count_of(extent))) {
    through_temporary<T>(running, out, extent, fill);
  } else if (count_of(extent) > 0) {
    fill(addressed_like(out, extent));
  }
  return static_cast<std::size_t>(count_of(extent));
}

template <class T, class Call, class In, class Destination, class Extent, class Fill>
auto with_output(const Call& running, const In& in, const turned_over<Destination>& to, Extent extent, Fill fill) {
  if constexpr (std::same_as<Extent, index_t>) {
    return with_output<T>(running, in, to.destination, extent, fill);
  } else {
    const auto fill_turned = [&](const auto& out) { fill(transposed(out)); };
    if constexpr (grid_view<In>) {
      return with_output<T>(running, transposed(in), to.destination, turned(extent), fill_turned);
    } else {
      return with_output<T>(running, in, to.destination, turned(extent), fill_turned);
    }
  }
}

template <class T, class Call, class In, class Steps, class Destination, class Fill>
auto with_output(const Call& running, const In& in, const finishing<Steps, Destination>& to, index_t extent,
                 Fill fill) {
  check_last_steps(running.name(), to.steps, extent, in, to.destination);
  return with_output<typename Steps::template result<T>>(
      running, in, to.destination, extent, [&](const auto& out) { fill(through_steps<T>(to.steps, out, extent)); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
