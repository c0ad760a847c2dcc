// Finds the different keys of a view, in a table that grows until they fit: what per_key and distinct share.
#pragma once

#include <sluice/detail/algorithms/count_keys.hpp>
#include <sluice/detail/algorithms/sort_adjacent.hpp>
#include <sluice/detail/views/present.hpp>
#include <sluice/views/iota.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Key> constexpr auto is_key() {
  static_assert(hashable<Key>, "sluice: a key is a number or an enumeration of up to 64 bits, or a cuda::std::tuple or "
                               "pair of those; give the members of a struct as a tuple");
  return hashable<Key>;
}

/// The sizes of table to try for some elements. One that would take over twice their bytes is split into rounds.
class table_sizes {
public:
  static constexpr index_t few_elements = 2048; ///< Room for all of them costs less than a guess.

  table_sizes(index_t elements, std::size_t element_bytes, std::size_t slot_bytes)
      : enough_(elements + (elements / 2) + least_places),
        most_places_(std::max(2 * few_elements, static_cast<index_t>(2 * element_bytes * elements / slot_bytes))) {}

  [[nodiscard]] table_size for_keys(index_t keys) const { return with_places(least_places + (keys * 5 / 2)); }

  /// Even enough places can fail in rounds, if the keys were chosen against the hash. In one round they cannot.
  [[nodiscard]] table_size after(table_size failed) const {
    const index_t places = failed.places * failed.rounds;
    return places < enough_ ? with_places(places * 8) : table_size{enough_};
  }

private:
  static constexpr index_t least_places = 16;
  static constexpr index_t most_probes = 128; ///< Keys need more only in a table that is over half full.

  [[nodiscard]] table_size with_places(index_t wanted) const {
    const index_t all = std::min(wanted, enough_);
    const index_t rounds = ceil_div(all, most_places_);
    const index_t places = ceil_div(all, rounds);
    return {places, all < enough_ ? std::min(places, most_probes) : places, rounds};
  }

  index_t enough_;
  index_t most_places_;
};

template <class Key> struct slot_is_taken {
  key_table<Key> table;
  SLUICE_DEVICE bool operator()(index_t slot) const { return table.is_taken(slot); }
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
  /// `describe(slot)` gives the key, or a tuple of the key and the value. It is false if the table has overflowed.
  template <class Call, class Describe>
  bool add(const Call& running, const key_table<Key>& table, const Describe& describe) {
    if (download(running, table.overflowed()) != 0) {
      return false;
    }
    const auto every_slot = iota_fn{}(table.size.slot_count());
    const std::size_t count = count_if_fn::run(running, every_slot, slot_is_taken<Key>{table});
    const transform_view groups(filter_view(every_slot, slot_is_taken<Key>{table}), describe);
    std::apply(
        [&](auto& keys, [[maybe_unused]] auto&... values) {
          if constexpr (sizeof...(Value) == 0) {
            store(running, groups, keys.emplace_back(running, count));
          } else {
            store(running, groups,
                  views::zip(keys.emplace_back(running, count), values.emplace_back(running, count)...));
          }
        },
        rounds_);
    return true;
  }

  /// A vector of the keys, ascending, and perhaps one of the values.
  template <class Call> auto sorted(const Call& running) && {
    auto all =
        std::apply([&](auto&... each) { return std::tuple(concatenated(running, std::move(each))...); }, rounds_);
    std::apply([&](auto& keys, auto&... values) { sort_by_merging(running, keys.view(), values.view()...); }, all);
    return all;
  }

private:
  std::tuple<std::vector<device_vector<Key>>, std::vector<device_vector<Value>>...> rounds_;
};

/// Calls `fill(table, found)` with empty tables. It is to insert every key, and return `found.add(...)`. Beside each
/// slot it may use `more_bytes`.
template <class... Value, class Call, class Keys, class Fill>
auto group_by_key(const Call& running, const Keys& keys, std::size_t more_bytes, Fill fill) {
  must_wait<Call>();
  using Key = element_t<Keys>;
  const index_t elements = keys.extent();
  const table_sizes sizes(elements, Keys::traits.bytes, sizeof(key_code<Key>) + more_bytes);
  found_groups<Key, Value...> found;
  table_size size = sizes.for_keys(elements <= table_sizes::few_elements ? elements : guess_key_count(running, keys));
  while (size.round < size.rounds) {
    const auto words = buffer<std::uint64_t>::scratch(running, key_table<Key>::words_for(size));
    running.set_bytes(words.data(), 0, words.size() * sizeof(std::uint64_t));
    if (fill(key_table<Key>{words.data(), size}, found)) {
      ++size.round;
    } else {
      size = sizes.after(size);
      found = {};
    }
  }
  return then_settle(running, [&] { return std::move(found).sorted(running); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
