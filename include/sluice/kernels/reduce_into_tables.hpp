// Combines each element's value into the bin that its key names, for values too large for atomics.
#pragma once

#include <sluice/kernels/block/local_bins.hpp>
#include <sluice/kernels/merge_bins.hpp>
#include <sluice/kernels/warp/batch_loader.hpp>
#include <sluice/kernels/warp/table.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// How the bins lie in the tables of a block.
struct table_plan {
  int tables;    ///< One for each warp, or as many as fit.
  int workers;   ///< The warps that load and fold.
  int entries;   ///< The bins, or where those do not fit, the power of two of entries that keys may claim.
  int copy_bits; ///< Of each entry in each table. Lanes that have their own copies never meet.
  bool claimed;

  [[nodiscard]] SLUICE_FN int places() const { return entries << copy_bits; }
};

// Each warp folds its share of the input into a table. Warps that share one take turns, with barriers between them. A
// key that has no entry goes straight to the destination.
template <class In, class Bins, class Tuning> struct reduce_into_tables_kernel : Tuning {
  using Key = decltype(In::value_type::key);
  using T = decltype(In::value_type::value);
  using table_type = warp_table<T, typename Bins::operation>;
  static constexpr int bytes = std::max<int>(sizeof(T), In::traits.bytes - 4);
  static constexpr int each = std::clamp(values_in<char[bytes]>(bytes > 32 ? 256 : 128), 1, Tuning::packs);
  static constexpr int pack_size = std::min({In::traits.pack_size, each, 4});
  static constexpr int batch = each * warp_size;
  using loader_type = batch_loader<In, each, pack_size>;
  static constexpr int threads = Tuning::threads / (bytes > 32 ? 2 : 1); // For the registers.
  static constexpr int warps = threads / warp_size;

  struct alignas(64) shared {};

  In in;
  Bins bins;
  fault_reporter stray;
  table_plan plan;
  index_t warp_share;
  partial<T>* left_over; ///< Unless the entries are claimed: a row of bins for each block.

  SLUICE_DEVICE void operator()(shared& memory) const {
    for (int place = simt::thread_index(); place < plan.places(); place += threads) {
      for (int t = 0; t < plan.tables; ++t) {
        table(memory, t).clear(place, bins.op);
      }
      if (plan.claimed) {
        claims(memory)[place].owner = claim::free;
      }
    }
    simt::barrier();
    if (warp_index() < plan.workers) {
      fill(memory);
    }
    simt::barrier();
    for (int entry = simt::thread_index(); entry < plan.entries; entry += threads) {
      flush(memory, entry);
    }
  }

  /// It loads the next batch while it folds one.
  SLUICE_DEVICE void fill(shared& memory) const {
    const int copies = 1 << plan.copy_bits;
    const int copy = lane_index() & (copies - 1);
    const unsigned same_copy = static_cast<unsigned>(UINT32_MAX / ((std::uint64_t{1} << copies) - 1)) << copy;
    const table_type mine = table(memory, warp_index() % plan.tables);
    const int my_turn = warp_index() / plan.tables;
    const index_t first = ((simt::block_index() * plan.workers) + warp_index()) * warp_share;
    const index_t length = in.extent() - first < warp_share ? in.extent() - first : warp_share;

    loader_type loader;
    loader.fetch(in, first, length);
    for (index_t done = 0; done < warp_share; done += batch) {
      placed_values<T, each> held = place(memory, loader, share_of(length - done, batch));
      loader.fetch(in, first + done + batch, length - done - batch);
      if (copies < warp_size) {
        held.fold_alike(cuda::std::bit_width(plan.entries - 1U), same_copy, bins);
      }
      for (int turn = 0; turn * plan.tables < plan.workers; ++turn) {
        if (turn == my_turn) {
          SLUICE_UNROLL
          for (int k = 0; k < each; ++k) {
            mine.add((held.places[k] * copies) + copy, held.values[k], bins);
          }
        }
        if (plan.tables < plan.workers) {
          simt::barrier();
        }
      }
    }
  }

  /// Evaluates a batch of `count`, and finds the entries. It deals with the elements that have none.
  SLUICE_DEVICE auto place(shared& memory, const loader_type& loader, int count) const {
    placed_values<T, each> held;
    Key keys[each]{};
    bool is_usual = !plan.claimed;
    SLUICE_UNROLL
    for (int k = 0; k < each; ++k) {
      held.places[k] = -1;
    }
    loader.for_each(in, count, [&](int k, const keyed<Key, T>& element) {
      held.values[k].set(element.value);
      keys[k] = element.key;
      const bool is_entry = static_cast<std::uint64_t>(element.key) < static_cast<unsigned>(plan.entries);
      held.places[k] = is_entry ? static_cast<int>(element.key) : 0;
      is_usual = is_usual && is_entry;
    });
    if (!is_usual) {
      SLUICE_UNROLL
      for (int k = 0; k < each; ++k) {
        held.places[k] = held.places[k] < 0 ? -1 : entry_for(memory, keys[k], held.values[k].value);
      }
    }
    simt::warp_barrier();
    return held;
  }

  /// It is -1 for an element that has been dealt with.
  SLUICE_DEVICE int entry_for(shared& memory, Key key, const T& value) const {
    const auto bin = static_cast<std::uint64_t>(key);
    if (bin >= static_cast<std::uint64_t>(bins.out.extent())) {
      stray(static_cast<index_t>(key));
      return -1;
    }
    if (!plan.claimed) {
      return static_cast<int>(bin);
    }
    const unsigned entry = claim::place_of(bin, cuda::std::countr_zero(static_cast<unsigned>(plan.entries)));
    if (claims(memory)[entry].is_for(bin)) {
      return static_cast<int>(entry);
    }
    bins.combine(static_cast<index_t>(bin), value);
    return -1;
  }

  SLUICE_DEVICE void flush(shared& memory, int entry) const {
    partial<T> total;
    for (int t = 0; t < plan.tables; ++t) {
      for (int place = entry << plan.copy_bits; place < (entry + 1) << plan.copy_bits; ++place) {
        total.append(table(memory, t)[place], bins);
      }
    }
    if (!plan.claimed) {
      left_over[(simt::block_index() * plan.entries) + entry] = total;
    } else if (total.any && claims(memory)[entry].owner != claim::free) {
      bins.combine(claims(memory)[entry].owner, *total);
    }
  }

  SLUICE_DEVICE table_type table(shared& memory, int number) const {
    return {reinterpret_cast<words<4>*>(&memory + 1) + (number * table_type::pieces * plan.places()), plan.places()};
  }
  SLUICE_DEVICE claim* claims(shared& memory) const {
    return reinterpret_cast<claim*>(table(memory, plan.tables).first);
  }
};

