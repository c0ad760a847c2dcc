// What a tile of windows covers of their input, in shared memory with its border filled in.
#pragma once

#include <sluice/detail/views/windows_within.hpp>
#include <sluice/kernels/block/stash.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Where in shared memory that lies. It is the same for every tile.
struct window_room {
  int offset = 0; ///< In bytes.
  int pitch = 0;  ///< In elements.
  int rows = 0;   ///< In a plane.
  int packs = 0;
  small_divider by_packs_in_row;
  small_divider by_rows;
};

/// A thread takes `N` adjacent windows at a time.
template <class Windows, int N, class Tuning> struct window_stash {
  using T = element_t<typename Windows::source_type>;
  using form = typename Windows::form;
  using input = std::conditional_t<loads_source<Windows>, typename Windows::source_type, memory_view<span<const T>>>;

  /// Packs are cut where the tile's first centre is, which is usually aligned in memory too.
  static constexpr int pack_size = std::max(N, stashed_pack_size<T, input>);
  static constexpr int lead = static_cast<int>(round_up(form::radius(2), pack_size));

  /// The elements along each axis, for a tile of `counts` windows.
  SLUICE_FN static constexpr triple<int> reach(const triple<int>& counts, const triple<int>& steps) {
    return {((counts[0] - 1) * steps[0]) + form::width(0), ((counts[1] - 1) * steps[1]) + form::width(1),
            ((counts[2] - 1) * steps[2]) + lead + form::radius(2) + 1};
  }
  static constexpr index_t bytes(const triple<int>& counts, const triple<int>& steps) {
    const triple<int> all = reach(counts, steps);
    return round_up(round_up(all[2], pack_size) * all[1] * all[0] * static_cast<index_t>(sizeof(T)), 64);
  }
  static window_room room_at(int offset, const triple<int>& counts, const triple<int>& steps) {
    const triple<int> all = reach(counts, steps);
    const auto in_row = static_cast<int>(ceil_div(all[2], pack_size));
    return {offset, in_row * pack_size, all[1], all[0] * all[1] * in_row, small_divider(in_row), small_divider(all[1])};
  }

  SLUICE_FN static triple<int> steps_of(const Windows& windows) {
    return {static_cast<int>(windows.step(0)), static_cast<int>(windows.step(1)), static_cast<int>(windows.step(2))};
  }

  const Windows& windows;
  const window_room& room;
  stash<T> values;

  SLUICE_DEVICE window_stash(const Windows& view, const window_room& place, char* memory)
      : windows(view), room(place), values(memory + place.offset) {}

  /// For `counts` windows from number `corner` on. Every thread calls it.
  SLUICE_DEVICE void load(const triple<index_t>& corner, const triple<int>& counts) const {
    const triple<index_t>& lengths = windows.layout().lengths;
    part tile{windows.start_of(corner), {0, 0, lead - form::radius(2)}, reach(counts, steps_of(windows)), {}, {}};
    tile.origin[2] -= tile.begin[2];
    SLUICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int unit = axis == 2 ? pack_size : 1;
      const int most = (tile.end[axis] + unit - 1) & -unit;
      tile.low[axis] = (share_of(-tile.origin[axis], most) + unit - 1) & -unit;
      const int high = share_of(lengths[axis] - tile.origin[axis], most) & -unit;
      tile.high[axis] = high > tile.low[axis] ? high : tile.low[axis];
    }
    load_inside(tile);
    if (tile.has_rim(0) || tile.has_rim(1) || tile.has_rim(2)) {
      load_rim(tile);
    }
  }

  /// The index of a window's centre column, in its first row. `number` counts within the tile.
  [[nodiscard]] SLUICE_DEVICE int index_of_window(const triple<int>& number) const {
    const triple<int> steps = steps_of(windows);
    return index_of({number[0] * steps[0], number[1] * steps[1], (number[2] * steps[2]) + lead});
  }

  [[nodiscard]] SLUICE_DEVICE int index_of(const triple<int>& at) const {
    return (((at[0] * room.rows) + at[1]) * room.pitch) + at[2];
  }

