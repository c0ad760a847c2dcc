// An open-addressed table of keys in device memory. It gives each key a slot, and holds nothing else.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/detail/key_code.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <sluice/kernels/simt.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// A word that any thread may change, on whichever back end runs the view.
struct common_word {
  std::uint64_t* word;

  /// It may be out of date. A GPU takes it from its nearest cache.
  [[nodiscard]] SLUICE_DEVICE std::uint64_t glance() const {
#if SLUICE_COMPILES_FOR_GPU
    return *word;
#else
    return peek();
#endif
  }

  [[nodiscard]] SLUICE_DEVICE std::uint64_t peek() const {
#if SLUICE_COMPILES_FOR_GPU
    return simt::atomic_peek(word);
#else
    return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
  }

  /// Returns what it held before.
  [[nodiscard]] SLUICE_DEVICE std::uint64_t compare_exchange(std::uint64_t expected, std::uint64_t to) const {
#if SLUICE_COMPILES_FOR_GPU
    return simt::atomic_compare_exchange<unsigned long long>(reinterpret_cast<unsigned long long*>(word), expected, to);
#else
    __atomic_compare_exchange_n(word, &expected, to, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
  }

  /// Sets it, unless it is greater already.
  SLUICE_DEVICE void raise_to(std::uint64_t least) const {
    for (std::uint64_t seen = peek(), expected = ~seen; seen < least && seen != expected;) {
      expected = seen;
      seen = compare_exchange(expected, least);
    }
  }

  /// Sets it if it is zero, and returns whether it now holds `wanted`.
  [[nodiscard]] SLUICE_DEVICE bool claim(std::uint64_t wanted) const {
    const std::uint64_t seen = glance();
    const std::uint64_t before = seen != 0 ? seen : compare_exchange(0, wanted);
    return before == 0 || before == wanted;
  }
};

/// A table may be one of several `rounds`, and then takes only its share of the hashes.
struct table_size {
  index_t places;
  index_t most_probes = places;
  index_t rounds = 1;
  index_t round = 0;

  /// The last is for the key whose code is zero.
  [[nodiscard]] SLUICE_FN index_t slot_count() const { return places + 1; }
};

// A slot is claimed a word at a time, with no lock. A thread that loses a word goes on to the next slot, and the one
// that has won it goes on to the next word. So each slot that is touched ends with the whole of one key.
template <hashable Key> struct key_table {
  using code = key_code<Key>;

  std::uint64_t* words; ///< Zero at first. After the slots comes one that says whether a key has found no room.
  table_size size;

  static index_t words_for(table_size size) { return (size.slot_count() * code::length) + 1; }
  [[nodiscard]] SLUICE_FN std::uint64_t* overflowed() const { return words + (size.slot_count() * code::length); }

  /// The key's slot, or -1 if it is another round's or there is no room.
  [[nodiscard]] SLUICE_DEVICE index_t insert(const Key& key) const {
    const code wanted = code::of(key);
    index_t slot = home_of(wanted);
    if (slot < 0 || slot >= size.places) {
      return -1;
    }
    if (code::may_be_zero && wanted.at[0] == 0) {
      return word(size.places, 0).claim(1) ? size.places : -1;
    }
    for (index_t probes = 1; !claim(slot, wanted); ++probes, slot = after(slot)) {
      if (probes == size.most_probes) {
        common_word{overflowed()}.raise_to(1);
        return -1;
      }
      if (probes % patience == 0 && common_word{overflowed()}.peek() != 0) {
        return -1;
      }
    }
    return slot;
  }

  /// The key's slot, or -1. The table is in one round, is not full, and is no longer changing.
  [[nodiscard]] SLUICE_DEVICE index_t find(const Key& key) const {
    const code wanted = code::of(key);
    if (code::may_be_zero && wanted.at[0] == 0) {
      return is_taken(size.places) ? size.places : -1;
    }
    for (index_t slot = home_of(wanted);; slot = after(slot)) {
      const code held = code_in(slot);
      if (held == wanted) {
        return slot;
      }
      if (held.at[0] == 0) {
        return -1;
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE bool is_taken(index_t slot) const { return words[slot * code::length] != 0; }
  [[nodiscard]] SLUICE_DEVICE Key key_in(index_t slot) const {
    return (code::may_be_zero && slot == size.places ? code{} : code_in(slot)).key();
  }

private:
  static constexpr index_t patience = 4; ///< So many probes, before asking whether the table has been given up.

  [[nodiscard]] SLUICE_DEVICE index_t home_of(const code& wanted) const {
    const auto all_places = static_cast<std::uint64_t>(size.places * size.rounds);
    return static_cast<index_t>(high_product(wanted.hash(), all_places)) - (size.round * size.places);
  }
  [[nodiscard]] SLUICE_DEVICE index_t after(index_t slot) const { return slot + 1 == size.places ? 0 : slot + 1; }
  [[nodiscard]] SLUICE_DEVICE common_word word(index_t slot, int number) const {
    return {words + (slot * code::length) + number};
  }

  [[nodiscard]] SLUICE_DEVICE code code_in(index_t slot) const {
    code held;
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      held.at[i] = *word(slot, i).word;
    }
    return held;
  }

  [[nodiscard]] SLUICE_DEVICE bool claim(index_t slot, const code& wanted) const {
    bool is_ours = true;
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      is_ours = is_ours && word(slot, i).claim(wanted.at[i]);
    }
    return is_ours;
  }
};

} // namespace SLUICE_NAMESPACE::detail
