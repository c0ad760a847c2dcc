// Combines keyed elements into a destination of kernels/hashed_bins.hpp, by the passes that suit the number of keys.
#pragma once

#include <sluice/detail/algorithms/count_keys.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/hashed_bins.hpp>
#include <sluice/kernels/partition_by_hash.hpp>
#include <sluice/kernels/reduce_by_hash.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

struct key_outlook {
  index_t keys;        ///< A guess.
  index_t spare_bytes; ///< Of scratch.
};

template <class T, class KeyOf, class BinReducer> struct with_own_key : whole_element {
  mutable KeyOf key_of;
  BinReducer reducer;

  SLUICE_DEVICE keyed<typename element_result<KeyOf, T>::type, typename BinReducer::carried>
  operator()(const T& element) const {
    return {call_on(key_of, element), reducer.carry(element)};
  }
};

#if SLUICE_HAS_KERNELS

template <class Keyed> struct from_words {
  SLUICE_DEVICE Keyed operator()(const words_of<Keyed>& bits) const { return from_bytes<Keyed>(bits); }
};

/// How slices of an input are dealt into parts, so that each has few enough keys for a block.
struct parts_plan {
  index_t slice;
  index_t count;
  index_t room; ///< In each part.
  index_t keys; ///< The most that a part is likely to have.
};

/// None if a block holds all the keys, or if there are too few elements to pay for the launches.
template <class Record, class Destination>
optional<parts_plan> plan_parts(index_t elements, key_outlook outlook, index_t multiprocessors) {
  using tuning = partition_by_hash_tuning;
  const index_t held = plan_key_cache<Destination>(outlook.keys + 1).keys;
  const index_t most_places = std::min<index_t>(outlook.spare_bytes / sizeof(Record), INT32_MAX);
  const index_t wanted_slice = std::min({elements, most_places, std::max<index_t>(tuning::slice, 128 * outlook.keys)});
  if (outlook.keys <= held ||
      wanted_slice < (Destination::takes_locks ? tuning::least_with_locks : tuning::least_elements)) {
    return nullopt;
  }
  const index_t wave = std::min<index_t>(multiprocessors, tuning::most_parts);
  const index_t count =
      std::min(round_up(ceil_div(outlook.keys * 115 / 100, held), wave), tuning::most_parts / wave * wave);

  // A part's share varies with the keys that fall to it, and with those that a slice has. This is five deviations.
  const auto variance = [&](index_t drawn) { return static_cast<double>(count) / static_cast<double>(drawn); };
  const double slack = 1.01 + (5 * std::sqrt(variance(outlook.keys) + variance(wanted_slice)));
  const auto share_of_part = [&](index_t all) {
    return static_cast<index_t>(slack * static_cast<double>(all)) / count;
  };
  const index_t longest = std::min(static_cast<index_t>(static_cast<double>(most_places) / slack), wanted_slice);
  const index_t slice = round_up(ceil_div(elements, ceil_div(elements, longest)), 16);
  const parts_plan plan{slice, count, share_of_part(slice) / 8 * 8, share_of_part(outlook.keys)};
  return plan.room > 0 ? optional<parts_plan>(plan) : nullopt;
}

#endif

} // namespace SLUICE_NAMESPACE::detail

#if SLUICE_HAS_KERNELS
namespace SLUICE_LAUNCH_NAMESPACE {

/// A slice in which some key is so common that its part overflows is read again, and reduced as it is. The kernels see
/// to that, so the host waits for nothing.
template <class In, class Destination>
void reduce_keyed(const call& running, const In& in, const Destination& to, key_outlook outlook) {
  using Keyed = element_t<In>;
  const auto plan = plan_parts<words_of<Keyed>, Destination>(in.extent(), outlook, running.multiprocessors());
  if (!plan) {
    reduce_by_hash(running, in, to, {0, in.extent()}, outlook.keys);
    return;
  }
  const auto places = buffer<words_of<Keyed>>::scratch(running, plan->count * plan->room);
  const auto lengths = buffer<unsigned>::scratch(running, plan->count + 1);
  const hash_parts<decltype(Keyed::key), decltype(Keyed::value)> parts{
      places.data(), lengths.data(), static_cast<unsigned>(plan->count), static_cast<unsigned>(plan->room)};
  const transform_view dealt(memory_view(places.view()), from_words<Keyed>{});
  const block_pieces each_part{0, dealt.extent(), plan->room, lengths.data(), {parts.overflowed(), false}};

  Destination from_parts = to;
  key_cache_plan cache = plan_for_guess<Destination>(plan->keys);
  if constexpr (Destination::can_list) {
    const key_cache_plan lists = plan_key_cache<Destination>(to.most_listed() / plan->count);
    if (plan->slice >= in.extent() && lists.keys >= plan->keys && lists.keys * plan->count <= to.most_listed()) {
      cache = lists;
      from_parts.listed = lists.keys * plan->count;
    }
  }

  for (index_t first = 0; first < in.extent(); first += plan->slice) {
    const index_t last = std::min(first + plan->slice, in.extent());
    running.set_bytes(lengths.data(), 0, lengths.size() * sizeof(unsigned));
    partition_by_hash(running, in, first, last, parts);
    reduce_pieces_by_hash(running, dealt, from_parts, each_part, cache);
    reduce_by_hash(running, in, to, {first, last}, outlook.keys, {parts.overflowed(), true});
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
#endif