private:
  /// Along each axis, the windows cover `begin` to `end`, and whole packs lie in the input from `low` to `high`.
  struct part {
    triple<index_t> origin; ///< Where in the input those count from.
    triple<int> begin;
    triple<int> end;
    triple<int> low;
    triple<int> high;

    [[nodiscard]] SLUICE_DEVICE bool has_rim(int axis) const {
      return Windows::has_axis(axis) && (low[axis] > begin[axis] || high[axis] < end[axis]);
    }
    [[nodiscard]] SLUICE_DEVICE bool holds(const triple<int>& at) const {
      const auto along = [&](int axis) {
        return !Windows::has_axis(axis) || (at[axis] >= low[axis] && at[axis] < high[axis]);
      };
      return along(0) && along(1) && along(2);
    }
    [[nodiscard]] SLUICE_DEVICE triple<index_t> in_input(const triple<int>& at) const {
      return {origin[0] + at[0], origin[1] + at[1], origin[2] + at[2]};
    }
  };

  [[nodiscard]] SLUICE_DEVICE const input& from() const {
    if constexpr (loads_source<Windows>) {
      return windows.source();
    } else {
      return windows.stored();
    }
  }

  [[nodiscard]] SLUICE_DEVICE triple<int> place_of_pack(int p) const {
    if constexpr (Windows::has_axis(1)) {
      const auto [line, number] = room.by_packs_in_row.split(p);
      const int plane = Windows::has_axis(0) ? room.by_rows.quotient(line) : 0;
      return {plane, line - (plane * room.rows), number * pack_size};
    } else {
      return {0, 0, p * pack_size};
    }
  }

  [[nodiscard]] SLUICE_DEVICE auto position_of(const part& tile, const triple<int>& at) const {
    return position_at<input>(tile.in_input(at), windows.layout().lengths);
  }

  SLUICE_DEVICE void load_inside(const part& tile) const {
    constexpr bool lies_in_rows = rows_of<input, T> || rows_of<input, const T>;
    if constexpr (constexpr int widest = widest_access(pack_size * sizeof(T)); lies_in_rows && widest >= 4) {
      const auto is_aligned = [&](int row) {
        return from().template is_aligned<pack_size>(position_of(tile, {tile.low[0], tile.low[1] + row, tile.low[2]}));
      };
      if (is_aligned(0) && (!Windows::has_axis(1) || is_aligned(1))) {
        copy_inside<widest>(tile);
        return;
      }
    }
    if constexpr (lies_in_rows && alignof(T) >= 4) {
      copy_inside<std::min<int>(alignof(T), 16)>(tile);
    } else {
      fetch_inside(tile);
    }
  }

  /// Through no register, so that all of it is in flight at once.
  template <int Piece> SLUICE_DEVICE void copy_inside(const part& tile) const {
    for (int p = simt::thread_index(); p < room.packs; p += Tuning::threads) {
      if (const triple<int> at = place_of_pack(p); tile.holds(at)) {
        const auto* const source = reinterpret_cast<const char*>(&from().element(position_of(tile, at)));
        SLUICE_UNROLL
        for (int done = 0; done < pack_size * static_cast<int>(sizeof(T)); done += Piece) {
          simt::start_copy_to_shared<Piece>(static_cast<char*>(values.room_at(p * pack_size)) + done, source + done);
        }
      }
    }
  }

  SLUICE_DEVICE void fetch_inside(const part& tile) const {
    constexpr int packs = std::clamp(Tuning::packs * 16 / pack_bytes<input, pack_size>, 1, Tuning::packs);
    SLUICE_DO_NOT_UNROLL
    for (int first = simt::thread_index(); first < room.packs; first += packs * Tuning::threads) {
      fetched_from<input, pack_size> fetched[packs];
      bool wanted[packs];
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        const triple<int> at = place_of_pack(first + (p * Tuning::threads));
        wanted[p] = tile.holds(at);
        if (wanted[p]) {
          fetched[p] = from().template fetch<pack_size>(position_of(tile, at), pack_size);
        }
      }
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        if (wanted[p]) {
          values.set_pack((first + (p * Tuning::threads)) * pack_size, evaluated(fetched[p]));
        }
      }
    }
  }

  template <class Fetched> [[nodiscard]] SLUICE_DEVICE pack<T, pack_size> evaluated(const Fetched& fetched) const {
    if constexpr (is_memory_view<input>) {
      return fetched;
    } else {
      return evaluate_pack<T, pack_size>(from(), fetched, pack_size);
    }
  }

  /// An element at a time: the planes before and after the inside, then the rows in the planes between, then the ends
  /// of the rows between.
  SLUICE_DEVICE void load_rim(const part& tile) const {
    SLUICE_DO_NOT_UNROLL
    for (int cut = 0; cut < 3; ++cut) {
      triple<int> first{};
      triple<int> counts{};
      triple<int> before{}; // How many of those lie before the gap,
      triple<int> gap{};    // which is the inside along the axis that is cut.
      SLUICE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int all = tile.end[axis] - tile.begin[axis];
        before[axis] = share_of(tile.low[axis] - tile.begin[axis], all);
        const int inside = share_of(tile.high[axis] - tile.begin[axis], all) - before[axis];
        gap[axis] = axis == cut ? inside : 0;
        first[axis] = tile.begin[axis] + (axis < cut ? before[axis] : 0);
        counts[axis] = axis < cut ? inside : all - gap[axis];
      }
      SLUICE_DO_NOT_UNROLL
      for (int i = simt::thread_index(); i < counts.volume(); i += Tuning::threads) {
        const int line = i / counts[2];
        const int plane = Windows::has_axis(0) ? line / counts[1] : 0;
        triple<int> at{plane, line - (plane * counts[1]), i - (line * counts[2])};
        SLUICE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          at[axis] += first[axis] + (at[axis] < before[axis] ? 0 : gap[axis]);
        }
        values.set(index_of(at), windows.anywhere(from(), tile.in_input(at)));
      }
    }
  }
};

