// Where each key first occurs: a table, behind a Bloom filter.
#pragma once

#include <sluice/core/error.hpp>
#include <sluice/detail/views/key_table.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A table at most half full. Positions are complemented, so that zero is none and the least wins.
template <hashable Key> class position_table {
public:
  static constexpr index_t most_keys = INT64_MAX;
  static index_t words_for(index_t keys) { return table_type::words_for({(2 * keys) + 1}); }

  /// The `words` are zero.
  position_table(std::uint64_t* words, index_t keys) : table_{words, {(2 * keys) + 1}} {}

  /// It is true for one of the threads that note a key.
  [[nodiscard]] SLUICE_DEVICE bool note(const key_code<Key>& code, index_t position) const {
    const auto mark = ~static_cast<std::uint64_t>(position);
    bool is_new = false;
    if (const common_word first = table_.note(table_.insert(code, is_new)); is_new || first.glance() < mark) {
      first.raise_to(mark);
    }
    return is_new;
  }

  [[nodiscard]] SLUICE_DEVICE index_t find(const key_code<Key>& code) const {
    const index_t slot = table_.find(code);
    return slot < 0 ? -1 : static_cast<index_t>(~*table_.note(slot).word);
  }

private:
  using table_type = key_table<Key, 1>;
  table_type table_;
};

/// A short key shares a word with its position. So it takes one atomic, and twice as many stay in the cache.
template <hashable Key>
  requires(key_bits<Key> <= 32)
class position_table<Key> {
public:
  static constexpr index_t most_keys = UINT32_MAX;
  static index_t words_for(index_t keys) { return (2 * std::min(keys, index_t{1} << key_bits<Key>)) + 1; }

  position_table(std::uint64_t* words, index_t keys)
      : words_(words), places_(static_cast<std::uint64_t>(words_for(keys))) {}

  [[nodiscard]] SLUICE_DEVICE bool note(const key_code<Key>& code, index_t position) const {
    const std::uint64_t entry = (code.at[0] << 32U) | ~static_cast<std::uint32_t>(position);
    for (std::uint64_t slot = home_of(code);; slot = after(slot)) {
      const common_word word{words_ + slot};
      const std::uint64_t before = word.claim(entry);
      if (before == 0) {
        return true;
      }
      if (is_of(code, before)) {
        if (before < entry) {
          word.raise_to(entry);
        }
        return false;
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE index_t find(const key_code<Key>& code) const {
    for (std::uint64_t slot = home_of(code); words_[slot] != 0; slot = after(slot)) {
      if (is_of(code, words_[slot])) {
        return ~static_cast<std::uint32_t>(words_[slot]);
      }
    }
    return -1;
  }

private:
  SLUICE_DEVICE static bool is_of(const key_code<Key>& code, std::uint64_t entry) {
    return entry >> 32U == static_cast<std::uint32_t>(code.at[0]);
  }
  [[nodiscard]] SLUICE_DEVICE std::uint64_t home_of(const key_code<Key>& code) const {
    return high_product(code.hash(), places_);
  }
  [[nodiscard]] SLUICE_DEVICE std::uint64_t after(std::uint64_t slot) const {
    return slot + 1 == places_ ? 0 : slot + 1;
  }

  std::uint64_t* words_;
  std::uint64_t places_;
};

// The filter is a small part of the whole, so it stays in the cache longer. It turns away all but about one absent key
// in a thousand with one load, where the table would keep a whole warp waiting for its longest probe.
template <hashable Key> class first_positions {
public:
  static std::size_t words_for(const char* who, index_t keys) {
    if (keys > position_table<Key>::most_keys) {
      bad_shape(who, keys, " keys of up to 32 bits are too many to index; convert them to 64 bits");
    }
    return static_cast<std::size_t>(position_table<Key>::words_for(keys) + filter_words_for(keys));
  }

  /// The `words` are zero.
  first_positions(std::uint64_t* words, index_t keys)
      : table_(words, keys), filter_(words + position_table<Key>::words_for(keys)),
        filter_words_(filter_words_for(keys)) {}

  SLUICE_DEVICE void note(const Key& key, index_t position) const {
    if (const auto code = key_code<Key>::of(key); table_.note(code, position)) {
      word_for(code).set_bits(bits_for(code));
    }
  }

  /// -1 if it is not there. Nothing is being noted.
  [[nodiscard]] SLUICE_DEVICE index_t find(const Key& key) const {
    const auto code = key_code<Key>::of(key);
    return (~*word_for(code).word & bits_for(code)) != 0 ? -1 : table_.find(code);
  }

private:
  static std::uint32_t filter_words_for(index_t keys) {
    return static_cast<std::uint32_t>(std::min<index_t>((keys / 2) + 1, UINT32_MAX >> std::max(0, 32 - key_bits<Key>)));
  }

  [[nodiscard]] SLUICE_DEVICE common_word word_for(const key_code<Key>& code) const {
    return {filter_ + high_product(code.short_hash(), filter_words_)};
  }

  /// Two in each half of the word.
  [[nodiscard]] SLUICE_DEVICE static std::uint64_t bits_for(const key_code<Key>& code) {
    const auto bit = [mixed = code.short_hash() * 0x2C1B'3C6DU](unsigned from) { return 1U << (mixed >> from) % 32; };
    return (std::uint64_t{bit(27) | bit(22)} << 32U) | bit(17) | bit(12);
  }

  position_table<Key> table_;
  std::uint64_t* filter_;
  std::uint32_t filter_words_;
};

} // namespace SLUICE_NAMESPACE::detail
