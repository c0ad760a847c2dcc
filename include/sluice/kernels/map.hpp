// out[i] = in[i], for two views of one extent.
#pragma once

#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Out, class Tuning> struct map_kernel : Tuning {
  static constexpr int pack_size = common_pack_size<In, Out>;
  using walk_type = pack_walk<pack_size, typename In::extent_type>;
  struct shared {};

  In in;
  Out out;
  walk_type walk;

  /// A warp's stores to a mask are so few that the loads alone must keep the memory busy.
  static constexpr int packs = Tuning::packs * (warp_destination<Out> ? 2 : 1);
  static constexpr int block_packs = Tuning::threads * packs;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const index_t block_first = simt::block_index() * block_packs;
    const index_t first = block_first + simt::thread_index();
    if constexpr (grid_view<In>) {
      move<packs>(first, [&](index_t p) { return walk.locate(p); });
    } else if (walk.are_whole(block_first, block_packs)) {
      move<packs, true>(first, [&](index_t p) { return walk.locate_whole(p); });
    } else {
      SLUICE_DO_NOT_UNROLL
      for (int p = 0; p < block_packs; p += Tuning::threads) {
        move<1>(first + p, [&](index_t only) { return walk.locate(only); });
      }
    }
  }

  template <int Packs, bool Whole = false, class Locate> SLUICE_DEVICE void move(index_t first, Locate locate) const {
    decltype(locate(0)) places[Packs];
    fetched_from<In, pack_size> fetched[Packs];
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      places[p] = locate(first + (p * Tuning::threads));
      if (places[p].count > 0) {
        fetched[p] = in.template fetch<pack_size>(places[p].at, places[p].count);
      }
    }

    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      const auto [at, count] = places[p];
      if constexpr (warp_destination<Out>) {
        constexpr int most = warp_size * pack_size;
        const index_t start = at - (lane_index() * pack_size);
        out.store_by_warp(start, evaluate_pack<typename Out::value_type, pack_size>(in, fetched[p], count),
                          Whole ? most : share_of(in.extent() - start, most));
      } else if (count > 0) {
        out.store(at, evaluate_pack<typename Out::value_type, pack_size>(in, fetched[p], count), count);
      }
    }
  }
};

/// `in` is not empty. A misaligned store costs more than a misaligned load, so packs are cut to suit `out`.
template <class Tuning = map_tuning, class In, class Out> void run_map(by_kernels by, const In& in, const Out& out) {
  using kernel = map_kernel<In, Out, Tuning>;
  region written;
  if constexpr (!warp_destination<Out>) {
    out.touches([&](const region& touched) { written = touched; });
  }
  const typename kernel::walk_type walk(in.extent(), in.rows_adjoin() && out.rows_adjoin(), written);
  const index_t blocks = ceil_div(walk.packs(), kernel::block_packs);
  launch(by.running, count_of(in.extent()), blocks, kernel{{}, in, out, walk});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
