// A few adjacent elements held by one thread.
#pragma once

#include <sluice/core/config.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <type_traits>

namespace SLUICE_NAMESPACE::detail {

/// Room for a trivially copied `T` that may be left unset. `T` needs no default constructor or assignment.
template <class T> union slot {
  SLUICE_FN slot() {} // NOLINT(*-use-equals-default): "= default" would be deleted for some T
  slot(const slot&) = default;
  SLUICE_DEVICE slot& operator=(const slot& other) { // NOLINT(*-self-assignment)
    ::new (this) slot(other);
    return *this;
  }
  SLUICE_DEVICE void set(const T& to) { ::new (static_cast<void*>(&value)) T(to); }

  T value;
};

/// Assigns, or where `T` has no assignment, constructs anew.
template <class T> SLUICE_DEVICE void replace(T& old, const T& value) {
  if constexpr (std::is_copy_assignable_v<T>) {
    old = value;
  } else {
    ::new (static_cast<void*>(&old)) T(value);
  }
}

/// The `To` made of the first bytes of `from`.
template <class To, class From> SLUICE_DEVICE To from_bytes(const From& from) {
  slot<To> to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to.value;
}

/// Registers as the hardware sees them.
template <int Count> struct words {
  std::uint32_t at[Count];
};

template <class T> using words_of = words<(sizeof(T) + 3) / 4>;

/// A word at a time, because nvcc takes a wider copy of a member and its padding through local memory.
template <class T> SLUICE_DEVICE words_of<T> to_words(const T& value) {
  words_of<T> bits{};
  SLUICE_UNROLL
  for (std::size_t at = 0; at < sizeof(T); at += 4) {
    std::memcpy(&bits.at[at / 4], reinterpret_cast<const char*>(&value) + at, at + 4 <= sizeof(T) ? 4 : sizeof(T) % 4);
  }
  return bits;
}

/// `N` elements, some of which may be unset. Index it with constants, so that it stays in registers.
template <class T, int N> struct pack {
  slot<T> held[N];

  SLUICE_DEVICE const T& operator[](int k) const { return held[k].value; }
  SLUICE_DEVICE void set(int k, const T& value) { held[k].set(value); }
};

/// Elements that are no whole number of words stay packed in registers until they are read. Otherwise the compiler
/// unpacks them as soon as they are loaded, and waits for each load before it starts the next.
/// Each element is set at most once.
template <class T, int N>
  requires(sizeof(T) % 4 != 0 && sizeof(T) < 16 && sizeof(T) * N % 4 == 0)
struct pack<T, N> {
  using bits = std::conditional_t<sizeof(T) % 2 == 0, std::uint16_t, std::uint8_t>;
  static constexpr int per_word = 4 / sizeof(bits);
  static constexpr int per_element = sizeof(T) * per_word / 4;
  struct parts {
    bits at[per_element];
  };

  words<N * per_element / per_word> packed{};

  SLUICE_DEVICE T operator[](int k) const {
    parts each;
    SLUICE_UNROLL
    for (int i = 0, part = k * per_element; i < per_element; ++i, ++part) {
      each.at[i] = static_cast<bits>(packed.at[part / per_word] >> shift(part));
    }
    return from_bytes<T>(each);
  }

  /// By value, because a reference to memory would be read a byte at a time.
  SLUICE_DEVICE void set(int k, T value) {
    const auto each = from_bytes<parts>(value);
    SLUICE_UNROLL
    for (int i = 0, part = k * per_element; i < per_element; ++i, ++part) {
      packed.at[part / per_word] |= static_cast<std::uint32_t>(each.at[i]) << shift(part);
    }
  }

private:
  SLUICE_DEVICE static int shift(int part) { return (part % per_word) * (32 / per_word); }
};

template <class Pack> inline constexpr bool is_whole_words = false;
template <class T, int N> inline constexpr bool is_whole_words<pack<T, N>> = sizeof(T) < 4 && sizeof(T) * N % 4 == 0;

/// Four of the eight bytes of `low` and `high`, from byte `skip` on.
SLUICE_DEVICE std::uint32_t byte_window(std::uint32_t low, std::uint32_t high, int skip) {
  return static_cast<std::uint32_t>(((std::uint64_t{high} << 32U) | low) >> (8 * skip));
}

/// `N` of the elements of both, from number `skip` on, which is under `N`.
template <class T, int N>
SLUICE_DEVICE pack<T, N> spliced(const pack<T, N>& first, const pack<T, N>& second, int skip) {
  constexpr int count = sizeof(T) * N / 4;
  const int bytes = skip * static_cast<int>(sizeof(T));
  words<2 * count> both;
  SLUICE_UNROLL
  for (int i = 0; i < count; ++i) {
    both.at[i] = first.packed.at[i];
    both.at[count + i] = second.packed.at[i];
  }
  SLUICE_UNROLL
  for (int step = 1; step < count; step *= 2) { // An index that is not a constant would put the words in memory.
    SLUICE_UNROLL
    for (int i = 0; i + step < 2 * count; ++i) {
      both.at[i] = (bytes & (4 * step)) != 0 ? std::uint32_t{both.at[i + step]} : std::uint32_t{both.at[i]};
    }
  }
  pack<T, N> chosen;
  SLUICE_UNROLL
  for (int i = 0; i < count; ++i) {
    chosen.packed.at[i] = byte_window(both.at[i], both.at[i + 1], bytes & 3);
  }
  return chosen;
}

/// The widest access, of at most 16 bytes, that divides `bytes`.
constexpr int widest_access(std::size_t bytes) { return bytes % 16 == 0 ? 16 : static_cast<int>(bytes & (~bytes + 1)); }

/// How many `T`s fit in `bytes`, rounded down to a power of two, and at least one.
template <class T> constexpr int values_in(std::size_t bytes) {
  return bytes < sizeof(T) ? 1 : static_cast<int>(std::bit_floor(bytes / sizeof(T)));
}

/// The fewest `T`s that fill whole 16-byte loads, or fewer where that would take over 128 bytes.
template <class T> inline constexpr int pack_size_of = std::min(16 / widest_access(sizeof(T)), values_in<T>(128));

} // namespace SLUICE_NAMESPACE::detail
