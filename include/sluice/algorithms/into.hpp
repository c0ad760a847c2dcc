// Stores a view: the step that makes a lazy pipeline run.
#pragma once

#include <sluice/detail/algorithms/returned.hpp>
#include <sluice/detail/algorithms/write_where.hpp>
#include <sluice/fallback/compact.hpp>
#include <sluice/detail/views/counted.hpp>
#include <sluice/views/repeat.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/compact.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `write(destination)`, which writes all of its `room`, or as much as it leaves in `*count`. If `out` lies over
/// what `in` reads, the destination is a temporary, which is then copied to `out`.
template <class Call, class In, class Out, class Extent, class Write, class... Count>
void write_guarding_input(const Call& running, const In& in, const Out& out, Extent room, Write write,
                          const Count*... count) {
  using T = typename Out::value_type;
  if constexpr (Out::traits.blocked != obstacle::foreign_iterator) {
    if (overlap_of(in, slice(flat(out), 0, count_of(room))) == overlap::other) {
      const auto between = buffer<T>::scratch(running, count_of(room));
      write(addressed_like(memory_view(between.view()), room));
      span<T> written = between.view();
      if constexpr (sizeof...(count) == 1 && Call::is_async) {
        write_where(running, counted_by(memory_view(written), count...), flat(out));
        return;
      } else if constexpr (sizeof...(count) == 1) {
        running.wait();
        written = written.subspan(0, static_cast<std::size_t>(std::min(count_of(room), *count...)));
      }
      if constexpr (is_memory_view<Out> && std::same_as<typename Out::extent_type, Extent>) {
        copy_rows<T>(running, as_rows(written), as_rows(out.memory()));
      } else {
        write_elements(running, memory_view(written), flat(out));
      }
      return;
    }
  }
  write(addressed_like(out, room));
}

/// Writes the survivors of a flat view, as far as `out` has room, and their full number to `*count`.
template <class Call, class In, class Out>
void write_survivors(const Call& running, const In& in, const Out& out, index_t* count) {
  if (in.extent() == 0) {
    running.set_bytes(count, 0, sizeof *count);
    return;
  }
  const auto compact_to = [&]<class To>(const To& to) {
    const auto by = choose_back_end<In::traits.blocked, To::traits.blocked>(running);
    run_compact(by, in, to, overlap_of(in, to) == overlap::in_place, count);
  };
  write_guarding_input(running, in, out, std::min(in.extent(), out.extent()), compact_to, count);
}

template <class Call, class From, class To> auto store_view(const Call& running, From& from, To& to) {
  const auto in = as_view(from);
  const auto out = as_destination(to);
  if constexpr (!decltype(out)::traits.writable) {
    return std::size_t{0}; // as_destination has said what is wrong.
  } else if constexpr (filtered_range<From>) {
    return produce_count(running, count_of(out.extent()),
                         [&](index_t* count) { write_survivors(running, flat(in), flat(out), count); });
  } else if constexpr (grid_view<decltype(in)> && warp_destination<view_t<To&>>) {
    const auto row_by_row = flat(in);
    return store_view(running, row_by_row, out);
  } else {
    check_fits(running.name(), in.extent(), out.extent());
    write_guarding_input(running, in, out, in.extent(),
                         [&](const auto& destination) { write_elements(running, in, destination); });
    return in.size();
  }
}

template <class Call> void store_count(const Call& running, std::size_t count) {
  using Result = typename Call::result_type;
  if constexpr (std::is_arithmetic_v<Result>) {
    produce<Result>(running, [&](Result* place) {
      write_elements(running, everywhere(count, index_t{1}), memory_view(span(place, 1)));
    });
  }
}

struct into_fn : definition {
  static constexpr const char* name = "into";
  static constexpr bool reads_once = true;
  static constexpr bool binds_a_range = true;
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (device_range<Args> && ...);

  template <class Out> static auto hold(Out&& out) { return as_destination(std::forward<Out>(out)); }

  template <class Call, device_range In, device_range Out> static auto run(const Call& running, In& in, Out& out) {
    return store_view(running, in, out);
  }

  template <class Call, class It, iterator_like O> static O iterate(const Call& running, It first, It last, O out) {
    return after(out, run_on_iterators<into_fn>(running, first, last, out));
  }

  template <class It, iterator_like O> static O on_host(It first, It last, O out) {
    return std::copy(first, last, out);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write view | sl::into(out), with out on the device; for the host, use sl::copy");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `view | into(out)` stores a view in one pass, converting as `static_cast` does, and returns the count.
/// Throws `shape_error` if `out` is too small, or is a matrix of another shape. `out` may overlap the input;
/// unless it is exactly the input, that costs a temporary. Under `async` a filter's surplus is dropped, but counted.
inline constexpr detail::algorithm<detail::into_fn> into{};

} // namespace SLUICE_NAMESPACE
