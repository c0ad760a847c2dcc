// Goes through ragged segments on the CPU, with a plain loop for each.
#pragma once

#include <sluice/detail/segments.hpp>
#include <sluice/fallback/cpu/fold_row.hpp>
#include <sluice/fallback/cpu/scan.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Reduces the segments in one tile of the merged sequence of elements and segment ends.
template <class In, class Reducer, class Offsets, class Out> struct fold_segments_task {
  using state = typename Reducer::state;

  row_folder<decltype(in_one_row(std::declval<const In&>())), Reducer> fold;
  segment_tiles<state, Offsets> tiles;
  Out out;

  void operator()(index_t number) const {
    const segment_tile tile = tiles[number];
    index_t first = tile.from.element;
    for (index_t segment = tile.from.segment; segment <= tile.to.segment; ++segment) {
      const index_t last = segment == tile.to.segment ? tile.to.element : tiles.offsets[segment + 1];
      tiles.record(tile, segment, first < last ? optional<state>(fold({0, first}, last)) : nullopt, fold.reducer,
                   [&](const typename Reducer::result& result) { assign(out.element(segment), result); });
      first = last;
    }
  }
};

template <class In, class Reducer, class Offsets, class Out> constexpr index_t segment_tile_size(by_thrust /*by*/) {
  return (searches<Reducer> ? 64 : 4) * task_length::fold; // A search skips the rest of a tile, and is exact.
}

template <class In, class Reducer, class Offsets, class Out>
void run_reduce_segments(by_thrust by, const In& in, const Reducer& reducer,
                         const segment_tiles<typename Reducer::state, Offsets>& tiles, const Out& out) {
  trace(by.running, in.extent(), by.reason);
  parallel_for(by, tiles.count, fold_segments_task<In, Reducer, Offsets, Out>{{in_one_row(in), reducer}, tiles, out});
}

/// Calls `visit(segment, first, last)` for each segment's part of the elements from `from` up to `to`, if it has one.
template <class Offsets, class Visit>
void for_each_segment(const Offsets& offsets, index_t from, index_t to, Visit visit) {
  index_t first = std::max(from, offsets[0]);
  const index_t end = std::min(to, offsets[offsets.count]);
  for (index_t segment = offsets.passed(first, 0, offsets.count + 1) - 1; first < end; ++segment) {
    if (const index_t last = std::min(offsets[segment + 1], end); first < last) {
      visit(segment, std::exchange(first, last), last);
    }
  }
}

/// Scans the segments that start among a task's elements, except those that are over `longest`.
template <class Scan, class Offsets> struct scan_segments_task : Scan {
  Offsets offsets;
  index_t longest;

  void operator()(index_t task) const {
    const auto scan_whole = [&](index_t segment, index_t first, index_t /*last*/) {
      if (const index_t end = offsets[segment + 1]; first == offsets[segment] && end - first <= longest) {
        this->scan({0, first}, end);
      }
    };
    for_each_segment(offsets, task * task_length::map, (task + 1) * task_length::map, scan_whole);
  }
};

/// A segment is scanned as a row would be. One that is over a quarter of a thread's share is left to all of them.
template <scan_kind Kind, class In, class Reducer, class Offsets, class Out>
void run_scan_segments(by_thrust by, const In& in, const Reducer& reducer, const Offsets& offsets, const Out& out) {
  using scan = row_scan<Kind, decltype(in_one_row(in)), plain_steps<Reducer>, decltype(in_one_row(out))>;
  using job = scan_piece_job<scan>;
  const index_t size = in.extent();
  trace(by.running, size, by.reason);
  const index_t threads = by.running.multiprocessors();
  const index_t longest = threads == 1 ? size : std::max(job::length, size / (4 * threads));
  const scan each{stretches_of(in_one_row(in)), {reducer}, stretches_of(in_one_row(out))};
  parallel_for(by, ceil_div(size, task_length::map), scan_segments_task<scan, Offsets>{each, offsets, longest});
  if (longest < size) {
    const auto scratch = buffer<typename Reducer::state>::scratch(by.running, threads * job::length);
    by.running.perform([=, staged = scratch.data()] {
      for (index_t probe = 0; probe < size;
           probe += longest) { // Each such segment holds one, and is scanned at its first.
        for_each_segment(offsets, probe, probe + 1, [&](index_t segment, index_t /*first*/, index_t /*last*/) {
          const index_t first = offsets[segment];
          if (const index_t length = offsets[segment + 1] - first; length > longest && probe - first < longest) {
            const rectangles tiles({1, length}, {1, job::length});
            run_relay(threads, tiles.count(), job{each, tiles, staged, first});
          }
        });
      }
    });
  }
}

/// Writes `f(element, total)` for those of a task's elements that lie in a segment.
template <class In, class Offsets, class Total, class F, class Out> struct with_totals_task {
  one_row_t<In> in;
  Offsets offsets;
  const Total* totals;
  mutable F f;
  one_row_t<Out> out;

  void operator()(index_t task) const {
    const auto write_part = [&](index_t segment, index_t first, index_t last) {
      const Total total = totals[segment];
      const auto write = [&](index_t col, const auto& from, const auto& to) { to.put(col, f(from[col], total)); };
      for_each_col(first, last, write, in.from({0, first}), out.from({0, first}));
    };
    for_each_segment(offsets, task * task_length::map, (task + 1) * task_length::map, write_part);
  }
};

template <class In, class Offsets, class Total, class F, class Out>
void run_with_segment_totals(by_thrust by, const In& in, const Offsets& offsets, const Total* totals, const F& f,
                             const Out& out) {
  trace(by.running, in.extent(), by.reason);
  parallel_for(by, ceil_div(in.extent(), task_length::map),
               with_totals_task<In, Offsets, Total, F, Out>{stretches_of(in_one_row(in)), offsets, totals, f,
                                                            stretches_of(in_one_row(out))});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
