// Finds the different keys of a view, in a table that grows until they fit: what per_key and distinct share.
#pragma once

#include <sluice/algorithms/count.hpp>
#include <sluice/detail/algorithms/reduce_keyed.hpp>
#include <sluice/detail/algorithms/sort_adjacent.hpp>
#include <sluice/detail/views/present.hpp>
#include <sluice/views/iota.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Key> constexpr auto is_key() {
  static_assert(hashable<Key>, "sluice: a key is a number or an enumeration of up to 64 bits, or a cuda::std::tuple or "
                               "pair of those; give the members of a struct as a tuple");
  return hashable<Key>;
}

/// The sizes of table to try for some elements. One that would take nearly twice their bytes is split into rounds.
class table_sizes {
public:
  static constexpr index_t few_elements = 2048; ///< Room for all of them costs less than a guess.

  table_sizes(index_t elements, std::size_t element_bytes, std::size_t slot_bytes)
      : enough_(elements + (elements / 2) + least_places),
        most_bytes_(static_cast<index_t>(element_bytes) * elements * 2), slot_bytes_(static_cast<index_t>(slot_bytes)) {
  }

  [[nodiscard]] index_t bytes_beside(table_size size) const {
    return std::max<index_t>(0, most_bytes_ - (size.slot_count() * slot_bytes_));
  }

  /// In a table too large for any cache, clearing and searching the slots costs more than longer probes.
  [[nodiscard]] table_size for_keys(index_t keys) const {
    return with_places(least_places + (keys * 7 / 4) + std::min(keys * 3 / 4, cached_places));
  }

  /// Even enough places can fail in rounds, if the keys were chosen against the hash. In one round they cannot.
  [[nodiscard]] table_size after(table_size failed) const {
    const index_t places = failed.places * failed.rounds;
    return places < enough_ ? with_places(places * 8) : table_size{enough_};
  }

private:
  static constexpr index_t least_places = 16;
  static constexpr index_t cached_places = 1 << 20;
  static constexpr index_t most_probes = 128; ///< Keys need more only in a table that is over half full.

  [[nodiscard]] table_size with_places(index_t wanted) const {
    const index_t all = std::min(wanted, enough_);
    const index_t most_places = most_bytes_ / 32 * 31 / slot_bytes_; // Gathering the groups takes a little too.
    const index_t rounds = ceil_div(all, std::max(2 * few_elements, most_places));
    const index_t places = ceil_div(all, rounds);
    return {places, all < enough_ ? std::min(places, most_probes) : places, rounds};
  }

  index_t enough_;
  index_t most_bytes_;
  index_t slot_bytes_;
};

/// A table that has overflowed counts as full, so that the host learns both with one wait.
template <class Key> struct slot_is_taken {
  key_table<Key> table;
  SLUICE_DEVICE bool operator()(index_t slot) const { return table.is_taken(slot) || *table.overflowed() != 0; }
};

template <class Key> struct key_in_slot {
  key_table<Key> table;
  SLUICE_DEVICE Key operator()(index_t slot) const { return table.key_in(slot); }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Different keys, and perhaps a value for each, gathered from the rounds of a table.
template <class Key, class... Value> class found_groups {
public:
  /// The scratch that `add` may take for each slot, since the GPU's fallback compacts through a copy.
  template <class Call> static constexpr std::size_t staged_bytes() {
    using group = cuda::std::tuple<Key, Value...>;
    return SLUICE_COMPILES_FOR_GPU && !uses_kernels<Call, blocks_kernels<group>> ? sizeof(group) : 0;
  }

  /// `describe(slot)` gives the key, or a tuple of the key and the value. It is false if the table is full.
  template <class Call, class Describe>
  bool add(const Call& running, const key_table<Key>& table, const Describe& describe) {
    const index_t all = table.size.slot_count();
    const filter_view taken(iota_fn{}(all), slot_is_taken<Key>{table});
    const bool counts_first = all > most_uncounted;
    index_t count = counts_first ? static_cast<index_t>(count_fn::run(running, taken)) : all;
    if (counts_first && count == all) {
      return false;
    }
    const transform_view groups(taken, describe);
    returned<index_t, Call> gathered(running);
    const auto gather = [&](auto&... columns) {
      const auto by = back_end<decltype(groups)::traits.blocked>(running);
      if constexpr (sizeof...(Value) == 0) {
        run_compact(by, groups, as_view(columns...), false, gathered.place());
      } else {
        run_compact(by, groups, views::zip(columns...), false, gathered.place());
      }
      if (!counts_first) {
        count = gathered.get();
        (columns.resize(static_cast<std::size_t>(count), uninitialized), ...);
      }
    };
    std::apply([&](auto&... each) { gather(each.emplace_back(running, static_cast<std::size_t>(count))...); }, rounds_);
    return count < all;
  }

  /// A vector of the keys, ascending, and perhaps one of the values.
  template <class Call> auto sorted(const Call& running) && {
    auto all =
        std::apply([&](auto&... each) { return std::tuple(concatenated(running, std::move(each))...); }, rounds_);
    std::apply(
        [&](auto& keys, auto&... values) { sort_adjacent(running, keys.view(), default_order{}, values.view()...); },
        all);
    return all;
  }

private:
  static constexpr index_t most_uncounted = 1 << 13; ///< Room for so many slots costs less than counting the keys.

  std::tuple<std::vector<device_vector<Key>>, std::vector<device_vector<Value>>...> rounds_;
};

/// Calls `fill(table, outlook, found)` with empty tables. It is to insert every key, and return `found.add(...)`.
/// Beside each slot it may use `more_bytes`.
template <class... Value, class Call, class Keys, class Fill>
auto group_by_key(const Call& running, const Keys& keys, std::size_t more_bytes, Fill fill) {
  must_wait<Call>();
  using Key = element_t<Keys>;
  const index_t elements = keys.extent();
  const std::size_t staged_bytes = found_groups<Key, Value...>::template staged_bytes<Call>();
  const table_sizes sizes(elements, Keys::traits.bytes, sizeof(key_code<Key>) + more_bytes + staged_bytes);
  found_groups<Key, Value...> found;
  index_t guess = elements <= table_sizes::few_elements ? elements : guess_key_count(running, keys);
  table_size size = sizes.for_keys(guess);
  while (size.round < size.rounds) {
    const auto words = buffer<std::uint64_t>::scratch(running, key_table<Key>::words_for(size));
    running.set_bytes(words.data(), 0, words.size() * sizeof(std::uint64_t));
    if (fill(key_table<Key>{words.data(), size}, key_outlook{guess, sizes.bytes_beside(size)}, found)) {
      ++size.round;
    } else {
      guess = std::min(4 * size.places * size.rounds, elements);
      size = sizes.after(size);
      found = {};
    }
  }
  return then_settle(running, [&] { return std::move(found).sorted(running); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
