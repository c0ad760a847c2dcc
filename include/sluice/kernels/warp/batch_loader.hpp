// One warp's batch of adjacent elements, loaded while it works on the last.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/kernels/warp/lanes.hpp>
#include <sluice/kernels/warp/sizing.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Each lane has `Each` elements, in packs of `N`. Where fewer than a batch are `left`, perhaps none, it takes those.
template <class View, int Each, int N> class batch_loader {
public:
  template <class Count> SLUICE_DEVICE void fetch(const View& view, index_t at, Count left) {
    if (left >= Each * warp_size) {
      fetch_packs(view, at, [](int /*p*/) { return N; });
    } else {
      fetch_packs(view, at, [&](int p) { return share_of(left - offset_of(p), N); });
    }
  }

  /// Calls `use(k, element)` for this lane's, unless a filter drops them.
  template <class Use> SLUICE_DEVICE void for_each(const View& view, int left, Use use) const {
    SLUICE_UNROLL
    for (int k = 0; k < Each; ++k) {
      if (offset_of(k / N) + (k % N) < left) {
        if_kept(view, fetched_[k / N][k % N], [&](const typename View::value_type& element) { use(k, element); });
      }
    }
  }

  template <class Use> SLUICE_DEVICE void for_each_of_whole(const View& view, Use use) const {
    SLUICE_UNROLL
    for (int k = 0; k < Each; ++k) {
      if_kept(view, fetched_[k / N][k % N], [&](const typename View::value_type& element) { use(k, element); });
    }
  }

private:
  SLUICE_DEVICE static int offset_of(int p) { return ((p * warp_size) + lane_index()) * N; }

  template <class CountOf> SLUICE_DEVICE void fetch_packs(const View& view, index_t at, CountOf count_of_pack) {
    SLUICE_UNROLL
    for (int p = 0; p < Each / N; ++p) {
      if (count_of_pack(p) > 0) {
        fetched_[p] = view.template fetch<N>(at + offset_of(p), count_of_pack(p));
      }
    }
  }

  fetched_from<View, N> fetched_[Each / N];
};

} // namespace SLUICE_NAMESPACE::detail
