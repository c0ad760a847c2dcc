// An open-addressed table of keys in device memory. It gives each key a slot.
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

  /// Returns what it held before.
  [[nodiscard]] SLUICE_DEVICE std::uint64_t increment() const {
#if SLUICE_COMPILES_FOR_GPU
    return simt::atomic_add(reinterpret_cast<unsigned long long*>(word), 1);
#else
    return __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
#endif
  }

  /// Sets it, unless it is greater already.
  SLUICE_DEVICE void raise_to(std::uint64_t least) const {
#if SLUICE_COMPILES_FOR_GPU
    simt::atomic_max(word, least);
#else
    for (std::uint64_t seen = peek(), expected = ~seen; seen < least && seen != expected;) {
      expected = seen;
      seen = compare_exchange(expected, least);
    }
#endif
  }

  SLUICE_DEVICE void set_bits(std::uint64_t bits) const {
#if SLUICE_COMPILES_FOR_GPU
    simt::atomic_or(reinterpret_cast<unsigned long long*>(word), bits);
#else
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
  }

  /// Sets it if it is zero, and returns what it held before.
  [[nodiscard]] SLUICE_DEVICE std::uint64_t claim(std::uint64_t wanted) const {
    const std::uint64_t seen = glance();
    return seen != 0 ? seen : compare_exchange(0, wanted);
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
// that has won it goes on to the next word. So each slot that is touched ends with the whole of one key. After the
// key a slot has `Notes` words for its owner, which then cost no second trip to memory.
template <hashable Key, int Notes = 0> struct key_table {
  using code = key_code<Key>;
  static constexpr int slot_words = code::length + Notes;

  std::uint64_t* words; ///< Zero at first. After the slots comes one that says whether a key has found no room.
  table_size size;

  static index_t words_for(table_size size) { return (size.slot_count() * slot_words) + 1; }
  [[nodiscard]] SLUICE_FN std::uint64_t* overflowed() const { return words + (size.slot_count() * slot_words); }

  /// The key's slot, or -1 if it is another round's or there is no room.
  [[nodiscard]] SLUICE_DEVICE index_t insert(const Key& key) const { return insert(code::of(key)); }
  [[nodiscard]] SLUICE_DEVICE index_t insert(const code& wanted) const {
    bool is_new = false;
    return insert(wanted, is_new);
  }

  /// Of the threads that insert a key, one is told that it `is_new`.
  [[nodiscard]] SLUICE_DEVICE index_t insert(const code& wanted, bool& is_new) const {
    index_t slot = home_of(wanted);
    if (slot < 0 || slot >= size.places) {
      return -1;
    }
    if (code::may_be_zero && wanted.at[0] == 0) {
      is_new = word(size.places, 0).claim(1) == 0;
      return size.places;
    }
    for (index_t probes = 1; !claim(slot, wanted, is_new); ++probes, slot = after(slot)) {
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

  /// The same table without some slots, which `put` may then be given.
  [[nodiscard]] SLUICE_DEVICE key_table without_first(index_t count) const {
    return {words + (count * slot_words), {size.places - count, size.most_probes, size.rounds, size.round}};
  }

  /// Stores a key that is nowhere else, and returns its slot: the given one, unless its code is zero.
  [[nodiscard]] SLUICE_DEVICE index_t put(index_t slot, const code& key) const {
    if (code::may_be_zero && key.at[0] == 0) {
      *word(size.places, 0).word = 1;
      return size.places;
    }
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      *word(slot, i).word = key.at[i];
    }
    return slot;
  }

  /// The key's slot, or -1. The table is in one round, is not full, and is no longer changing.
  [[nodiscard]] SLUICE_DEVICE index_t find(const code& wanted) const {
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

  [[nodiscard]] SLUICE_DEVICE common_word note(index_t slot) const { return word(slot, code::length); }
  [[nodiscard]] SLUICE_DEVICE bool is_taken(index_t slot) const { return words[slot * slot_words] != 0; }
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
    return {words + (slot * slot_words) + number};
  }

  [[nodiscard]] SLUICE_DEVICE code code_in(index_t slot) const {
    code held;
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      held.at[i] = *word(slot, i).word;
    }
    return held;
  }

  [[nodiscard]] SLUICE_DEVICE bool claim(index_t slot, const code& wanted, bool& is_new) const {
    bool is_ours = true;
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      if (is_ours) {
        const std::uint64_t before = word(slot, i).claim(wanted.at[i]);
        is_new = before == 0;
        is_ours = is_new || before == wanted.at[i];
      }
    }
    return is_ours;
  }
};

} // namespace SLUICE_NAMESPACE::detail
