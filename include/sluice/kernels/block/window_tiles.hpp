// Cuts a view that is made of windows into tiles, and gives a tile's elements to the threads of a block.
#pragma once

#include <sluice/detail/side_by_side.hpp>
#include <sluice/kernels/block/window_stash.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class V> using each_windows = std::make_integer_sequence<int, windows_in<V>.count>;

/// A thread takes a patch at a time: a few lines of `pack_size` elements, with its neighbours beside it. So what the
/// view loads or stores besides its windows is a word or more to a lane, at any address. Each element of a tile has
/// `ResultBytes` of shared memory to itself.
template <class V, int ResultBytes, class Tuning, class Each = each_windows<V>> class window_tiles;

template <class V, int ResultBytes, class Tuning, int... Each>
class window_tiles<V, ResultBytes, Tuning, std::integer_sequence<int, Each...>> {
  template <int Number> using windows = nth_windows_t<V, Number>;
  template <int Number> using form = typename windows<Number>::form;
  template <int Number> using tap = element_t<typename windows<Number>::source_type>;

  static constexpr bool stepped = (windows<Each>::stepped || ...);
  static constexpr bool is_sequence = (windows<Each>::is_sequence && ...);
  static constexpr bool has_planes = (windows<Each>::has_axis(0) || ...);
  static constexpr bool shares_rows = !stepped && !is_sequence;
  static constexpr int narrowest = std::min({widest_access(sizeof(tap<Each>))...});

public:
  static constexpr int pack_size = stepped || narrowest >= 4 ? 1 : 4 / narrowest;

private:
  template <int Number> using stash_of = window_stash<windows<Number>, pack_size, Tuning>;
  template <int Number, int Lines, int N> using patch_of = window_patch<windows<Number>, Lines, N, shares_rows>;

  template <int Lines>
  static constexpr int patch_bytes = (patch_of<Each, Lines, pack_size>::register_bytes + ...) +
                                     (Lines * pack_size * std::max(windows_in<V>.other_bytes, ResultBytes));

  /// As many lines as fit in the registers. A large window gets more room, since it has more to gain.
  template <int Lines = Tuning::lines> static consteval int lines_that_fit() {
    if constexpr (Lines > 1 && patch_bytes<Lines> > std::clamp(patch_bytes<1> * 2, Tuning::patch_bytes, 512)) {
      return lines_that_fit<Lines / 2>();
    } else {
      return Lines;
    }
  }
  static constexpr int lines = lines_that_fit();

  /// One patch for each lane of a warp.
  static constexpr triple<int> least_tile =
      is_sequence ? triple<int>{1, 1, warp_size * pack_size * lines} : triple<int>{1, lines, warp_size * pack_size};
  static constexpr index_t most_bytes = 47 * 1024; ///< Every GPU has that, and a little more.

  static constexpr index_t result_bytes(const triple<int>& tile) {
    return round_up(index_t{tile[2]} * ResultBytes, 16) * tile[1] * tile[0];
  }

public:
  /// Whether some layout could be tiled, and whether every one can.
  static constexpr bool may_fit =
      ((form<Each>::taps <= 256 && sizeof(element_t<windows<Each>>) <= 1024) && ...) &&
      (stash_of<Each>::bytes(least_tile, {1, 1, 1}) + ... + result_bytes(least_tile)) <= most_bytes;
  static constexpr bool always_fit = may_fit && !stepped && sizeof...(Each) == 1;

  static constexpr int resident_blocks = blocks_that_fit(
      Tuning::resident_blocks, Tuning::threads, patch_bytes<lines> * 3 / 4); // Not all of it is needed at once.

  /// Windows that lie further apart than they are wide have nothing to share.
  static bool fit(const V& view) {
    const auto adjoin = [&]<class Windows>(const Windows& each) {
      return each.layout().counts == counts_of(view) && each.step(0) <= Windows::form::width(0) &&
             each.step(1) <= Windows::form::width(1) && each.step(2) <= Windows::form::width(2);
    };
    return (adjoin(nth_windows<Each>(view)) && ...) && bytes_of(view, least_tile) <= most_bytes;
  }

  /// Of a view that is not empty.
  explicit window_tiles(const V& view) : counts_(counts_of(view)), tile_(choose_tile(view)) {
    bytes_ = static_cast<int>(round_up(result_bytes(tile_), 64));
    ((rooms_[Each] = stash_of<Each>::room_at(bytes_, tile_, steps_of<Each>(view)),
      bytes_ += static_cast<int>(stash_of<Each>::bytes(tile_, steps_of<Each>(view)))),
     ...);
    by_tiles_across_ = divider(ceil_div(counts_[2], tile_[2]));
    by_tiles_down_ = divider(ceil_div(counts_[1], tile_[1]));
    tiles_ = ceil_div(counts_[0], tile_[0]) * by_tiles_down_.divisor() * by_tiles_across_.divisor();
    patches_ = tile_.volume() / (lines * pack_size);
    by_patches_across_ = small_divider(is_sequence ? 0 : tile_[2] / pack_size);
    by_patches_down_ = small_divider(has_planes ? tile_[1] / lines : 0);
    by_result_pitch_ = small_divider(is_sequence ? 0 : result_pitch());
  }

