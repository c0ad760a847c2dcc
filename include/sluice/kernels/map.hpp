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

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const index_t first = (simt::block_index() * Tuning::threads * Tuning::packs) + simt::thread_index();

    decltype(walk.locate(0)) places[Tuning::packs];
    decltype(in.template fetch<pack_size>(places[0].at, 1)) fetched[Tuning::packs];
    SLUICE_UNROLL
    for (int p = 0; p < Tuning::packs; ++p) {
      places[p] = walk.locate(first + (p * Tuning::threads));
      if (places[p].count > 0) {
        fetched[p] = in.template fetch<pack_size>(places[p].at, places[p].count);
      }
    }

    SLUICE_UNROLL
    for (int p = 0; p < Tuning::packs; ++p) {
      const auto [at, count] = places[p];
      if constexpr (warp_destination<Out>) {
        const index_t start = (first - lane_index() + (p * Tuning::threads)) * pack_size;
        out.store_by_warp(start, evaluate_pack<typename Out::value_type, pack_size>(in, fetched[p], count),
                          share_of(in.extent() - start, warp_size * pack_size));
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
  const index_t blocks = ceil_div(walk.packs(), Tuning::threads * Tuning::packs);
  launch(by.running, count_of(in.extent()), blocks, kernel{{}, in, out, walk});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
