// Combines each element's value into the bin that its key names.
#pragma once

#include <sluice/kernels/block/local_bins.hpp>
#include <sluice/kernels/block/private_bins.hpp>
#include <sluice/kernels/reduce_into_tables.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// What the kernel of a view has, whichever table it is given.
template <class In, class Tuning> struct bins_sizing : Tuning {
  static constexpr int bytes = pack_bytes<In, In::traits.pack_size>;
  static constexpr int threads = Tuning::threads / (In::traits.bytes > 16 || bytes > 32 ? 2 : 1); // For the registers.
  /// In a full block, values of two registers each leave fewer for loads.
  static constexpr bool is_tight = threads == Tuning::threads && sizeof(In::value_type::value) > 4;
  static constexpr int packs = packs_in_flight(Tuning::packs, is_tight ? 2 * bytes : bytes);
  static constexpr int warps = threads / warp_size;
  using stream = warp_stream<In::traits.pack_size, packs>;
};

// A block combines its values in a table in shared memory, and at the end adds that to the destination. A thread first
// folds each run of equal keys that it meets.
template <class In, class Bins, class Table, class Sizing> struct reduce_by_index_kernel : Sizing {
  using Key = decltype(In::value_type::key);
  using T = decltype(In::value_type::value);
  static constexpr bool is_checked = std::same_as<Key, checked_key>;
  using Bin = std::conditional_t<Table::holds_all && (sizeof(Key) <= 4 || is_checked), unsigned,
                                 std::uint64_t>; ///< Negative keys are too large.

  struct alignas(64) shared {};

  In in;
  Bins bins;
  Table table;
  fault_reporter stray;
  index_t warp_share;

  SLUICE_DEVICE void operator()(shared& memory) const {
    table.clear(&memory + 1, bins);
    simt::barrier();

    const auto count = static_cast<Bin>(bins.out.extent());
    Bin greatest = 0;
    bool any = false;
    for_each_run([&](Bin bin, const T& value) {
      greatest = bin > greatest ? bin : greatest;
      any = true;
      table.add(&memory + 1, is_checked || bin < count ? bin : count, value, bins);
    });
    if (!is_checked && any && greatest >= count) {
      stray(static_cast<index_t>(static_cast<Key>(greatest)));
    }

    simt::barrier();
    table.flush(&memory + 1, bins);
  }

  template <class Use> SLUICE_DEVICE void for_each_run(Use use) const {
    Bin current = 0;
    partial<T> run;
    const auto take = [&](const keyed<Key, T>& element) {
      const auto bin = static_cast<Bin>(element.key);
      if constexpr (Table::folds_runs) {
        if (run.any && bin != current) {
          use(current, *run);
          run.any = false;
        }
        current = bin;
        run.append(element.value, bins);
      } else {
        use(bin, element.value);
      }
    };

    const index_t first = ((simt::block_index() * Sizing::warps) + warp_index()) * warp_share;
    Sizing::stream::read(in, first, share_of(in.extent() - first, static_cast<int>(warp_share)),
                         [&](int /*p*/, const auto& fetched, int /*offset*/, int held) {
                           SLUICE_UNROLL
                           for (int k = 0; k < In::traits.pack_size; ++k) {
                             if (k < held) {
                               if_kept(in, fetched[k], take);
                             }
                             if constexpr (!hardware_addition<typename Bins::operation, T> || !Table::holds_all) {
                               simt::warp_barrier(); // Lanes that have looped would otherwise stay apart for good.
                             }
                           }
                         });
    if (run.any) {
      use(current, *run);
    }
  }
};

/// The elements of each warp, for whole waves of so many `blocks` on each multiprocessor.
template <class Sizing> index_t share_for_bins(const call& running, index_t size, index_t blocks = 1) {
  const index_t warps = running.multiprocessors() * blocks * Sizing::warps;
  const index_t waves = ceil_div(size, warps * Sizing::most_per_warp);
  return round_up(ceil_div(size, waves * warps), Sizing::stream::batch);
}

