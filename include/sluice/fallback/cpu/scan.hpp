// Scans a view, or each of its rows, on the CPU.
#pragma once

#include <sluice/fallback/cpu/rectangles.hpp>
#include <sluice/fallback/cpu/relay.hpp>
#include <sluice/fallback/cpu/scan_steps.hpp>
#include <sluice/fallback/cpu/scan_strips.hpp>
#include <sluice/fallback/cpu/stretches.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/memory/buffer.hpp>

#include <memory>

namespace SLUICE_LAUNCH_NAMESPACE {

/// What the two ways to scan a row share. They group the elements alike, and so give the same bits.
template <scan_kind Kind, class In, class Steps, class Out> struct row_scan {
  using progress = typename Steps::progress;
  using baton = carry<typename Steps::state>;

  stretches_t<In> in;
  Steps steps;
  stretches_t<Out> out;

  /// Writes the results of one block, given its progress at the first element and `next(progress, col, sources...)`.
  /// Each element is read before its result is written, so this works in place.
  template <class Next, class... Sources>
  progress write_block(cell first, index_t last, const baton& before, const progress& start, Next next,
                       const Sources&... sources) const {
    const auto& results = out.from(first);
    progress so_far = start;
    if constexpr (Kind == scan_kind::inclusive) {
      results.put(first.col, steps.after(before, so_far));
    } else {
      results.put(first.col, before.empty() ? steps.reducer.empty() : steps.reducer.finish(before[0], 0));
    }
    const auto write = [&](index_t col, const auto& to, const auto&... from) {
      const progress& with_this = next(so_far, col, from...);
      to.put(col, steps.after(before, Kind == scan_kind::inclusive ? with_this : so_far));
      replace(so_far, with_this);
    };
    for_each_col(first.col + 1, last, write, results, sources...);
    return so_far;
  }

  /// Scans from `first` up to column `last`, which is further on, straight from the input to the destination.
  void scan(cell first, index_t last) const {
    if (last - first.col <= fold_block) {
      scan_block(first, last, {});
      return;
    }
    baton before;
    for (cell at = first; at.col < last; at.col += fold_block) {
      steps.end_block(before, scan_block(at, std::min(at.col + fold_block, last), before));
    }
  }

  progress scan_block(cell first, index_t last, const baton& before) const {
    const auto& elements = in.from(first);
    const auto next = [&](const auto& so_far, index_t col, const auto& from) {
      return steps.next(so_far, from[col], col);
    };
    return write_block(first, last, before, steps.start(elements[first.col], first.col), next, elements);
  }
};

template <class Scan> struct scan_rows_task : Scan {
  rectangles tiles;

  void operator()(index_t task) const {
    const auto [first, last] = tiles[task];
    for (cell at = first; at.row < last.row; ++at.row) {
      this->scan(at, last.col);
    }
  }
};

/// Scans each block of a piece of a row into the thread's own scratch, learns in its turn what comes before, and writes
/// the results.
template <class Scan> struct scan_piece_job : Scan {
  using baton = typename Scan::baton;
  using progress = typename Scan::progress;
  static constexpr index_t length = relay_tile<progress>();

  rectangles tiles;
  progress* scratch;
  index_t origin = 0; ///< The column at which the tiles start.

  void operator()(index_t tile, index_t thread, relay<baton>& turns) const {
    const rectangle piece{tiles[tile].first + origin, tiles[tile].last + origin};
    const auto staged = [&](index_t col) { return scratch + (thread * length) + (col - piece.first.col); };
    const auto for_each_block = [&](auto visit) {
      for (cell at = piece.first; at.col < piece.last.col; at.col += fold_block) {
        visit(at, std::min(at.col + fold_block, piece.last.col));
      }
    };

    for_each_block([&](cell first, index_t last) { stage(first, last, staged(first.col)); });
    baton before;
    const auto pass_on = [&](baton& shared) {
      if (piece.first.col == origin) {
        shared.clear();
      }
      before = shared;
      for_each_block([&](cell /*first*/, index_t last) { this->steps.end_block(shared, *staged(last - 1)); });
    };
    if (turns.in_turn(tile, pass_on)) {
      const auto next = [&](const progress& /*so_far*/, index_t col) { return *staged(col); };
      for_each_block([&](cell first, index_t last) {
        this->write_block(first, last, before, *staged(first.col), next);
        this->steps.end_block(before, *staged(last - 1));
      });
    }
  }

  void stage(cell first, index_t last, progress* to) const {
    const auto& elements = this->in.from(first);
    progress so_far = this->steps.start(elements[first.col], first.col);
    std::construct_at(to, so_far);
    const auto note = [&](index_t col, const auto& from) {
      replace(so_far, this->steps.next(so_far, from[col], col));
      std::construct_at(to + (col - first.col), so_far);
    };
    for_each_col(first.col + 1, last, note, elements);
  }
};

/// Threads share a row only if there are too few rows to go round.
template <scan_kind Kind, class In, class Steps, class Out>
void scan_along(by_thrust by, const In& in, const Steps& steps, const Out& out) {
  using scan = row_scan<Kind, In, Steps, Out>;
  using job = scan_piece_job<scan>;
  const shape extent = in.extent();
  const index_t threads = by.running.multiprocessors();
  if (threads == 1 || extent.cols <= job::length || extent.rows >= 2 * threads) {
    const rectangles tiles(extent, {ceil_div(task_length::map, extent.cols), extent.cols});
    parallel_for(by, tiles.count(), scan_rows_task<scan>{{stretches_of(in), steps, stretches_of(out)}, tiles});
  } else {
    const rectangles tiles(extent, {1, job::length});
    const auto scratch =
        buffer<typename Steps::progress>::scratch(by.running, std::min(threads, tiles.count()) * job::length);
    const job each{{stretches_of(in), steps, stretches_of(out)}, tiles, scratch.data()};
    by.running.perform([=] { run_relay(threads, tiles.count(), each); });
  }
}

template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  trace(by.running, count_of(in.extent()), by.reason);
  if constexpr (In::traits.column_major && Out::traits.column_major) {
    scan_across<Kind>(by, remembering(in), reducer, out);
  } else {
    scan_along<Kind>(by, in, plain_steps<Reducer>{reducer}, out);
  }
}

template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_rows(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  run_scan<Kind>(by, in, reducer, out);
}

template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_runs(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  trace(by.running, in.extent(), by.reason);
  scan_along<Kind>(by, in_one_row(in), restarting_steps<Kind, Reducer>{reducer}, reshape(out, {1, in.extent()}));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