/// The elements of `Lines` lines of `N` windows, in registers. With `Shares`, each line is a row below the last, and
/// takes most of its elements from that. The compiler drops the loads of those that nobody reads.
template <class Windows, int Lines, int N, bool Shares> class window_patch {
  using T = element_t<typename Windows::source_type>;
  using form = typename Windows::form;
  static constexpr int rows_apart = Shares ? 1 : form::width(1);
  static constexpr int rows = ((Lines - 1) * rows_apart) + form::width(1);
  static constexpr int side = static_cast<int>(ceil_div(form::radius(2), N)); ///< In packs.

public:
  static constexpr int register_bytes = form::width(0) * rows * ((2 * side) + 1) * sizeof(words_of<pack<T, N>>);

  /// The raw data of one line.
  struct line {
    const window_patch* patch;
    int number;

    SLUICE_DEVICE element_t<Windows> operator[](int k) const {
      return form::make([&](int tap) {
        const triple<int> at = form::place_of(tap);
        const int col = (side * N) - form::radius(2) + k + at[2];
        return patch->held_[at[0]][(number * rows_apart) + at[1]][col / N][col % N];
      });
    }
  };

  /// The first window is number `first` of the tile, and the first of each next line `apart` further.
  template <class Stash>
  SLUICE_DEVICE window_patch(const Stash& from, const triple<int>& first, const triple<int>& apart) {
    const int start = from.index_of_window(first);
    const int line_step = from.index_of_window(apart) - Stash::lead;
    SLUICE_UNROLL
    for (int row = 0; row < rows; ++row) {
      SLUICE_UNROLL
      for (int plane = 0; plane < form::width(0); ++plane) {
        const int centre = start + (row / rows_apart * line_step) + from.index_of({plane, row % rows_apart, 0});
        SLUICE_UNROLL
        for (int p = -side; p <= side; ++p) {
          held_[plane][row][side + p] = from.values.template pack_at<N>(centre + (p * N));
        }
      }
    }
  }

private:
  pack<T, N> held_[form::width(0)][rows][(2 * side) + 1];
};

} // namespace SLUICE_NAMESPACE::detail
