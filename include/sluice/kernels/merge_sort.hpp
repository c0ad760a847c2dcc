// A stable sort by any comparison: each block sorts a tile, and then each pass merges runs twice as long.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/kernels/block/merge_tile.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/search.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each thread sorts a run in its registers, and then the runs of ever more threads are merged in shared memory.
template <class View, class Less, class Groups, class Tuning> struct sort_tiles_kernel : Tuning {
  using tile_type = merge_tile<View, Tuning>;
  static constexpr bool grouped = !std::same_as<Groups, one_group>;
  static constexpr int per_thread = tile_type::per_thread;

  struct shared {
    typename tile_type::shared tile;
    interval<int> groups[Tuning::threads]; ///< Around the start of each thread's run.
  };

  View in;
  View out;
  mutable Less less;
  Groups groups;
  int used = tile_type::size; ///< Of each tile.

  SLUICE_DEVICE void operator()(shared& memory) const {
    const int size = grouped ? used : tile_type::size;
    const index_t first = simt::block_index() * size;
    const int count = share_of(in.extent() - first, size);
    if (groups.is_sorted({first, first + count})) {
      return;
    }
    const unsigned joined = find_groups(memory, first, count);
    tile_type tile(memory.tile);
    tile.load(in, count, first, 0, first);
    if (!grouped && count == tile_type::size) {
      tile.sort_mine(~0U, less);
    } else {
      tile.sort_mine(joined, less);
    }
    tile.publish();
    SLUICE_DO_NOT_UNROLL
    for (int threads = 1; threads < Tuning::threads && threads * per_thread < count; threads *= 2) {
      const int later_thread = (simt::thread_index() & -(2 * threads)) + threads;
      const int middle = later_thread * per_thread;
      const int run = threads * per_thread;
      const interval<int> group = grouped ? memory.groups[later_thread] : interval<int>{0, count};
      const merge_job<int> job{clamped(group.first, middle - run, middle), middle,
                               clamped(group.last, middle, middle + run)};
      if (job.first < job.middle && job.middle < job.last) {
        tile.template merge_mine<grouped>(job, less);
      }
      tile.publish();
    }
    tile.store(out, first, count);
  }

  /// Notes the group that this thread's run starts in. Returns a bit for each element that is in the next one's group.
  SLUICE_DEVICE unsigned find_groups(shared& memory, index_t first, int count) const {
    const int held = share_of(count - tile_type::mine(), per_thread);
    unsigned joined = held > 0 ? (1U << (held - 1)) - 1 : 0;
    if constexpr (grouped) {
      const index_t start = first + tile_type::mine();
      interval<> group = held > 0 ? groups.around(start) : interval<>{};
      memory.groups[simt::thread_index()] = {share_of(group.first - first, count), share_of(group.last - first, count)};
      for (; held > 0 && group.last < start + held; group = groups.around(group.last)) {
        joined &= ~(1U << (group.last - start - 1));
      }
    }
    return joined;
  }
};

/// What a tile of a pass's result is made from.
struct tile_sources {
  index_t earlier; ///< Where they start in the earlier run, or -1 if the tile need not be written.
  merge_job<index_t> job;
};

template <class View, class Less, class Groups> struct source_finder {
  View in;
  mutable Less less;
  merge_pass<Groups> pass;
  index_t tile_size;
  index_t tiles_per_merge; ///< A power of two.

  /// Each `Lanes` lanes write to `to[t]` the sources of tile `first_tile + t`, where t counts such teams.
  template <int Lanes> SLUICE_DEVICE void find(index_t first_tile, tile_sources* to) const {
    const int team = simt::thread_index() / Lanes;
    const index_t first = (first_tile + team) * tile_size;
    const index_t start = ((first_tile + team) & -tiles_per_merge) * tile_size;
    const merge_job<index_t> job = pass.job(start);
    const index_t earlier = first_where_together<Lanes>(job.candidates(first), [&](index_t a) {
      const auto& later_one = in.element(job.next_later(first, a) - 1);
      const auto& earlier_one = in.element(a);
      return less(later_one, earlier_one);
    });
    if (simt::thread_index() % Lanes == 0 && first < pass.size) {
      to[team] = {pass.passes_over({first, first + tile_size}, start) ? -1 : earlier, job};
    }
  }
};