/// Picks the table that suits the number of bins.
template <class In, class Out, class Op>
void reduce_by_atomics(const call& running, const In& in, const global_bins<Out, Op>& bins, fault_reporter stray) {
  using T = decltype(In::value_type::value);
  using Bins = global_bins<Out, Op>;
  using sizing = bins_sizing<In, reduce_by_index_tuning>;
  const std::size_t room = std::min<std::size_t>(sizing::most_bytes, simt::shared_memory_limit() - 64);
  // Blocks of half the threads often need no more registers for each than full ones. Then two share a multiprocessor.
  const auto share_for = [&](const auto& table) {
    const bool pairs = sizing::threads < reduce_by_index_tuning::threads && 2 * table.bytes() <= room;
    return share_for_bins<sizing>(running, in.extent(), pairs ? 2 : 1);
  };
  const auto blocks_for = [&](const auto& table) { return ceil_div(in.extent(), share_for(table) * sizing::warps); };
  const auto run = [&]<class Table>(const Table& table) {
    launch(running, in.extent(), blocks_for(table),
           reduce_by_index_kernel<In, Bins, Table, sizing>{{}, in, bins, table, stray, share_for(table)},
           table.bytes());
  };

  // Clearing and flushing more bins than a block has elements would cost more than it saves.
  const index_t elements = std::min(share_for_bins<sizing>(running, in.extent()) * sizing::warps, in.extent());
  const auto fitting = [&](std::size_t bytes) { return std::min(static_cast<index_t>(room / bytes), elements); };
  const auto bits_in = [](index_t count) {
    return static_cast<int>(std::bit_width(static_cast<std::size_t>(count) / 2));
  };
  const index_t count = bins.out.extent();

  if (const index_t copies = fitting(sizeof(local_bin<T, Op>)) / (count + 1); copies > 0) {
    copied_bins<T, Op, sizing::threads> table{static_cast<int>(count),
                                              bits_in(std::min<index_t>(copies, sizing::most_copies))};
    if constexpr (!Bins::adds_natively) {
      if (count > 0) {
        through_rows<T>(running, blocks_for(table) * table.rows_of_block(), bins, [&](partial<T>* rows) {
          table.left_over = rows;
          run(table);
        });
        return;
      }
    }
    run(table);
    return;
  }
  if constexpr (std::same_as<T, unsigned> && hardware_addition<Op, T> && Bins::adds_natively) {
    if (count + 2 <= fitting(sizeof(std::uint16_t))) {
      run(halved_bins<sizing::threads>{static_cast<int>(count)});
      return;
    }
  }
  using cached = cached_bins<T, Op, sizing::threads>;
  run(cached{bits_in(std::min<index_t>(fitting(cached::place_bytes), sizing::most_places))});
}

/// Few threads have room for bins of their own, so each keeps many loads in flight.
template <class In, class Tuning> struct private_bins_sizing : Tuning {
  static constexpr int resident_blocks = sizeof(In::value_type::value) > 64 ? 1 : Tuning::resident_blocks;
  static constexpr int warps = Tuning::threads / warp_size;
  using stream =
      warp_stream<In::traits.pack_size, packs_in_flight(Tuning::packs, pack_bytes<In, In::traits.pack_size>)>;
};

/// False if the bins do not fit.
template <class In, class Bins>
bool try_private_bins(const call& running, const In& in, const Bins& bins, fault_reporter stray) {
  using T = decltype(In::value_type::value);
  using sizing = private_bins_sizing<In, private_bins_tuning>;
  using table = private_bins<T, typename Bins::operation, sizing::threads>;
  const index_t count = bins.out.extent();
  const std::size_t room = std::min<std::size_t>(sizing::most_bytes, simt::shared_memory_limit() - 64);
  if (count == 0 || static_cast<std::size_t>(count) > room / table::bytes_for(1)) {
    return false;
  }
  const index_t resident = std::min<index_t>(sizing::resident_blocks, room / table::bytes_for(count));
  const index_t share = share_for_bins<sizing>(running, in.extent(), resident);
  const index_t blocks = ceil_div(in.extent(), share * sizing::warps);
  through_rows<T>(running, blocks, bins, [&](partial<T>* rows) {
    const table own{static_cast<int>(count), rows};
    launch(running, in.extent(), blocks,
           reduce_by_index_kernel<In, Bins, table, sizing>{{}, in, bins, own, stray, share}, own.bytes());
  });
  return true;
}

/// `in` is not empty, and yields `keyed` values.
template <class In, class Out, class Op>
void run_reduce_by_index(by_kernels by, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  const auto bins = shared_by_blocks(by.running, out, op);
  constexpr int value_bytes = sizeof(In::value_type::value);
  if constexpr (value_bytes <= 8) {
    reduce_by_atomics(by.running, in, bins, stray);
  } else {
    // Tables hold a whole batch of values in registers. If those are larger than the elements, that is too few loads.
    if constexpr (value_bytes > In::traits.bytes) {
      if (try_private_bins(by.running, in, bins, stray)) {
        return;
      }
    }
    reduce_into_tables(by.running, in, bins, stray);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