  [[nodiscard]] SLUICE_FN index_t tiles() const { return tiles_; }
  [[nodiscard]] std::size_t shared_bytes() const { return static_cast<std::size_t>(bytes_); }

  struct tile {
    triple<index_t> corner;
    triple<int> counts;
  };

  /// Every thread calls it, and waits for the others.
  SLUICE_DEVICE tile load(const V& view, index_t number, char* memory) const {
    const cell across = by_tiles_across_.split(number);
    const cell down = has_planes ? by_tiles_down_.split(across.row) : cell{0, across.row};
    tile own{{down.row * tile_[0], is_sequence ? 0 : down.col * tile_[1], across.col * tile_[2]}, {}};
    own.counts = {has_planes ? share_of(counts_[0] - own.corner[0], tile_[0]) : 1,
                  is_sequence ? 1 : share_of(counts_[1] - own.corner[1], tile_[1]),
                  share_of(counts_[2] - own.corner[2], tile_[2])};
    (stash_in<Each>(view, memory).load(own.corner, own.counts), ...);
    simt::finish_copies_to_shared();
    simt::barrier();
    return own;
  }

  /// Calls `use(size, fetched, at)` for each of this thread's packs: a constant size, the view's raw data, and the
  /// place in the tile.
  template <class Use> SLUICE_DEVICE void for_each_pack(const V& view, const tile& own, char* memory, Use use) const {
    // Whole patches cover so many. The lines of a sequence's patch lie side by side.
    const int rows = is_sequence ? 1 : own.counts[1] & -lines;
    const int cols = own.counts[2] & -(is_sequence ? lines * pack_size : pack_size);
    const triple<int> apart{0, is_sequence ? 0 : 1, is_sequence ? cols / lines : 0};
    SLUICE_DO_NOT_UNROLL
    for (int p = simt::thread_index(); p < patches_; p += Tuning::threads) {
      const auto [line, number] = by_patches_across_.split(p);
      const int plane = has_planes ? by_patches_down_.quotient(line) : 0;
      const triple<int> first{plane, is_sequence ? 0 : (line * lines) - (plane * tile_[1]), number * pack_size};
      if (first[0] < own.counts[0] && first[1] < rows && first[2] < (is_sequence ? apart[2] : cols)) {
        take_patch<lines, pack_size>(view, own, memory, first, apart, use);
      }
    }
    if constexpr (lines * pack_size > 1) { // The rest goes singly: the rows below them, and the columns beside.
      const int below = (own.counts[1] - rows) * own.counts[2];
      const int in_plane = below + (rows * (own.counts[2] - cols));
      SLUICE_DO_NOT_UNROLL
      for (int i = simt::thread_index(); i < own.counts[0] * in_plane; i += Tuning::threads) {
        const int plane = has_planes ? i / in_plane : 0;
        const bool is_below = i - (plane * in_plane) < below;
        const int number = i - (plane * in_plane) - (is_below ? 0 : below);
        const int length = own.counts[2] - (is_below ? 0 : cols);
        const triple<int> at{plane, (is_below ? rows : 0) + (number / length),
                             (is_below ? 0 : cols) + (number % length)};
        take_patch<1, 1>(view, own, memory, at, apart, use);
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE spot spot_of(const tile& own, const triple<int>& at) const {
    const cell place{(own.corner[0] * counts_[1]) + own.corner[1] + rows_to(at[0], at[1]), own.corner[2] + at[2]};
    return {place, (place.row * counts_[2]) + place.col};
  }

  /// How many rows of the whole view lie between a tile's first and another.
  [[nodiscard]] SLUICE_DEVICE index_t rows_to(int plane, int row) const { return (plane * counts_[1]) + row; }

  /// The results lie at the start of the shared memory, in rows of so many bytes.
  [[nodiscard]] SLUICE_FN int result_pitch() const { return ((tile_[2] * ResultBytes) + 15) & -16; }
  [[nodiscard]] SLUICE_DEVICE char* results_in_row(char* memory, int plane, int row) const {
    return memory + (((plane * tile_[1]) + row) * result_pitch());
  }
  [[nodiscard]] SLUICE_DEVICE index_t cols() const { return counts_[2]; }

  /// Calls `use(offset, rows_to, offset in the row)` for this thread's share of the results.
  template <class Use> SLUICE_DEVICE void for_each_16_bytes(const tile& own, Use use) const {
    const int end = (((own.counts[0] - 1) * tile_[1]) + own.counts[1]) * result_pitch();
    for (int offset = simt::thread_index() * 16; offset < end; offset += Tuning::threads * 16) {
      const auto [line, in_row] = by_result_pitch_.split(offset);
      const int plane = has_planes ? by_patches_down_.quotient(line / lines) : 0;
      if (const int row = line - (plane * tile_[1]); row < own.counts[1] && in_row < own.counts[2] * ResultBytes) {
        use(offset, rows_to(plane, row), in_row);
      }
    }
  }

private:
  static const triple<index_t>& counts_of(const V& view) { return nth_windows<0>(view).layout().counts; }
  template <int Number> static triple<int> steps_of(const V& view) {
    return stash_of<Number>::steps_of(nth_windows<Number>(view));
  }
  static index_t bytes_of(const V& view, const triple<int>& tile) {
    return (stash_of<Each>::bytes(tile, steps_of<Each>(view)) + ... + result_bytes(tile));
  }

  /// Doubles the side whose margins cost the most, while there is room. A short row costs as if it had wider ones.
  static triple<int> choose_tile(const V& view) {
    const triple<index_t>& counts = counts_of(view);
    const triple<double> margins{
        0.1 + std::max({2 * form<Each>::radius(0)...}), 0.2 + std::max({2 * form<Each>::radius(1)...}),
        std::max({(2 * form<Each>::radius(2)) + (1.0 * Tuning::row_cost / sizeof(tap<Each>))...})};
    triple<int> tile = least_tile;
    if (!is_sequence && counts[2] < tile[2]) {
      tile[2] = static_cast<int>(round_up(counts[2], pack_size));
    }
    for (;;) {
      const bool leaves_threads_idle = tile.volume() < Tuning::threads * lines * pack_size;
      const index_t room = leaves_threads_idle ? most_bytes : Tuning::tile_bytes;
      triple<int> best = tile;
      double most = 0;
      for (int axis = 0; axis < 3; ++axis) {
        triple<int> larger = tile;
        larger[axis] = static_cast<int>(std::min(index_t{2} * tile[axis], round_up(counts[axis], least_tile[axis])));
        if (tile[axis] < counts[axis] && margins[axis] / tile[axis] > most && bytes_of(view, larger) <= room) {
          most = margins[axis] / tile[axis];
          best = larger;
        }
      }
      if (best == tile) {
        return tile;
      }
      tile = best;
    }
  }

  template <int Number> SLUICE_DEVICE stash_of<Number> stash_in(const V& view, char* memory) const {
    return {nth_windows<Number>(view), rooms_[Number], memory};
  }

  SLUICE_DEVICE static triple<int> moved(const triple<int>& from, const triple<int>& apart, int line) {
    return {from[0], from[1] + (line * apart[1]), from[2] + (line * apart[2])};
  }

  /// What `fetch_beside_windows` is given.
  template <class Patches> struct line_of {
    const Patches& patches;
    int line;

    template <int Number> [[nodiscard]] SLUICE_DEVICE auto windows() const {
      const auto& patch = nth<Number>(patches);
      return typename std::remove_cvref_t<decltype(patch)>::line{&patch, line};
    }
  };

  template <int Lines, int N, class Use>
  SLUICE_DEVICE void take_patch(const V& view, const tile& own, char* memory, const triple<int>& first,
                                const triple<int>& apart, Use& use) const {
    using all_patches = bundle<std::index_sequence<Each...>, patch_of<Each, Lines, N>...>;
    const all_patches patches{{{stash_in<Each>(view, memory), first, apart}}...};
    const auto fetch = [&](int line) {
      return fetch_beside_windows<N>(view, spot_of(own, moved(first, apart, line)),
                                     line_of<all_patches>{patches, line});
    };
    decltype(fetch(0)) fetched[Lines];
    SLUICE_UNROLL
    for (int line = 0; line < Lines; ++line) {
      fetched[line] = fetch(line);
    }
    SLUICE_UNROLL
    for (int line = 0; line < Lines; ++line) {
      use(std::integral_constant<int, N>{}, fetched[line], moved(first, apart, line));
    }
  }

  triple<index_t> counts_; ///< Of the whole view,
  triple<int> tile_;       ///< and of a whole tile.
  window_room rooms_[sizeof...(Each)];
  int bytes_ = 0;
  index_t tiles_ = 0;
  divider by_tiles_across_;
  divider by_tiles_down_;
  int patches_ = 0;
  small_divider by_patches_across_;
  small_divider by_patches_down_;
  small_divider by_result_pitch_;
};

} // namespace SLUICE_NAMESPACE::detail
