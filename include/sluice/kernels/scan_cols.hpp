// Scans each column of a matrix in one pass, reading and writing along its rows.
#pragma once

#include <sluice/kernels/block/node.hpp>
#include <sluice/kernels/block/tile_layout.hpp>
#include <sluice/kernels/warp/regroup.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// A block stashes a tile: some rows of a strip of columns. The `down` threads that share a column each take a run of
// its rows. What lies above the tile comes from a look-back like that of look_back.hpp, but for each column.
template <scan_kind Kind, class In, class Reducer, class Out, class Tuning> struct scan_cols_kernel : Tuning {
  using T = typename In::value_type;
  using U = typename Out::value_type;
  using state = typename Reducer::state;
  static constexpr int threads = Tuning::threads / (sizeof(state) > largest_kernel_value ? 2 : 1);
  static constexpr int resident_blocks = staged_blocks<Tuning, T, state>;
  static constexpr int pack_size = std::min(stashed_pack_size<T, In, Out>, stashed_pack_size<U, In, Out>);
  static constexpr bool overwrites = sizeof(U) == sizeof(T); ///< Or else the results follow the elements.
  static constexpr bool stores_runs = !needs_regrouping<Out, 1>;
  using layout_type = tile_layout<pack_size, scan_cols_kernel, cell>;

  struct alignas(64) shared {
    partial<state> folds[threads];
    unsigned ticket;
  };

  In in;
  Reducer reducer;
  Out out;
  node_list<state> nodes; ///< For each column of each tile, its total and the fold up to its end.
  divider by_strips;
  int width;
  bool one_line; ///< Whether a tile is whole rows that adjoin, so that it moves as packs.
  int across;
  int down;
  int run;
  int room;   ///< Of a stash.
  int window; ///< Of the look-back, or 0 if a tile has all the rows.

  SLUICE_DEVICE void operator()(shared& memory) const {
    const cell tile = by_strips.split(nodes.take_ticket(memory.ticket));
    const cell corner{tile.row * down * run, tile.col * width};
    const int rows = share_of(in.extent().rows - corner.row, down * run);
    const int cols = share_of(in.extent().cols - corner.col, width);
    const stash<T> elements(&memory + 1);
    const stash<U> results(reinterpret_cast<slot<T>*>(&memory + 1) + (overwrites ? 0 : room));
    const layout_type line = layout_type::one_line(corner, rows * cols, corner.row * cols);
    if (one_line) {
      line.load(in, elements, [](const T& element, cell /*at*/) { return element; }, [] {});
      simt::barrier();
    }

    const int y = simt::thread_index() / across;
    for (int left = 0; left < cols; left += across) {
      const int x = left + (simt::thread_index() % across);
      const bool is_mine = x < cols && y < down;
      const int count = is_mine ? share_of(rows - (y * run), run) : 0;
      const cell top{corner.row + (y * run), corner.col + x};
      const int first = (one_line ? line.origin() : 0) + (y * run * width) + x;
      if (!one_line) {
        load_run(top, count, elements, first);
      }
      const auto state_at = [&](int k) { return reducer.lift(elements[first + (k * width)], top.row + k); };

      partial<state> before;
      if (down > 1 || window > 0) {
        const folds within = fold_down(memory, fold_run<state>(count, reducer, state_at), y, down);
        if (window > 0) {
          before = fold_above(memory, {tile.row, top.col}, y, is_mine, within.all);
        }
        before.append(within.before, reducer);
      }
      if (stores_runs && !one_line) {
        scan_run<Kind>(before, count, reducer, state_at,
                       [&](int k, const auto& result) { store_one(out, cell{top.row + k, top.col}, result); });
      } else {
        scan_run<Kind>(before, count, reducer, state_at,
                       [&](int k, const auto& result) { results.set(first + (k * width), convert<U>(result)); });
      }
    }
    if (one_line) {
      simt::barrier();
      line.store(out, results);
    } else if constexpr (!stores_runs) {
      simt::barrier();
      stashed_lines<U>{&results[0], cols, rows, width * static_cast<int>(sizeof(U))}.template store<threads>(
          out, corner, simt::thread_index());
    }
  }

  /// Neighbouring lanes have neighbouring columns, so each can load its own run.
  SLUICE_DEVICE void load_run(cell at, int count, stash<T> elements, int index) const {
    const auto move_batches = [&]<int Count>(std::integral_constant<int, Count>) {
      SLUICE_DO_NOT_UNROLL
      for (; count >= Count; count -= Count) {
        fetched_from<In, 1> fetched[Count];
        SLUICE_UNROLL
        for (int p = 0; p < Count; ++p, ++at.row) {
          fetched[p] = in.template fetch<1>(at, 1);
        }
        SLUICE_UNROLL
        for (int p = 0; p < Count; ++p, index += width) {
          elements.set(index, in.evaluate(fetched[p][0]));
        }
      }
    };
    in_batches<std::clamp(Tuning::packs * 12 / std::max(4, In::traits.bytes), 1, 3 * Tuning::packs)>(move_batches);
  }

  struct folds {
    partial<state> before; ///< Of the column's threads above this one.
    partial<state> all;
  };

  /// Only the first `holders` threads of a column may hold anything. Every thread calls it.
  SLUICE_DEVICE folds fold_down(shared& memory, partial<state> mine, int y, int holders) const {
    partial<state>* const column = memory.folds + (simt::thread_index() - (y * across));
    for (int distance = 1;; distance *= 2) {
      simt::barrier();
      memory.folds[simt::thread_index()] = mine;
      simt::barrier();
      if (distance >= holders) {
        folds found{column[(y > 0 ? y - 1 : 0) * across], column[(holders - 1) * across]};
        found.before.any = found.before.any && y > 0;
        return found;
      }
      if (y >= distance && y < holders) {
        partial<state> both = column[(y - distance) * across];
        both.append(mine, reducer);
        mine = both;
      }
    }
  }

  /// Publishes the `total` of column `at.col` in tile `at.row`, and returns the fold of the tiles above.
  SLUICE_DEVICE partial<state> fold_above(shared& memory, cell at, int y, bool is_mine,
                                          const partial<state>& total) const {
    const auto node_of = [&](index_t tile, bool folded) {
      return nodes[(((2 * tile) + (folded ? 1 : 0)) * in.extent().cols) + at.col];
    };
    if (is_mine && y == 0) {
      node_of(at.row, false).publish(*total);
    }
    const int count = share_of(at.row, window);
    const int each = (window + down - 1) / down;
    partial<state> seen;
    // Backwards, because the first is a fold, which is ready last.
    for (int k = is_mine ? share_of(count - (y * each), each) : 0; k-- > 0;) {
      const int number = (y * each) + k;
      partial<state> earlier{node_of(at.row - count + number, number == 0 && at.row > window).wait(), true};
      earlier.append(seen, reducer);
      seen = earlier;
    }
    const partial<state> above = fold_down(memory, seen, y, (window + each - 1) / each).all;
    if (is_mine && y == 0 && above.any) {
      node_of(at.row, true).publish(reducer(*above, *total));
    }
    return above;
  }
};

