// Combines each element into the bin of its key, in a destination of hashed_bins.hpp.
#pragma once

#include <sluice/detail/interval.hpp>
#include <sluice/kernels/block/key_numbers.hpp>
#include <sluice/kernels/block/shared_totals.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/batch_loader.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Destination>
using totals_for = shared_totals<typename Destination::value, typename decltype(Destination::bins)::operation>;

/// How a block divides its shared memory.
struct key_cache_plan {
  unsigned keys;
  unsigned slot_count;
  int copy_bits; ///< Of each key's total. Lanes that have their own copies never meet.
  std::size_t bytes;
};

/// For about `keys` keys, or as many as fit with at least so many copies.
template <class Destination> key_cache_plan plan_key_cache(index_t keys, int copy_bits = 0) {
  using tuning = reduce_by_hash_tuning;
  constexpr index_t code_bytes = sizeof(key_code<typename Destination::key_type>);
  constexpr index_t slot_bytes = sizeof(unsigned);
  const auto bytes_for = [](int bits) { return code_bytes + (index_t{totals_for<Destination>::place_bytes} << bits); };
  const auto limit = static_cast<index_t>(simt::shared_memory_limit());
  const index_t room = std::min<index_t>(tuning::most_bytes, limit) - 64 - code_bytes;
  const auto fitting = [&](int bits) { return room / (bytes_for(bits) + (tuning::least_slots * slot_bytes)); };

  const index_t wanted = std::max<index_t>(keys, tuning::least_keys);
  while (2 << copy_bits <= tuning::most_copies && fitting(copy_bits + 1) >= wanted) {
    ++copy_bits;
  }
  const index_t held = std::min(wanted, fitting(copy_bits)) & -2; // Then the totals end on 8 bytes.
  const index_t slot_count = std::min((room - (held * bytes_for(copy_bits))) / slot_bytes, held * tuning::most_slots);
  return {static_cast<unsigned>(held), static_cast<unsigned>(slot_count), copy_bits,
          static_cast<std::size_t>(code_bytes + (held * bytes_for(copy_bits)) + (slot_count * slot_bytes))};
}

/// Whether a kernel is to run, by a flag that an earlier one may have set. Without a flag it is.
struct run_if {
  const unsigned* flag = nullptr;
  bool is_set = false;

  SLUICE_DEVICE bool operator()() const { return flag == nullptr || (*flag != 0) == is_set; }
};

/// The elements from `first` up to `last`, in a piece for each block. The pieces start `stride` apart.
struct block_pieces {
  index_t first;
  index_t last;
  index_t stride;
  const unsigned* lengths = nullptr; ///< Without them the pieces adjoin.
  run_if are_wanted;

