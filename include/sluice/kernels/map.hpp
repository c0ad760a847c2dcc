// out[i] = in[i], for two views of one extent.
#pragma once

#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/warp/regroup.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Out, class Tuning> struct map_kernel : Tuning {
  using U = typename Out::value_type;

  /// Where a user's function reaches the memory, neighbouring lanes must have neighbouring words.
  static constexpr bool striped = (In::traits.hides_loads || Out::traits.hides_loads) && !warp_destination<Out>;
  static constexpr int pack_size = std::min(common_pack_size<In, Out>, striped ? values_in<U>(4) : 16);
  using walk_type = pack_walk<pack_size, typename In::extent_type>;

  using shared = regrouping_room<Out, pack_size, Tuning::threads>;

  In in;
  Out out;
  walk_type walk;
  std::conditional_t<In::traits.loads_late, read_ahead, no_read_ahead> ahead;

  /// More must be in flight when they are narrow, or when stores are as few as a mask's.
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int packs =
      packs_in_flight(Tuning::packs, bytes) *
      (striped ? std::clamp(8 / bytes, 2, 8) : (warp_destination<Out> ? 2 : 1)); // NOLINT(*-nested-*)
  static constexpr int block_packs = Tuning::threads * packs;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t block_first = simt::block_index() * block_packs;
    const index_t first = block_first + simt::thread_index();
    if constexpr (grid_view<In> && !(striped && pack_size == 1)) {
      move<packs>(memory, first, [&](index_t p) { return walk.locate(p); });
    } else if (walk.are_whole(block_first, block_packs)) {
      move<packs, true>(memory, first, [&](index_t p) { return walk.locate_whole(p); });
    } else {
      SLUICE_DO_NOT_UNROLL
      for (int p = 0; p < block_packs; p += Tuning::threads) {
        move<1>(memory, first + p, [&](index_t only) { return walk.locate(only); });
      }
    }
  }

  template <int Packs, bool Whole = false, class Locate>
  SLUICE_DEVICE void move(shared& memory, index_t first, Locate locate) const {
    decltype(locate(0)) places[Packs];
    fetched_from<In, pack_size> fetched[Packs];
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      places[p] = locate(first + (p * Tuning::threads));
      if (places[p].count > 0) {
        fetched[p] = in.template fetch<pack_size>(places[p].at, places[p].count);
      }
    }

    const auto evaluate = [&](int p) { return evaluate_pack<U, pack_size>(in, fetched[p], places[p].count); };
    if constexpr (striped) { // A store would hold back the loads that follow it.
      pack<U, pack_size> values[Packs];
      SLUICE_UNROLL
      for (int p = 0; p < Packs; ++p) {
        values[p] = evaluate(p);
      }
      store<Whole>(memory, places, [&](int p) { return values[p]; });
    } else {
      store<Whole>(memory, places, evaluate);
    }
  }

  template <bool Whole, class Place, int Packs, class Values>
  SLUICE_DEVICE void store(shared& memory, const Place (&places)[Packs], Values values) const {
    SLUICE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      const auto [at, count] = places[p];
      if constexpr (warp_destination<Out>) {
        constexpr int most = warp_size * pack_size;
        const index_t start = at - (lane_index() * pack_size);
        out.store_by_warp(start, values(p), Whole ? most : share_of(in.extent() - start, most));
      } else if constexpr (needs_regrouping<Out, pack_size>) {
        store_regrouped(out, at, values(p), count, memory.of_warp[warp_index()]);
      } else if (count > 0) {
        out.store(at, values(p), count);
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
  launch(by.running, count_of(in.extent()), blocks, kernel{{}, in, out, walk, {in, blocks}});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