/// `in` is not empty, and `out` has its shape. They may be the same.
template <scan_kind Kind, class In, class Reducer, class Out>
void scan_cols(const call& running, const In& in, const Reducer& reducer, const Out& out) {
  using kernel = scan_cols_kernel<Kind, In, Reducer, Out, scan_cols_tuning>;
  constexpr index_t element_bytes = sizeof(element_t<In>) + (kernel::overwrites ? 0 : sizeof(element_t<Out>));
  constexpr index_t capacity = std::max<index_t>(kernel::tile_bytes / element_bytes, kernel::threads);
  const auto [rows, cols] = in.extent();

  // A wide matrix can afford wide strips, since each has a look-back of its own. A low one needs none.
  const index_t line = std::clamp<index_t>(kernel::line_bytes / std::max(In::traits.bytes, Out::traits.bytes),
                                           kernel::threads / 16, kernel::threads / 2);
  const index_t usual = cols < 4 * line ? line / 2 : line;
  const index_t width = std::min(cols, std::max(usual, capacity / rows / kernel::threads * kernel::threads));
  const bool one_line = width == cols && in.rows_adjoin() && out.rows_adjoin();
  const index_t across = std::min<index_t>(width, kernel::threads);
  const index_t height = width > usual ? rows : std::clamp<index_t>(capacity / width, 1, rows);
  const index_t down = std::min(kernel::threads / across, height);
  // Where a warp has several runs of a column, an odd length spreads them over the banks.
  const index_t longest = width < warp_size ? ((height / down) - 1) | 1 : height / down;
  const index_t run = height == rows ? ceil_div(rows, down) : longest;
  const index_t room = round_up((std::min(down * run, rows) * width) + kernel::pack_size, 64);
  const index_t strips = ceil_div(cols, width);
  const index_t tiles = ceil_div(rows, down * run);
  const index_t window = tiles == 1 ? 0 : std::clamp<index_t>(kernel::hop / strips, 1, kernel::hop / 2);

  buffer<std::uint64_t> storage;
  using nodes = node_list<typename Reducer::state>;
  const auto narrow = [](index_t number) { return static_cast<int>(number); };
  launch(running, rows * cols, tiles * strips,
         kernel{{},
                in,
                reducer,
                out,
                tiles == 1 ? nodes() : nodes(running, storage, 2 * tiles * cols),
                divider(strips),
                narrow(width),
                one_line,
                narrow(across),
                narrow(down),
                narrow(run),
                narrow(room),
                narrow(window)},
         static_cast<std::size_t>(room * element_bytes));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
