// One warp reduces a run of adjacent elements.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_NAMESPACE::detail {

/// If order matters, a lane takes some adjacent packs, and the warp folds each such row of lanes before the
/// next. If it does not, each lane keeps a fold of its own to the end.
template <class View, class Reducer, int Packs> class warp_fold {
  using state = typename Reducer::state;
  static constexpr int pack_size = View::traits.pack_size;
  static constexpr int bytes = pack_bytes<View, pack_size>;
  static constexpr bool loads_singly = View::traits.hides_loads && sizeof(state) <= 4; // Lanes must then lie close.
  /// The larger the state, the more elements must share the shuffles of a row. Lanes further apart slow the loads.
  static constexpr int lane_bytes = sizeof(state) > 4 ? 64 : 32;
  static constexpr int packs = packs_in_flight(Packs * (comes_singly<View> ? 2 : 1), bytes);
  static constexpr bool stores_sectors = View::traits.tees && bytes >= 16; // Or they would be half written.
  static constexpr int adjacent = any_order<Reducer> || loads_singly || stores_sectors
                                      ? 1
                                      : std::min(std::max(values_in<char[bytes]>(lane_bytes), 2), packs);
  using stream = warp_stream<pack_size, packs, adjacent>;

public:
  static constexpr int batch = stream::batch;
  static constexpr std::size_t held_bytes = (packs * bytes) + (sizeof(state) * (any_order<Reducer> ? 3 : 5));

  /// The state of `count` elements from `at` on, the first of which is number `number`. Every lane gets it.
  template <class At>
  SLUICE_DEVICE static partial<state> run(const View& view, const Reducer& reducer, At at, index_t number,
                                          index_t count) {
    partial<state> total;
    partial<typename nearby<Reducer>::state> mine;
    stream::read(view, at, count, [&](int p, const auto& fetched, index_t offset, int held) {
      const int within = ((any_order<Reducer> ? 0 : lane_index() * adjacent) + (p % adjacent)) * pack_size;
      const nearby<Reducer> near(reducer, number + offset - within);
      if (p % adjacent == 0) {
        mine.any = false;
      }
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < held) {
          mine.append(near.lift(view.evaluate(fetched[k]), within + k), near);
        }
      }
      if ((p + 1) % adjacent == 0) {
        if constexpr (!any_order<Reducer>) {
          mine = warp_reduce(mine, near);
        }
        if (mine.any) {
          total.append(near.placed(*mine), reducer);
        }
      }
    });
    if constexpr (any_order<Reducer>) {
      total = warp_reduce(total, merging<Reducer>{reducer});
    }
    return total;
  }
};

} // namespace SLUICE_NAMESPACE::detail
