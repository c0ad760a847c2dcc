// Stores a view: the step that makes a lazy pipeline run.
#ifndef SLUICE_ALGORITHMS_INTO_HPP
#define SLUICE_ALGORITHMS_INTO_HPP

#include <sluice/detail/algorithms/output.hpp>
#include <sluice/views/repeat.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/compact.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes the survivors of a flat view side by side, as far as `out` has room, and their full number to `*count`.
template <class Call, class In, class Out>
void compact_into(const Call& running, const In& in, const Out& out, index_t* count) {
  using T = element_t<In>;
  const index_t room = std::min(in.extent(), out.extent());
  if (in.extent() == 0) {
    running.set_bytes(count, 0, sizeof *count);
  } else if (needs_temporary(in, out, room)) {
    through_temporary<T>(running, out, room, [&](const auto& to) { compact_into(running, in, to, count); }, count);
  } else {
    const bool in_place = overlap_of(in, out) == overlap::in_place;
    run_compact(back_end<In::traits.blocked, Out::traits.blocked>(running), readable(running, in).view, taking<T>(out),
                in_place, count);
  }
}

struct into_fn {
  static constexpr step_traits traits{
      .name = "into", .binds_a_range = true, .reads_once = true, .holds = true, .minds_products = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (device_range<Args> && ...);

  template <class Out> static auto hold(Out&& out) { return as_destination(std::forward<Out>(out)); }

  template <class Call, device_range From, device_range To> static auto run(const Call& running, From& from, To& to) {
    const auto in = as_view(from);
    const auto out = as_destination(to);
    if constexpr (!decltype(out)::traits.writable) {
      return std::size_t{0}; // as_destination has said what is wrong.
    } else if constexpr (filtered_range<From>) {
      returned_count count(running);
      compact_into(running, flat(in), flat(out), count.place());
      return count.get(count_of(out.extent()));
    } else if constexpr (grid_view<decltype(in)> && warp_destination<view_t<To&>>) {
      const auto row_by_row = flat(in);
      return run(running, row_by_row, out);
    } else {
      check_fits(running.name(), in.extent(), out.extent());
      if (needs_temporary(in, out, count_of(in.extent()))) {
        through_temporary<element_t<From>>(running, out, in.extent(),
                                           [&](const auto& between) { write(running, in, between); });
      } else {
        write(running, in, addressed_like(out, in.extent()));
      }
      return in.size();
    }
  }

  SLUICE_USAGE("view | sl::into(out), with out on the device; for the host, use sl::copy")
};

/// `into`, within a call that is running.
template <class Call, class From, class To> auto store(const Call& running, const From& from, To&& to) {
  return into_fn::run(running, from, to);
}

/// How much room is set aside at a time for a filtered view, whose size is not known beforehand.
inline constexpr index_t survivor_room_bytes = index_t{1} << 31U;

/// The first `count` elements of `room`. They are moved only if they are so few that it costs little.
template <class T> device_vector<T> cut_to(const call& running, device_vector<T> room, std::size_t count) {
  if (count >= room.size() / 8) {
    room.resize(count, uninitialized);
    return room;
  }
  device_vector<T> exact(running, count);
  running.copy(exact.data(), room.data(), count * sizeof(T));
  running.wait();
  return exact;
}

/// The vectors end to end.
template <class T> device_vector<T> concatenated(const call& running, std::vector<device_vector<T>> parts) {
  if (parts.size() == 1) {
    return std::move(parts.front());
  }
  std::size_t total = 0;
  for (const device_vector<T>& part : parts) {
    total += part.size();
  }
  device_vector<T> all(running, total);
  T* next = all.data();
  for (const device_vector<T>& part : parts) {
    running.copy(std::exchange(next, next + part.size()), part.data(), part.size() * sizeof(T));
  }
  running.wait();
  return all;
}

template <class T, class Call, class In> device_vector<T> collect_survivors(const Call& running, const In& in) {
  must_wait<Call>();
  const index_t step = survivor_room_bytes / static_cast<index_t>(sizeof(T));
  device_vector<T> room(running, static_cast<std::size_t>(std::min(step, in.extent())));
  std::vector<device_vector<T>> parts;
  for (index_t first = 0; first < in.extent(); first += step) {
    const auto part = slice(in, first, std::min(step, in.extent() - first));
    const std::size_t count = store(running, part, room);
    if (in.extent() <= step) {
      return cut_to(running, std::move(room), count);
    }
    running.copy(parts.emplace_back(running, count).data(), room.data(), count * sizeof(T));
  }
  running.wait();
  room = {};
  return concatenated(running, std::move(parts));
}

template <class T, class Call, class From> device_vector<T> make_vector(const Call& running, From& from) {
  if constexpr (filtered_range<From>) {
    return collect_survivors<T>(running, flat(from));
  } else {
    device_vector<T> result(running, from.size());
    store(running, from, result);
    return result;
  }
}

template <class Call, class From> auto to_vector(const Call& running, From& from) {
  return make_vector<element_t<From>>(running, from);
}

void provided(part_tag<part::storing>);

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `view | into(out)` stores a view in one pass, converting as `static_cast` does, and returns the count.
/// Throws `shape_error` if `out` is too small, or is a matrix of another shape. `out` may overlap the input;
/// unless it is exactly the input, that costs a temporary. Under `async` a filter's surplus is dropped, but counted.
inline constexpr detail::algorithm<detail::into_fn> into{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/storing.hpp>
#endif
