// One tile of the merged sequence of elements and segment ends, held by a block in shared memory.
#pragma once

#include <sluice/detail/segments.hpp>
#include <sluice/kernels/block/tile_layout.hpp>
#include <sluice/kernels/warp/runs.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

// Each thread has a run of the elements, and folds its *tail*: those from the last start of a segment on. A scan of the
// tails tells what the segment that reaches into a run holds before it. So a segment's fold needs only its *last
// piece*, in the run where it ends, and the work is much the same however the elements are spread over the segments.
//
// With `Scans`, states are stashed in place of the elements, and each run is scanned, which folds the last pieces too.
template <class In, class Reducer, class Tuning, int N, bool Scans, std::size_t MoreBytes = 0> class segment_stash {
  using state = typename nearby<Reducer>::state;
  using S = std::conditional_t<Scans, state, typename In::value_type>;

public:
  static constexpr int threads = Tuning::threads / (std::max(sizeof(S) + MoreBytes, sizeof(state)) > 32 ? 2 : 1);
  static constexpr int packs = Tuning::packs;
  /// An odd number of elements, or of words, to spread the threads over the banks. A word has a bit for each element.
  static constexpr int in_words = sizeof(S) < 4 ? 4 / widest_access(sizeof(S)) : 1;
  static constexpr int run = std::max<int>(
      ((std::max<int>(std::min<int>(packs * 16 / (sizeof(S) + MoreBytes), 32) / in_words, 1) - 1) | 1) * in_words,
      sizeof(S) + MoreBytes <= 96 && in_words == 1 ? 3 : 1);
  static constexpr int tile_size = threads * run;
  static constexpr int room = tile_size + (2 * N);

  struct shared {
    /// The elements from the front, and from the back, where each segment ends in the tile.
    alignas(64) std::uint16_t both[round_up(ceil_div(room * std::max<index_t>(sizeof(S), 2), 2), 2)];
    unsigned starts[threads];       ///< For each thread's run, a bit for each element that starts a segment.
    slot<state> up_to_run[threads]; ///< The fold of the segment of each tail, up to its end.
    slot<state> up_to_warp[threads / warp_size]; ///< The same, of no more than one warp's runs.
    bool warp_restarts[threads / warp_size];
  };

  /// Elements of the tile. Those from `last_piece` on are in one run.
  struct extent {
    int start;
    int last_piece;
    int end;
  };

  const segment_tile tile;
  const tile_layout<N, segment_stash, index_t> layout;

  /// Every thread calls it.
  template <class Tiles>
  SLUICE_DEVICE segment_stash(shared& memory, const In& in, const Reducer& reducer, const Tiles& tiles)
      : tile(tiles[simt::block_index()]),
        layout(decltype(layout)::one_line(tile.from.element, static_cast<int>(tile.to.element - tile.from.element),
                                          tile.from.element)),
        memory_(memory), near_(reducer, tile.from.element) {
    memory.starts[simt::thread_index()] = 0;
    simt::barrier();
    const auto make = [&](const auto& element, [[maybe_unused]] index_t at) -> S {
      if constexpr (Scans) {
        return near_.lift(element, static_cast<int>(at - tile.from.element));
      } else {
        return element;
      }
    };
    layout.load(in, stash<S>(memory.both), make, [&] { mark_ends(tiles.offsets); });
    simt::barrier();
    join_tails();
    simt::barrier();
  }

  [[nodiscard]] SLUICE_DEVICE stash<S> elements() const {
    return stash<S>(reinterpret_cast<slot<S>*>(memory_.both) + layout.origin());
  }

  /// The tile holds parts of one more segment than end in it.
  [[nodiscard]] SLUICE_DEVICE int ended() const { return static_cast<int>(tile.to.segment - tile.from.segment); }

  [[nodiscard]] SLUICE_DEVICE extent segment(int s) const {
    const int start = s == 0 ? 0 : ends()[s - 1];
    const int end = s == ended() ? layout.length : ends()[s];
    const int last_run = static_cast<int>(static_cast<unsigned>(end > 0 ? end - 1 : 0) / run) * run;
    return {start, start < last_run ? last_run : start, end};
  }

  [[nodiscard]] SLUICE_DEVICE optional<typename Reducer::state> fold(extent of) const {
    optional<typename Reducer::state> total;
    if (of.start < of.end) {
      state all = fold_piece(of.last_piece, of.end);
      if (of.start < of.last_piece) {
        replace(all, near_(memory_.up_to_run[(static_cast<unsigned>(of.last_piece) / run) - 1].value, all));
      }
      total.emplace(near_.placed(all));
    }
    return total;
  }

  /// This thread's tail if its segment goes on into the next run, and otherwise nothing.
  [[nodiscard]] SLUICE_DEVICE extent open_tail() const {
    const int end = my_first() + run;
    const bool goes_on = end < layout.length && (memory_.starts[simt::thread_index() + 1] & 1U) == 0;
    return {goes_on ? tail_start() : end, end, end};
  }

private:
  [[nodiscard]] SLUICE_DEVICE std::uint16_t* ends() const { return memory_.both + (sizeof memory_.both / 2) - ended(); }
  [[nodiscard]] SLUICE_DEVICE static int my_first() { return simt::thread_index() * run; }
  [[nodiscard]] SLUICE_DEVICE int my_count() const { return share_of(layout.length - my_first(), run); }
  [[nodiscard]] SLUICE_DEVICE unsigned my_starts() const { return memory_.starts[simt::thread_index()]; }

  [[nodiscard]] SLUICE_DEVICE int tail_start() const {
    return my_first() + 31 - cuda::std::countl_zero(my_starts() | 1U);
  }

  /// Notes where each segment that ends in the tile does so, and that another starts there.
  template <class Offsets> SLUICE_DEVICE void mark_ends(const Offsets& offsets) const {
    for (int s = simt::thread_index(); s < ended(); s += threads) {
      const auto end = static_cast<unsigned>(offsets[tile.from.segment + s + 1] - tile.from.element);
      ends()[s] = static_cast<std::uint16_t>(end);
      simt::atomic_or(&memory_.starts[end / run], 1U << (end % run));
    }
  }

  [[nodiscard]] SLUICE_DEVICE state fold_piece(int first, int last) const {
    if constexpr (Scans) {
      return elements()[last - 1];
    } else {
      return *fold_run<state>(last - first, near_, [&](int k) { return near_.lift(elements()[first + k], first + k); });
    }
  }

  /// A tail with no value counts as a restart. The next run starts a segment, so it is never joined to.
  SLUICE_DEVICE void join_tails() const {
    partial<state> tail;
    if (my_count() > 0) {
      tail = fold_tail();
    }
    const unsigned restarting = simt::ballot(!tail.any || my_starts() != 0);
    slot<state> so_far = fold_since<true>(restarting, tail.held, near_);
    if (lane_index() == warp_size - 1) {
      memory_.up_to_warp[warp_index()] = so_far;
      memory_.warp_restarts[warp_index()] = restarting != 0;
    }
    simt::barrier();

    bool goes_back = none_up_to_lane(restarting);
    SLUICE_DO_NOT_UNROLL
    for (int w = warp_index() - 1; goes_back && w >= 0; --w) {
      so_far.set(near_(memory_.up_to_warp[w].value, so_far.value));
      goes_back = !memory_.warp_restarts[w];
    }
    memory_.up_to_run[simt::thread_index()] = so_far;
  }

  /// Without `Scans`, nothing for a tail that is a last piece, so that no element is lifted twice.
  [[nodiscard]] SLUICE_DEVICE partial<state> fold_tail() const {
    partial<state> tail;
    if constexpr (Scans) {
      const int count = my_count();
      const unsigned starts = my_starts();
      state so_far = elements()[my_first()];
      SLUICE_UNROLL
      for (int k = 1; k < run; ++k) {
        if (k < count) {
          const state own = elements()[my_first() + k];
          replace(so_far, (starts & (1U << k)) != 0 ? own : near_(so_far, own));
          elements().set(my_first() + k, so_far);
        }
      }
      tail.append(so_far, near_);
    } else if (const extent open = open_tail(); open.start < open.end) {
      tail.append(fold_piece(open.start, open.end), near_);
    }
    return tail;
  }

  shared& memory_;
  nearby<Reducer> near_;
};

} // namespace SLUICE_NAMESPACE::detail
