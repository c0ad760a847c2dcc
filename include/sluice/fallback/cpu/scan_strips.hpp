// Scans the rows of a column-major view on the CPU, a strip of them at a time.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/cpu/carry.hpp>
#include <sluice/fallback/cpu/rectangles.hpp>
#include <sluice/fallback/cpu/relay.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// What the two ways to scan a strip share. They group the elements as fallback/cpu/scan.hpp does.
template <scan_kind Kind, class In, class Reducer, class Out> struct strip_scan {
  using state = typename Reducer::state;

  In in;
  Reducer reducer;
  Out out;
  rectangles tiles;

  [[nodiscard]] state lift(cell at) const { return reducer.lift(read(in, at), at.col); }

  /// Writes the result at a block's first column, where a row holds `own`. `before` is null in the first block.
  void write_first(cell at, const state* before, const state& own) const {
    if constexpr (Kind == scan_kind::inclusive) {
      write_next(at, before, own, own);
    } else {
      assign(out.element(at), before == nullptr ? reducer.empty() : reducer.finish(*before, 0));
    }
  }

  /// The same at any other, given the fold of the block without this element and with it.
  void write_next(cell at, const state* before, const state& without, const state& with) const {
    const state& within = Kind == scan_kind::inclusive ? with : without;
    assign(out.element(at), reducer.finish(before == nullptr ? within : reducer(*before, within), 0));
  }
};

/// Scans a whole strip, straight from the input to the destination.
template <class Scan> struct scan_strip_task : Scan {
  using state = typename Scan::state;

  void operator()(index_t task) const {
    const auto [first, last] = this->tiles[task];
    const index_t width = last.row - first.row;
    carry<state, widest_strip<state>> before;
    state_array<state, widest_strip<state>> within;
    const auto scan_block = [&, top = first.row](index_t start, index_t end, auto before_row) {
      for (index_t k = 0; k < width; ++k) {
        within.set(k, this->lift({top + k, start}));
        this->write_first({top + k, start}, before_row(k), within[k]);
      }
      for (index_t col = start + 1; col < end; ++col) {
        for (index_t k = 0; k < width; ++k) {
          const state& with = this->reducer(within[k], this->lift({top + k, col}));
          this->write_next({top + k, col}, before_row(k), within[k], with);
          within.set(k, with);
        }
      }
    };
    scan_block(0, std::min(fold_block, last.col), [](index_t /*k*/) { return nullptr; });
    for (index_t col = fold_block; col < last.col; col += fold_block) {
      before.add(within, width, this->reducer);
      scan_block(col, std::min(col + fold_block, last.col), [&](index_t k) { return &before[k]; });
    }
  }
};

/// Scans each block of a piece of a narrow strip into the thread's own scratch, learns in its turn what comes before,
/// and writes the results.
template <class Scan> struct scan_strip_job : Scan {
  using state = typename Scan::state;
  using baton = carry<state, narrowest_strip<state>>;

  state* scratch;
  index_t per_thread;

  void operator()(index_t tile, index_t thread, relay<baton>& turns) const {
    const rectangle piece = this->tiles[tile];
    const index_t top = piece.first.row;
    const index_t width = piece.last.row - top;
    const auto staged = [&](index_t col) {
      return scratch + (thread * per_thread) + ((col - piece.first.col) * width);
    };

    for (index_t col = piece.first.col; col < piece.last.col; ++col) {
      for (index_t k = 0; k < width; ++k) {
        const state& own = this->lift({top + k, col});
        ::new (static_cast<void*>(staged(col) + k))
            state(col % fold_block == 0 ? own : this->reducer(staged(col - 1)[k], own));
      }
    }
    baton before;
    const auto pass_on = [&](baton& shared) {
      if (piece.first.col == 0) {
        shared.clear();
      }
      before = shared;
      for (index_t end = piece.first.col + fold_block; end <= piece.last.col; end += fold_block) {
        shared.add(staged(end - 1), width, this->reducer);
      }
    };
    if (!turns.in_turn(tile, pass_on)) {
      return;
    }
    for (index_t col = piece.first.col; col < piece.last.col; ++col) {
      for (index_t k = 0; k < width; ++k) {
        const state* earlier = before.empty() ? nullptr : &before[k];
        if (col % fold_block == 0) {
          this->write_first({top + k, col}, earlier, staged(col)[k]);
        } else {
          this->write_next({top + k, col}, earlier, staged(col - 1)[k], staged(col)[k]);
        }
      }
      if ((col + 1) % fold_block == 0) {
        before.add(staged(col), width, this->reducer);
      }
    }
  }
};

/// Staging a narrow strip nearly triples the work, so threads share one only if there are three for each.
template <scan_kind Kind, class In, class Reducer, class Out>
void scan_across(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  using scan = strip_scan<Kind, In, Reducer, Out>;
  using state = typename Reducer::state;
  const shape extent = in.extent();
  const index_t threads = by.running.multiprocessors();
  const index_t width = std::min(extent.rows, narrowest_strip<state>);
  const shape piece{width, round_up(ceil_div(relay_tile<state>(), width), fold_block)};
  if (extent.cols <= piece.cols || 3 * ceil_div(extent.rows, width) > threads) {
    const rectangles tiles(extent, {strip_width<state>(extent.rows, threads), extent.cols});
    parallel_for(by, tiles.count(), scan_strip_task<scan>{{in, reducer, out, tiles}});
  } else {
    const rectangles tiles(extent, piece);
    const auto scratch = buffer<state>::scratch(by.running, std::min(threads, tiles.count()) * count_of(piece));
    const scan_strip_job<scan> each{{in, reducer, out, tiles}, scratch.data(), count_of(piece)};
    by.running.perform([=] { run_relay(threads, tiles.count(), each); });
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
