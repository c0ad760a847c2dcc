// One warp reduces a run of adjacent elements.
#pragma once

#include <sluice/core/reducer.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Reads `Packs` packs a lane at a time. If order matters, a lane takes two adjacent packs, and the warp
/// folds each such row of lanes before the next. If it does not, each lane keeps a fold of its own to the end.
template <class View, class Reducer, int Packs> class warp_fold {
  using state = typename Reducer::state;
  using position = position_in<typename View::extent_type>;
  static constexpr int pack_size = View::traits.pack_size;
  static constexpr int adjacent = any_order<Reducer> || Packs < 2 ? 1 : 2;

public:
  static constexpr int batch = warp_size * pack_size * Packs;

  /// The state of `count` elements from `at` on, the first of which is number `number`. Every lane gets it.
  SLUICE_DEVICE static partial<state> run(const View& view, const Reducer& reducer, position at, index_t number,
                                          index_t count) {
    partial<state> total;
    index_t done = 0;
    for (; done + batch <= count; done += batch) {
      fold_batch(view, reducer, at + done, number + done, std::integral_constant<int, batch>{}, total);
    }
    if (done < count) {
      fold_batch(view, reducer, at + done, number + done, static_cast<int>(count - done), total);
    }
    if constexpr (any_order<Reducer>) {
      total = warp_reduce(total, merging<Reducer>{reducer});
    }
    return total;
  }

private:
  SLUICE_DEVICE static int offset_of(int p) {
    return (((p / adjacent) * warp_size + lane_index()) * adjacent + (p % adjacent)) * pack_size;
  }

  /// A `Count` that is a constant means a full batch, with no bounds to test.
  template <class Count>
  SLUICE_DEVICE static void fold_batch(const View& view, const Reducer& reducer, position at, index_t number,
                                       Count count, partial<state>& total) {
    const auto held = [&](int p) {
      return std::is_class_v<Count> ? pack_size : share_of(count - offset_of(p), pack_size);
    };

    decltype(view.template fetch<pack_size>(at, 1)) fetched[Packs];
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      if (held(p) > 0) {
        fetched[p] = view.template fetch<pack_size>(at + offset_of(p), held(p));
      }
    }

    partial<state> mine;
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < held(p)) {
          mine.append(reducer.lift(view.evaluate(fetched[p][k]), number + offset_of(p) + k), reducer);
        }
      }
      if (!any_order<Reducer> && (p + 1) % adjacent == 0) {
        total.append(warp_reduce(mine, reducer), reducer);
        mine = {};
      }
    }
    total.append(mine, reducer);
  }
};

} // namespace SLUICE_NAMESPACE::detail
