// Stores a view: the step that makes a lazy pipeline run.
#pragma once

#include <sluice/fallback/compact.hpp>
#include <sluice/fallback/map.hpp>
#include <sluice/views/overlap.hpp>
#include <sluice/views/transpose.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/compact.hpp>
#include <sluice/kernels/map.hpp>
#include <sluice/kernels/transpose.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes an unfiltered view to a destination with positions of the same kind.
template <class Call, class In, class Out> void write_elements(const Call& running, const In& in, const Out& out) {
  if (count_of(in.extent()) == 0) {
    return;
  }
  const auto by = choose_back_end<In::traits.blocked, Out::traits.blocked>(running);
  if constexpr (grid_view<In> && Out::traits.column_major) {
    write_elements(running, transposed(in), transposed(out));
  } else if constexpr (grid_view<In> && In::traits.column_major && std::same_as<decltype(by), const by_kernels>) {
    constexpr index_t narrow = 16; // A tile across so few rows or columns would be mostly empty.
    if (std::min(in.extent().rows, in.extent().cols) >= narrow) {
      run_transpose(by, transposed(in), out);
    } else {
      run_map(by, in, out);
    }
  } else {
    run_map(by, in, out);
  }
}

/// Calls `write(destination)`, which returns how many elements it wrote of the `room` that it has. If `out`
/// lies over what `in` reads, the destination is a temporary, which is then copied to `out`.
template <class Call, class In, class Out, class Extent, class Write>
index_t write_guarding_input(const Call& running, const In& in, const Out& out, Extent room, Write write) {
  using T = typename Out::value_type;
  if constexpr (Out::traits.blocked != obstacle::foreign_iterator) {
    if (overlap_of(in, slice(flat(out), 0, count_of(room))) == overlap::other) {
      const auto between = buffer<T>::scratch(running, count_of(room));
      const index_t count = write(addressed_like(memory_view(between.view()), room));
      const auto written = between.view().subspan(0, static_cast<std::size_t>(std::min(count, count_of(room))));
      if constexpr (is_memory_view<Out> && std::same_as<typename Out::extent_type, Extent>) {
        copy_rows<T>(running, as_rows(written), as_rows(out.memory()));
      } else {
        write_elements(running, memory_view(written), flat(out));
      }
      return count;
    }
  }
  return write(addressed_like(out, room));
}

template <class Call, class In, class Out> index_t store_survivors(const Call& running, const In& in, const Out& out) {
  if (in.extent() == 0) {
    return 0;
  }
  const index_t count =
      write_guarding_input(running, in, out, std::min(in.extent(), out.extent()), [&]<class To>(const To& to) {
        const auto by = choose_back_end<In::traits.blocked, To::traits.blocked>(running);
        auto* survivors = static_cast<index_t*>(running.borrow_workspace().result);
        run_compact(by, in, to, overlap_of(in, to) == overlap::in_place, survivors);
        running.wait();
        return *survivors;
      });
  check_fits(running.name(), count, out.extent());
  return count;
}

template <class Call, class From, class To> std::size_t store_view(const Call& running, From& from, To& to) {
  const auto in = as_view(from);
  const auto out = as_destination(to);
  if constexpr (!decltype(out)::traits.writable) {
    return 0; // as_destination has said what is wrong.
  } else if constexpr (filtered_range<From>) {
    return static_cast<std::size_t>(store_survivors(running, flat(in), flat(out)));
  } else if constexpr (grid_view<decltype(in)> && warp_destination<view_t<To&>>) {
    const auto row_by_row = flat(in);
    return store_view(running, row_by_row, out);
  } else {
    check_fits(running.name(), in.extent(), out.extent());
    return static_cast<std::size_t>(write_guarding_input(running, in, out, in.extent(), [&](const auto& destination) {
      write_elements(running, in, destination);
      return count_of(in.extent());
    }));
  }
}

struct into_fn : definition {
  static constexpr const char* name = "into";
  static constexpr bool binds_a_range = true;
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (device_range<Args> && ...);

  template <class Out> static auto hold(Out&& out) { return as_destination(std::forward<Out>(out)); }

  template <class Call, device_range In, device_range Out>
  static std::size_t run(const Call& running, In& in, Out& out) {
    return store_view(running, in, out);
  }

  template <class Call, class I, iterator_like O> static O iterate(const Call& running, I first, I last, O out) {
    return after(out, run_on_iterators<into_fn>(running, first, last, out));
  }

  template <class I, iterator_like O> static O on_host(I first, I last, O out) { return std::copy(first, last, out); }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write view | sl::into(out), with out on the device; for the host, use sl::copy");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `view | into(out)` stores a view in one pass, converting as `static_cast` does, and returns the count.
/// Throws `shape_error` if `out` is too small, or is a matrix of another shape. `out` may overlap the input;
/// unless it is exactly the input, that costs a temporary.
inline constexpr detail::algorithm<detail::into_fn> into{};

} // namespace SLUICE_NAMESPACE
