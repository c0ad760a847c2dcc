// Moves a tile of a view to and from shared memory, with the block's threads side by side.
#pragma once

#include <sluice/kernels/block/stash.hpp>
#include <sluice/kernels/block/store_lines.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A tile is `lines` rows of `length` elements from `corner` on. Each line moves as whole packs of `N`, but for
/// a few loose elements at its ends.
template <int N, class Tuning, class At> struct tile_layout {
  At corner;
  int length;
  int head = 0; ///< The loose elements before the first pack. No more than `length`.

  // For a tile of several lines:
  int lines = 1;
  int gap = 0;              ///< In the stash, from the last pack of a line to the first of the next. A multiple of `N`.
  bool lines_adjoin = true; ///< In the view, with no loose elements.
  small_divider by_packs{0};
  small_divider by_loose{0};

  /// One line, with its packs cut where those of a whole view would be, in which it starts at element `first`.
  SLUICE_DEVICE static tile_layout one_line(At corner, int length, index_t first) {
    return {corner, length, share_of(length, static_cast<int>(-first & (N - 1)))};
  }

  /// Where the first element is stashed, so that the packs are aligned.
  [[nodiscard]] SLUICE_DEVICE int origin() const { return -head & (N - 1); }

  /// Stashes `make(element, position)` for each element. Calls `meanwhile()` while the first loads are on their way.
  template <class In, class T, class Make, class Meanwhile>
  SLUICE_DEVICE void load(const In& in, stash<T> values, Make make, Meanwhile meanwhile) const {
    constexpr int packs = std::clamp<int>(Tuning::packs * 16 / sizeof(fetched_from<In, N>), 1, Tuning::packs);
    int first = simt::thread_index();
    do {
      fetched_from<In, N> fetched[packs];
      const auto fetch_with = [&](auto fetch) {
        SLUICE_UNROLL
        for (int p = 0; p < packs; ++p) {
          if (first + (p * threads) < packs_in_tile()) {
            fetched[p] = fetch(p * threads);
          }
        }
      };
      if (!fetches_aligned(in, corner + (head + (first * N)), fetch_with)) {
        with_pack_positions([&](auto position_of) {
          fetch_with([&](int later) { return in.template fetch<N>(position_of(first, later), N); });
        });
      }
      if (first < threads) {
        meanwhile();
        load_loose(in, values, make);
      }
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p, first += threads) {
        const int index = index_of_pack(first);
        if (first < packs_in_tile()) {
          pack<T, N> made;
          SLUICE_UNROLL
          for (int k = 0; k < N; ++k) {
            made.set(k, make(in.evaluate(fetched[p][k]), position_of_pack(first) + k));
          }
          values.set_pack(index, made);
        }
      }
    } while (first < packs_in_tile());
  }

  template <class Out, class T> SLUICE_DEVICE void store(const Out& out, stash<T> values) const {
    if constexpr (rows_of<Out, T>) {
      if (!stores_whole_packs<T>(out)) {
        const int stride = ((packs_in_line() * N) + gap) * static_cast<int>(sizeof(T));
        stashed_lines<T>{&values[origin()], length, lines, stride}.template store<threads>(out, corner,
                                                                                           simt::thread_index());
        return;
      }
    }
    with_pack_positions([&](auto position_of) {
      for (int p = simt::thread_index(); p < packs_in_tile(); p += threads) {
        out.store(position_of(p, 0), values.template pack_at<N>(index_of_pack(p)), N);
      }
    });
    SLUICE_DO_NOT_UNROLL
    for (int i = simt::thread_index(); i < loose_in_tile(); i += threads) {
      store_one(out, loose(i).at, values[loose(i).index]);
    }
  }

private:
  static constexpr int threads = Tuning::threads;

  [[nodiscard]] SLUICE_DEVICE At position(int line, int col) const {
    At at = corner + col;
    if constexpr (std::same_as<At, cell>) {
      at.row += line;
    }
    return at;
  }

  [[nodiscard]] SLUICE_DEVICE int packs_in_line() const { return static_cast<unsigned>(length - head) / N; }

  [[nodiscard]] SLUICE_DEVICE int packs_in_tile() const { return lines * packs_in_line(); }

  [[nodiscard]] SLUICE_DEVICE int index_of_pack(int p) const {
    return origin() + head + (p * N) + (by_packs.quotient(p) * gap);
  }

  [[nodiscard]] SLUICE_DEVICE At position_of_pack(int p) const {
    const auto [line, number] = by_packs.split(p);
    return position(line, head + (number * N));
  }

  /// Calls `use(position_of)`, where `position_of(p, later)` is that of pack `p + later`. If the lines adjoin
  /// that is a constant offset, which saves most of the work of a load.
  template <class Use> SLUICE_DEVICE void with_pack_positions(Use use) const {
    if (lines_adjoin) {
      use([&](int p, int later) { return corner + (head + (p * N)) + (later * N); });
    } else {
      use([&](int p, int later) { return position_of_pack(p + later); });
    }
  }

  /// In a tile of one line, one test of alignment does for all. Returns false if it fetched nothing.
  template <class In, class FetchWith>
  SLUICE_DEVICE bool fetches_aligned([[maybe_unused]] const In& in, [[maybe_unused]] At at,
                                     [[maybe_unused]] FetchWith fetch_with) const {
    if constexpr (loads_wide<In, N>) {
      if (lines == 1 && in.template is_aligned<N>(at)) {
        fetch_with([&](int later) { return in.template fetch_aligned<N>(at + (later * N)); });
        return true;
      }
    }
    return false;
  }

  /// Other stores would each write a little of many sectors.
  template <class T, class Out> [[nodiscard]] SLUICE_DEVICE bool stores_whole_packs(const Out& out) const {
    if constexpr (N * sizeof(T) > widest_access(N * sizeof(T))) {
      return false;
    } else if constexpr (Out::template is_wide<N>) {
      return out.template is_aligned<N>(position(0, head)) &&
             (lines == 1 || out.template is_aligned<N>(position(1, head)));
    } else {
      return true;
    }
  }

  struct loose_element {
    At at;
    int index; ///< In the stash.
  };

  [[nodiscard]] SLUICE_DEVICE int loose_in_tile() const { return lines * (length - (packs_in_line() * N)); }

  [[nodiscard]] SLUICE_DEVICE loose_element loose(int i) const {
    const int packed = packs_in_line() * N;
    const auto [line, number] = by_loose.split(i);
    const int col = number < head ? number : number + packed;
    return {position(line, col), origin() + (line * (packed + gap)) + col};
  }

  template <class In, class T, class Make>
  SLUICE_DEVICE void load_loose(const In& in, stash<T> values, Make make) const {
    // Short lines of small elements have many.
    constexpr int together = std::same_as<At, cell> && In::traits.bytes < 4 ? 4 : 1;
    SLUICE_DO_NOT_UNROLL
    for (int first = simt::thread_index(); N > 1 && first < loose_in_tile(); first += together * threads) {
      fetched_from<In, 1> fetched[together];
      SLUICE_UNROLL
      for (int k = 0; k < together; ++k) {
        if (first + (k * threads) < loose_in_tile()) {
          fetched[k] = in.template fetch<1>(loose(first + (k * threads)).at, 1);
        }
      }
      SLUICE_UNROLL
      for (int k = 0; k < together; ++k) {
        if (first + (k * threads) < loose_in_tile()) {
          const auto [at, index] = loose(first + (k * threads));
          values.set(index, make(in.evaluate(fetched[k][0]), at));
        }
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
