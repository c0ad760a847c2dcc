// Keys as words that are equal exactly when the keys are.
#pragma once

#include <sluice/detail/radix.hpp>

namespace SLUICE_NAMESPACE::detail {

/// How many bits a key has, or 0 for a type that cannot be one.
template <class T> inline constexpr int key_bits = has_radix_key<T> || std::is_enum_v<T> ? 8 * sizeof(T) : 0;
template <class... Ts>
inline constexpr int key_bits<cuda::std::tuple<Ts...>> = ((key_bits<Ts> > 0) && ...) ? (0 + ... + key_bits<Ts>) : 0;
template <class A, class B> inline constexpr int key_bits<cuda::std::pair<A, B>> = key_bits<cuda::std::tuple<A, B>>;

/// A number or an enumeration of up to 64 bits, or a tuple of such keys.
template <class T>
concept hashable = key_bits<T> > 0;

/// The members' radix keys, end to end. The top bit of each word is set, so that a table can tell it from an empty
/// place. Only a key of exactly 64 bits fills its word, and `may_be_zero`.
template <hashable Key> struct key_code {
  static constexpr bool may_be_zero = key_bits<Key> == 64;
  static constexpr int word_bits = may_be_zero ? 64 : 63;
  static constexpr int length = (key_bits<Key> + word_bits - 1) / word_bits;

  std::uint64_t at[length];

  SLUICE_DEVICE static key_code of(const Key& key) {
    key_code code;
    SLUICE_UNROLL
    for (std::uint64_t& word : code.at) {
      word = may_be_zero ? 0 : std::uint64_t{1} << 63U;
    }
    int used = 0;
    code.put(key, used);
    return code;
  }

  [[nodiscard]] SLUICE_DEVICE Key key() const {
    int used = 0;
    return take(std::type_identity<Key>{}, used);
  }

  [[nodiscard]] SLUICE_DEVICE std::uint64_t hash() const {
    std::uint64_t mixed = 0;
    SLUICE_UNROLL
    for (const std::uint64_t word : at) {
      mixed = scrambled(mixed ^ word);
    }
    return mixed;
  }

  /// For a small table, in half the instructions. It tells nothing about the other.
  [[nodiscard]] SLUICE_DEVICE std::uint32_t short_hash() const {
    std::uint32_t mixed = 0;
    SLUICE_UNROLL
    for (const std::uint64_t word : at) {
      mixed = static_cast<std::uint32_t>(((word + mixed) * 0x9E37'79B9'7F4A'7C15) >> 32U);
      mixed = (mixed ^ (mixed >> 15U)) * 0x85EB'CA6BU;
    }
    return mixed;
  }

  SLUICE_DEVICE bool operator==(const key_code& other) const {
    std::uint64_t differences = 0;
    SLUICE_UNROLL
    for (int i = 0; i < length; ++i) {
      differences |= at[i] ^ other.at[i];
    }
    return differences == 0;
  }

private:
  static constexpr std::uint64_t payload = UINT64_MAX >> (64 - word_bits);

  template <class T> SLUICE_DEVICE void put(const T& member, int& used) {
    if constexpr (is_tuple<T>) {
      cuda::std::apply([&](const auto&... members) { (put(members, used), ...); }, member);
    } else if constexpr (std::is_enum_v<T>) {
      put(static_cast<std::underlying_type_t<T>>(member), used);
    } else {
      const std::uint64_t bits = radix_key(member);
      const int shift = used % word_bits;
      at[used / word_bits] |= (bits << shift) & payload;
      if (length > 1 && shift + key_bits<T> > word_bits) {
        at[(used / word_bits) + 1] |= bits >> (word_bits - shift);
      }
      used += key_bits<T>;
    }
  }

  template <class T> SLUICE_DEVICE T take(std::type_identity<T> /*type*/, int& used) const {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(take(std::type_identity<std::underlying_type_t<T>>{}, used));
    } else {
      const int shift = used % word_bits;
      std::uint64_t bits = (at[used / word_bits] & payload) >> shift;
      if (length > 1 && shift + key_bits<T> > word_bits) {
        bits |= (at[(used / word_bits) + 1] & payload) << (word_bits - shift);
      }
      used += key_bits<T>;
      return from_radix_key<T>(bits & (UINT64_MAX >> (64 - key_bits<T>)));
    }
  }

  /// Braces take the members in order.
  template <template <class...> class Tuple, class... Ts>
  SLUICE_DEVICE Tuple<Ts...> take(std::type_identity<Tuple<Ts...>> /*type*/, int& used) const {
    return Tuple<Ts...>{take(std::type_identity<Ts>{}, used)...};
  }
};

/// Whether some `Key` equals `value`, so that converting it cannot make a false match.
template <class Key, class T> SLUICE_DEVICE bool has_equal(const T& value);

template <class Key, class T, std::size_t... Member>
SLUICE_DEVICE bool members_have_equals(const T& value, std::index_sequence<Member...> /*each*/) {
  return (has_equal<cuda::std::tuple_element_t<Member, Key>>(cuda::std::get<Member>(value)) && ...);
}

template <class Key, class T> SLUICE_DEVICE bool has_equal([[maybe_unused]] const T& value) {
  if constexpr (std::same_as<Key, T>) {
    return true;
  } else if constexpr (is_tuple<Key> && is_tuple<T>) {
    return members_have_equals<Key>(value, members_of<T>{});
  } else if constexpr (std::integral<Key> && std::integral<T>) {
    return cuda::std::cmp_equal(+static_cast<Key>(value), +value);
  } else {
    static_assert(has_nan<Key> && (has_nan<T> || (std::integral<T> && sizeof(T) <= 4)),
                  "sluice: this cannot be compared exactly with the keys of the index; convert it to their type");
    return is_nan{}(value) ||
           static_cast<double>(as_operand(convert<Key>(value))) == static_cast<double>(as_operand(value));
  }
}

} // namespace SLUICE_NAMESPACE::detail