  /// This warp's, in a block of `Warps`.
  template <int Warps, int Batch> [[nodiscard]] SLUICE_DEVICE interval<> of_warp() const {
    const index_t start = first + (simt::block_index() * stride);
    const unsigned length =
        lengths != nullptr ? lengths[simt::block_index()] : share_of(last - start, static_cast<int>(stride));
    const unsigned share = (length + (Warps * Batch) - 1) / (Warps * Batch) * Batch;
    return {start + (warp_index() * share), start + cuda::std::min((warp_index() + 1) * share, length)};
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

// A block keeps totals for the first keys that it meets, and at the end combines those into the destination. Other keys
// go straight there.
template <class In, class Destination, class Tuning> struct reduce_by_hash_kernel : Tuning {
  using Key = typename Destination::key_type;
  using T = typename Destination::value;
  using code = key_code<Key>;
  using carried = decltype(In::value_type::value);
  static constexpr bool is_wide = sizeof(T) > 8 || code::length > 1 || In::traits.bytes > 16;
  static constexpr int threads = Tuning::threads / (is_wide ? 2 : 1); // For the registers.
  static constexpr int warps = threads / warp_size;
  static constexpr int each = std::min(Tuning::packs, values_in<char[In::traits.bytes]>(128));
  static constexpr int pack_size = std::min(In::traits.pack_size, each);
  static constexpr int batch = each * warp_size;

  struct alignas(64) shared {
    unsigned used;
  };

  In in;
  Destination to;
  key_cache_plan plan;
  block_pieces pieces;

  /// The destination, with the block's numbers for bins.
  struct numbered_bins {
    const Destination& to;
    key_numbers<Key> numbers;

    SLUICE_DEVICE T operator()(const T& a, const T& b) const { return to.bins(a, b); }
    [[nodiscard]] SLUICE_DEVICE index_t count() const { return numbers.capacity; }
    SLUICE_DEVICE void combine(index_t number, const T& value) const {
      const auto own = static_cast<unsigned>(number);
      if constexpr (Destination::can_list) {
        to.combine(numbers.code_of(own), value, own, numbers.capacity);
      } else {
        to.combine(numbers.code_of(own), value);
      }
    }
  };

  SLUICE_DEVICE void operator()(shared& memory) const {
    if (!pieces.are_wanted()) {
      return;
    }
    auto* const codes = reinterpret_cast<unsigned long long*>(&memory + 1);
    const totals_for<Destination> totals{codes + ((plan.keys + 1) * code::length), plan.keys << plan.copy_bits};
    auto* const tagged = advance_bytes(static_cast<unsigned*>(totals.room), totals.places * totals.place_bytes);
    const numbered_bins bins{to, {&memory.used, tagged, codes, plan.slot_count, plan.keys}};

    bins.numbers.template clear<threads>();
    for (unsigned place = simt::thread_index(); place < totals.places; place += threads) {
      totals.clear(place);
    }
    simt::barrier();
    fill(bins, totals);
    simt::barrier();
    flush(bins, totals);
  }

  struct held_batch {
    code keys[each]{};
    words_of<carried> values[each]{}; ///< Unset ones would hold registers from one batch to the next.
    bool is_there[each]{};
    unsigned numbers[each];
  };

  /// It loads the next batch while it folds one. A thread first folds each run of equal keys that it meets.
  SLUICE_DEVICE void fill(const numbered_bins& bins, const auto& totals) const {
    const unsigned copy = simt::thread_index() & ((1U << plan.copy_bits) - 1);
    unsigned current = plan.keys;
    slot<T> run;
    const auto end_run = [&] {
      if (current != plan.keys) {
        totals.add((current << plan.copy_bits) + copy, current, run.value, bins);
      }
    };

    const auto [first, last] = pieces.of_warp<warps, batch>();
    batch_loader<In, each, pack_size> loader;
    index_t at = first;
    if (at + batch <= last) {
      loader.fetch(in, at, batch);
    }
    for (int left = static_cast<int>(last - first) / batch; left > 0; --left) {
      held_batch held;
      loader.for_each_of_whole(in, [&](int k, const typename In::value_type& element) {
        held.keys[k] = code::of(element.key);
        held.values[k] = to_words(element.value);
        held.is_there[k] = true;
      });
      at += batch;
      if (left > 1) {
        loader.fetch(in, at, batch);
      }
      find_numbers(bins.numbers, held);
      SLUICE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (held.numbers[k] != plan.keys) {
          const T value = to.reducer.value_of(from_bytes<carried>(held.values[k]));
          if (held.numbers[k] == current) {
            run.set(bins(run.value, value));
          } else {
            end_run();
            run.set(value);
          }
          current = held.numbers[k];
        }
        simt::warp_barrier(); // Lanes that have looped would otherwise stay apart for good.
      }
    }
    end_run();

    SLUICE_DO_NOT_UNROLL
    for (at += lane_index(); at < last; at += warp_size) {
      if_kept(in, in.template fetch<1>(at, 1)[0], [&](const typename In::value_type& element) {
        current = number_or_combine(bins.numbers, code::of(element.key), element.value);
        run.set(to.reducer.value_of(element.value));
        end_run();
      });
    }
  }

  /// It deals with an element that gets no number.
  SLUICE_DEVICE unsigned number_or_combine(const key_numbers<Key>& numbers, const code& key,
                                           const carried& value) const {
    const unsigned number = numbers.number_of(key);
    if (number == plan.keys) {
      to.combine(key, to.reducer.value_of(value));
    }
    return number;
  }

  SLUICE_DEVICE void find_numbers(const key_numbers<Key>& numbers, held_batch& held) const {
    bool is_usual = true;
    SLUICE_UNROLL
    for (int k = 0; k < each; ++k) {
      const unsigned likely = numbers.likely_number(held.keys[k]);
      held.numbers[k] = held.is_there[k] ? likely : plan.keys;
      is_usual = is_usual && (!held.is_there[k] || likely != plan.keys);
    }
    if (simt::ballot(!is_usual) == 0) {
      return;
    }
    SLUICE_UNROLL
    for (int k = 0; k < each; ++k) {
      if (held.is_there[k] && held.numbers[k] == plan.keys) {
        held.numbers[k] = number_or_combine(numbers, held.keys[k], from_bytes<carried>(held.values[k]));
      }
      simt::warp_barrier();
    }
  }

  /// Each thread folds up to 16 copies, starting in a bank of its own, and its warp folds the rest.
  SLUICE_DEVICE void flush(const numbered_bins& bins, const auto& totals) const {
    const int own_bits = plan.copy_bits < 4 ? plan.copy_bits : 4;
    const int lane_bits = plan.copy_bits - own_bits;
    const unsigned groups = bins.numbers.size() << lane_bits;
    for (unsigned group = simt::thread_index(); group - lane_index() < groups; group += threads) {
      partial<T> total;
      SLUICE_DO_NOT_UNROLL
      for (unsigned copy = 0; copy < 1U << own_bits && group < groups; ++copy) {
        total.append(totals.get((group << own_bits) + ((copy + group) & ((1U << own_bits) - 1))), bins);
      }
      total = warp_merge(total, bins, 1 << lane_bits);
      if (total.any && (group & ((1U << lane_bits) - 1)) == 0) {
        bins.combine(group >> lane_bits, *total);
      }
    }
  }
};

/// For a block that meets about so many keys. Of far too many it keeps a few, in copies, which serves the commonest.
template <class Destination> key_cache_plan plan_for_guess(index_t keys) {
  const key_cache_plan most = plan_key_cache<Destination>(keys + (keys / 16) + 2);
  return keys <= 2 * most.keys ? most : plan_key_cache<Destination>(reduce_by_hash_tuning::common_keys, 4);
}

/// `in` yields `keyed` values.
template <class In, class Destination>
void reduce_pieces_by_hash(const call& running, const In& in, const Destination& to, block_pieces pieces,
                           key_cache_plan plan) {
  launch(running, pieces.last - pieces.first, ceil_div(pieces.last - pieces.first, pieces.stride),
         reduce_by_hash_kernel<In, Destination, reduce_by_hash_tuning>{{}, in, to, plan, pieces}, plan.bytes);
}

/// The same for some adjacent elements, in whole waves of one block on each multiprocessor.
template <class In, class Destination>
void reduce_by_hash(const call& running, const In& in, const Destination& to, interval<> range, index_t keys,
                    run_if is_wanted = {}) {
  using tuning = reduce_by_hash_tuning;
  const index_t size = range.last - range.first;
  const index_t waves = ceil_div(size, index_t{running.multiprocessors()} * tuning::most_per_block);
  const index_t share = round_up(ceil_div(size, waves * running.multiprocessors()), 4 * tuning::threads);
  reduce_pieces_by_hash(running, in, to, {range.first, range.last, share, nullptr, is_wanted},
                        plan_for_guess<Destination>(keys));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
