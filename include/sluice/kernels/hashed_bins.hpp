// The destinations of reduce_by_hash.
//
// Each has `bins`, a `reducer` that makes a `value` of what an element carries, and `combine(key, value)`. One that
// `can_list` has another `combine`, for a key that a block has numbered.
#pragma once

#include <sluice/detail/views/key_table.hpp>
#include <sluice/kernels/block/combine.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A table in global memory, and a bin for each of its slots. Where no two blocks share a key, its first `listed` slots
/// may be set aside, for each block to list the keys that it has numbered. That takes no atomics.
template <class Key, class Bins, class Reducer> struct hashed_bins {
  using key_type = Key;
  using value = typename Reducer::value;
  static constexpr bool takes_locks = Bins::takes_locks;
  static constexpr bool can_list = true;

  key_table<Key> table;
  Bins bins;
  Reducer reducer;
  index_t listed = 0;

  /// The rest is for the keys that blocks have no room for.
  [[nodiscard]] index_t most_listed() const { return table.size.rounds == 1 ? table.size.places * 3 / 4 : 0; }

  SLUICE_DEVICE void combine(const key_code<Key>& key, const value& more) const {
    if (const index_t slot = table.without_first(listed).insert(key); slot >= 0) {
      bins.combine(listed + slot, more);
    }
  }

  /// Each block has `capacity` numbers.
  SLUICE_DEVICE void combine(const key_code<Key>& key, const value& more, unsigned number, unsigned capacity) const {
    if (listed == 0) {
      combine(key, more);
    } else {
      bins.combine(table.put((simt::block_index() * capacity) + number, key), more);
    }
  }
};

template <class Key, class Bins, class Reducer>
hashed_bins(key_table<Key>, Bins, Reducer) -> hashed_bins<Key, Bins, Reducer>;

/// Bins whose numbers are the keys.
template <class Key, class Bins, class Reducer> struct indexed_bins {
  using key_type = Key;
  using value = typename Reducer::value;
  static constexpr bool takes_locks = Bins::takes_locks;
  static constexpr bool can_list = false;

  Bins bins;
  Reducer reducer;
  fault_reporter stray;

  SLUICE_DEVICE void combine(const key_code<Key>& key, const value& more) const {
    if (const auto bin = static_cast<index_t>(key.key()); bin >= 0 && bin < bins.count()) {
      bins.combine(bin, more);
    } else {
      stray(bin);
    }
  }
};

/// Both the bins and the reducer, where only the keys are wanted.
struct no_values {
  using value = bool;
  using operation = no_values;
  static constexpr bool takes_locks = false;

  SLUICE_DEVICE static bool value_of(bool /*carried*/) { return true; }
  SLUICE_DEVICE bool operator()(bool /*a*/, bool /*b*/) const { return true; }
  SLUICE_DEVICE static void combine(index_t /*bin*/, bool /*value*/) {}
};

} // namespace SLUICE_NAMESPACE::detail
