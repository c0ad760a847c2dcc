// Combines keyed elements into the bins of a table, by the passes that suit the number of keys.
#pragma once

#include <sluice/detail/algorithms/bin_states.hpp>
#include <sluice/detail/algorithms/group_by_key.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/partition_by_hash.hpp>
#include <sluice/kernels/reduce_by_hash.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

template <class Keyed> struct from_words {
  SLUICE_DEVICE Keyed operator()(const words_of<Keyed>& bits) const { return from_bytes<Keyed>(bits); }
};

/// An element's bin is its key's slot.
template <class Key, class BinReducer> struct to_slot_of_key {
  using in_bin = keyed<index_t, typename BinReducer::value>;

  key_table<Key> table;
  BinReducer reducer;

  SLUICE_DEVICE optional<in_bin> operator()(const keyed<Key, typename BinReducer::carried>& element) const {
    const index_t slot = table.insert(element.key);
    return slot < 0 ? nullopt : optional<in_bin>(in_bin{slot, reducer.value_of(element.value)});
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class ByThrust, class In, class Key, class Out, class BinReducer>
void fill_by_key(ByThrust by, const In& in, const key_table<Key>& table, const Out& out, const BinReducer& reducer,
                 key_outlook /*outlook*/) {
  if constexpr (!std::same_as<ByThrust, by_nothing>) {
    const present_view in_slots(transform_view(in, to_slot_of_key<Key, BinReducer>{table, reducer}));
    run_reduce_by_index(by, in_slots, out, reducer.op(), fault_reporter{});
  }
}

#if SLUICE_HAS_KERNELS

/// Where a block cannot hold all the keys, deals slices of the input into parts that each have few enough. Returns how
/// many elements it has dealt with. It stops at a slice in which some key is so common that its part overflows.
template <class In, class Hashed>
index_t reduce_in_parts(const call& running, const In& in, Hashed to, key_outlook outlook) {
  using tuning = partition_by_hash_tuning;
  using Keyed = element_t<In>;
  const index_t held = plan_key_cache<Hashed>(outlook.keys + 1).keys;
  if (outlook.keys <= held) {
    return 0;
  }
  const index_t wave = std::min(running.multiprocessors(), tuning::most_parts);
  const index_t wanted = round_up(ceil_div(outlook.keys * 115 / 100, held), wave);
  const index_t count = std::min<index_t>(wanted, tuning::most_parts / wave * wave);

  const index_t most_places = std::min<index_t>(outlook.spare_bytes / sizeof(words_of<Keyed>), INT32_MAX);
  const index_t wanted_slice = std::min({in.extent(), most_places, std::max<index_t>(tuning::slice, 128 * outlook.keys)});
  if (wanted_slice < tuning::least_elements) {
    return 0;
  }
  // A part's share varies with the keys that fall to it, and with those that a slice has. This is five deviations.
  const auto variance = [&](index_t drawn) { return static_cast<double>(count) / static_cast<double>(drawn); };
  const double slack = 1.01 + (5 * std::sqrt(variance(outlook.keys) + variance(wanted_slice)));
  const index_t longest = std::min(static_cast<index_t>(static_cast<double>(most_places) / slack), wanted_slice);
  const index_t slice = round_up(ceil_div(in.extent(), ceil_div(in.extent(), longest)), 16);
  const index_t room = static_cast<index_t>(static_cast<double>(slice) * slack) / count / 8 * 8;

  const auto places = buffer<words_of<Keyed>>::scratch(running, count * room);
  const auto lengths = buffer<unsigned>::scratch(running, count + 1);
  const hash_parts<decltype(Keyed::key), decltype(Keyed::value)> parts{
      places.data(), lengths.data(), static_cast<unsigned>(count), static_cast<unsigned>(room)};
  const transform_view dealt(memory_view(places.view()), from_words<Keyed>{});

  const auto keys_of_part = static_cast<index_t>(slack * static_cast<double>(outlook.keys)) / count;
  key_cache_plan plan = plan_for_guess<Hashed>(keys_of_part);
  // With one slice, only one block ever meets a key, so it can list those that it holds. The rest share a quarter.
  if (slice >= in.extent() && to.table.size.rounds == 1) {
    if (const key_cache_plan lists = plan_key_cache<Hashed>(to.table.size.places * 3 / 4 / count);
        lists.keys >= keys_of_part && lists.keys * count < to.table.size.places) {
      plan = lists;
      to.listed = lists.keys * count;
    }
  }

  for (index_t first = 0; first < in.extent(); first += slice) {
    running.set_bytes(lengths.data(), 0, lengths.size() * sizeof(unsigned));
    partition_by_hash(running, in, first, std::min(first + slice, in.extent()), parts);
    if (download(running, parts.overflowed()) != 0) {
      return first;
    }
    reduce_pieces_by_hash(running, dealt, to, {0, count * room, room, lengths.data()}, plan);
  }
  return in.extent();
}

template <class In, class Key, class Out, class BinReducer>
void fill_by_key(by_kernels by, const In& in, const key_table<Key>& table, const Out& out, const BinReducer& reducer,
                 key_outlook outlook) {
  using Bins = global_bins<Out, decltype(reducer.op())>;
  const Bins bins{out, reducer.op(), static_cast<unsigned*>(by.running.borrow_workspace().zeroed)};
  const hashed_bins<Key, Bins, BinReducer> to{table, bins, reducer};
  if (const index_t done = reduce_in_parts(by.running, in, to, outlook); done < in.extent()) {
    reduce_by_hash(by.running, in, to, done, outlook.keys);
  }
}

#endif

} // namespace SLUICE_LAUNCH_NAMESPACE