/// How many values a block has room for.
template <class T, class Op> int places_in_tables() {
  const std::size_t room = std::min<std::size_t>(tables_tuning::most_bytes, simt::shared_memory_limit() - 64);
  return static_cast<int>(room / warp_table<T, Op>::place_bytes);
}

/// For `count` bins, where there is room for `places` and a block has `warps`.
inline table_plan plan_tables(index_t count, int places, int warps) {
  const auto bits_in = [](index_t number) {
    return static_cast<int>(std::bit_width(static_cast<std::size_t>(number) / 2));
  };
  if (count == 0 || count > places) {
    return {warps, warps, 1 << bits_in(places / (warps + 1)), 0,
            true}; // The claims take less room than one more table.
  }
  const auto tables = static_cast<int>(std::min<index_t>(places / count, warps));
  const int workers = tables * 2 > warps ? tables : warps; // A few more warps do not pay for the barriers.
  return {tables, workers, static_cast<int>(count), std::min(5, bits_in(places / (tables * count))), false};
}

/// `in` is not empty, and yields `keyed` values.
template <class In, class Bins>
void reduce_into_tables(const call& running, const In& in, const Bins& bins, fault_reporter stray) {
  using kernel = reduce_into_tables_kernel<In, Bins, tables_tuning>;
  constexpr std::size_t place_bytes = kernel::table_type::place_bytes;
  const int places = places_in_tables<typename kernel::T, typename Bins::operation>();
  const table_plan plan = plan_tables(bins.out.extent(), places, kernel::warps);
  const index_t share =
      round_up(ceil_div(in.extent(), index_t{running.multiprocessors()} * plan.workers), kernel::batch);
  const index_t blocks = ceil_div(in.extent(), share * plan.workers);

  const auto run = [&](partial<typename kernel::T>* left_over) {
    launch(running, in.extent(), blocks, kernel{{}, in, bins, stray, plan, share, left_over},
           plan.places() * ((plan.tables * place_bytes) + (plan.claimed ? sizeof(claim) : 0)));
  };
  if (plan.claimed) {
    run(nullptr);
  } else {
    through_rows<typename kernel::T>(running, blocks, bins, run);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
