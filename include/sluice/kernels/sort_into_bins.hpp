// Combines each element's value into the bin that its key names, for values too large for atomics.
#pragma once

#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/block/sorted_bins.hpp>
#include <sluice/kernels/merge_bins.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Blocks take tiles by turns, and load the next while they fold one. Where the bins fit, each has one or more places.
// Otherwise keys claim places, and those that get none go straight to the destination.
template <class In, class Bins, class Tuning> struct sort_into_bins_kernel : Tuning {
  using Key = decltype(In::value_type::key);
  using T = decltype(In::value_type::value);
  using table_type = sorted_bins<T, Tuning::threads>;
  static constexpr int each =
      std::min(values_in<char[std::max<int>(sizeof(T), In::traits.bytes - 4)]>(128), Tuning::packs);
  static constexpr int pack_size = std::min(In::traits.pack_size, each);
  static constexpr int packs = each / pack_size;
  static constexpr int resident_blocks =
      blocks_that_fit(Tuning::resident_blocks, Tuning::threads, (each * In::traits.bytes) + (3 * sizeof(T)));

  struct alignas(64) shared {
    typename table_type::scan_room scan;
  };

  In in;
  Bins bins;
  fault_reporter stray;
  int loaders; ///< The threads that have elements: fewer than all, where shared memory is short.
  int places;
  int copies;            ///< Of each bin, a power of two. Or 0, if a power of two of places are claimed.
  partial<T>* left_over; ///< A row for each copy in each block.

  SLUICE_DEVICE void operator()(shared& memory) const {
    const int tile = loaders * each;
    const table_type table(&memory + 1, tile, places);
    const auto start_of = [&](index_t first, int p) {
      return first + (((p * loaders) + simt::thread_index()) * pack_size);
    };
    const auto count_at = [&](index_t at) {
      return simt::thread_index() < loaders ? share_of(in.extent() - at, pack_size) : 0;
    };
    fetched_from<In, pack_size> fetched[packs];
    const auto fetch = [&](index_t first) {
      SLUICE_UNROLL
      for (int p = 0; p < packs; ++p) {
        if (const index_t at = start_of(first, p); count_at(at) > 0) {
          fetched[p] = in.template fetch<pack_size>(at, count_at(at));
        }
      }
    };

    fetch(simt::block_index() * tile);
    for (index_t first = simt::block_index() * tile; first < in.extent(); first += simt::block_count() * tile) {
      typename table_type::ticket tickets[each];
      SLUICE_UNROLL
      for (int k = 0; k < each; ++k) {
        int place = -1;
        if (k % pack_size < count_at(start_of(first, k / pack_size))) {
          if_present(in.evaluate(fetched[k / pack_size][k % pack_size]), [&](const keyed<Key, T>& element) {
            place = place_for(table, element);
            table.stash((k * loaders) + simt::thread_index(), element.value);
          });
        }
        tickets[k] = table.enter(place);
      }
      fetch(first + (simt::block_count() * tile));
      table.fold(tickets, loaders, memory.scan, bins);
    }

    table.for_each_own([&](int place) {
      const partial<T> total = table.total(place);
      if (copies > 0) {
        left_over[(simt::block_index() * places) + place] = total;
      } else if (total.any) {
        bins.combine(table.claims[place].owner, *total);
      }
    });
  }

  /// It is -1 for an element that has been dealt with.
  SLUICE_DEVICE int place_for(const table_type& table, const keyed<Key, T>& element) const {
    const auto bin = static_cast<std::uint64_t>(element.key);
    if (bin >= static_cast<std::uint64_t>(bins.out.extent())) {
      stray(static_cast<index_t>(element.key));
      return -1;
    }
    if (copies > 0) {
      return ((simt::thread_index() & (copies - 1)) * static_cast<int>(bins.out.extent())) + static_cast<int>(bin);
    }
    const unsigned place = claim::place_of(bin, cuda::std::countr_zero(static_cast<unsigned>(places)));
    if (table.claims[place].is_for(bin)) {
      return static_cast<int>(place);
    }
    bins.combine(static_cast<index_t>(bin), element.value);
    return -1;
  }
};

/// `in` is not empty, and yields `keyed` values.
template <class In, class Bins>
void sort_into_bins(const call& running, const In& in, const Bins& bins, fault_reporter stray) {
  using kernel = sort_into_bins_kernel<In, Bins, sorted_bins_tuning>;
  using table = typename kernel::table_type;
  const std::size_t room = simt::shared_memory_limit() - sizeof(typename kernel::shared);
  const int loaders = std::min(kernel::threads, values_in<char[kernel::each * table::value_bytes]>(room / 2));
  const index_t tile = loaders * kernel::each;
  const std::size_t tile_bytes = static_cast<std::size_t>(tile) * table::value_bytes;
  const auto fitting = std::min<index_t>(static_cast<index_t>((room - tile_bytes) / table::place_bytes), 4 * tile);
  const index_t blocks =
      std::min(ceil_div(in.extent(), tile), index_t{running.multiprocessors()} * kernel::resident_blocks);

  const auto run = [&](index_t places, index_t copies, partial<typename kernel::T>* left_over) {
    launch(running, in.extent(), blocks,
           kernel{{}, in, bins, stray, loaders, static_cast<int>(places), static_cast<int>(copies), left_over},
           tile_bytes + (static_cast<std::size_t>(places) * table::place_bytes));
  };
  const auto power_of_two_in = [](index_t count) {
    return static_cast<index_t>(std::bit_floor(static_cast<std::size_t>(count)));
  };
  if (const index_t count = bins.out.extent(); count > 0 && count <= fitting) {
    const index_t copies = power_of_two_in(std::max<index_t>(std::min<index_t>(fitting, loaders) / count, 1));
    through_rows<typename kernel::T>(running, blocks * copies, bins,
                                     [&](auto* rows) { run(count * copies, copies, rows); });
  } else {
    run(power_of_two_in(std::min<index_t>(fitting, kernel::threads)), 0, nullptr);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