template <class Finder, class Tuning> struct find_sources_kernel {
  static constexpr int threads = 2 * warp_size;
  static constexpr int resident_blocks = 1;
  static constexpr int tiles = threads / Tuning::search_lanes;

  struct shared {};

  Finder finder;
  tile_sources* found;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    finder.template find<Tuning::search_lanes>(simt::block_index() * tiles, found + (simt::block_index() * tiles));
  }
};

// Each block loads the parts of two runs that make up one tile of their merge.
template <class View, class Less, class Groups, class Tuning> struct merge_tiles_kernel : Tuning {
  using tile_type = merge_tile<View, Tuning>;

  struct shared {
    typename tile_type::shared tile;
    tile_sources found[2];
  };

  source_finder<View, Less, Groups> finder;
  const tile_sources* found; ///< For each tile. Without them, each block searches for its own.
  View out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const tile_sources* sources = own_and_next(memory);
    const index_t a = sources[0].earlier;
    const merge_job<index_t> job = sources[0].job;
    if (a < 0) {
      return;
    }
    const index_t first = simt::block_index() * tile_type::size;
    const int count = share_of(out.extent() - first, tile_type::size);
    const index_t end = first + count;
    const index_t a_end = end > job.first && end < job.last ? sources[1].earlier : clamped(end, a, job.middle);
    const int from_a = share_of(a_end - a, count); // Within the tile, even if the comparison is no order.
    const index_t b = job.next_later(first, a);

    const auto merge = [&](int held) {
      tile_type tile(memory.tile);
      tile.load(finder.in, held, a, from_a, b);
      tile.template merge_mine<!std::same_as<Groups, one_group>>(
          {share_of(job.first - a, from_a), from_a, from_a + share_of(job.last - b, held - from_a)}, finder.less);
      tile.publish();
      tile.store(out, first, held);
    };
    count == tile_type::size ? merge(tile_type::size) : merge(count); // A whole tile needs no tests.
  }

  SLUICE_DEVICE const tile_sources* own_and_next(shared& memory) const {
    if (found != nullptr) {
      return found + simt::block_index();
    }
    if (simt::thread_index() < 2 * warp_size) {
      finder.template find<warp_size>(simt::block_index(), memory.found);
    }
    simt::barrier();
    return memory.found;
  }
};

/// Sorts each group of `elements`, which is not empty. `spare` is as long.
template <class View, class Less, class Groups>
void run_merge_sort(by_kernels by, const View& elements, const View& spare, const Less& less, const Groups& groups) {
  using tuning = merge_sort_tuning<sizeof(typename View::value_type)>;
  using finder_type = source_finder<View, Less, Groups>;
  using search = find_sources_kernel<finder_type, tuning>;
  constexpr index_t tile_size = merge_tile<View, tuning>::size;
  const index_t size = elements.extent();
  using sort_tiles = sort_tiles_kernel<View, Less, Groups, tuning>;
  if (const index_t each = groups.common_length(); each > 0 && each <= tile_size) { // Tiles of whole groups.
    const int used = static_cast<int>(tile_size / each * each);
    launch(by.running, size, ceil_div(size, used), sort_tiles{{}, elements, elements, less, groups, used});
    return;
  }
  const index_t tiles = ceil_div(size, tile_size);
  const View* from = merge_passes(size, tile_size) % 2 == 0 ? &elements : &spare; // So that the last pass ends at home.
  launch(by.running, size, tiles, sort_tiles{{}, elements, *from, less, groups});

  const auto sources = buffer<tile_sources>::scratch(by.running, tiles > tuning::most_tiles_that_search ? tiles : 0);
  for (merge_pass<Groups> pass{groups, size, tile_size, true}; pass.run < size; pass = pass.next()) {
    const finder_type finder{*from, less, pass, tile_size, 2 * pass.run / tile_size};
    if (sources.size() > 0) {
      launch(by.running, tiles, ceil_div(tiles, search::tiles), search{finder, sources.data()});
    }
    from = from == &spare ? &elements : &spare;
    launch(by.running, size, tiles, merge_tiles_kernel<View, Less, Groups, tuning>{{}, finder, sources.data(), *from});
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
