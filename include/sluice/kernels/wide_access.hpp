// Moves a whole pack between registers and memory in as few accesses as its address allows.
// No byte outside the pack is touched.
#pragma once

#include <sluice/kernels/simt.hpp>

namespace SLUICE_NAMESPACE::detail {

enum class memory_space : std::uint8_t { global, shared };

template <class T, int N, memory_space Space = memory_space::global> struct wide_access {
  static constexpr bool global = Space == memory_space::global;
  static constexpr int bytes = static_cast<int>(sizeof(T)) * N;
  static constexpr int count = bytes / 4;               // Words in the pack,
  static constexpr int step = widest_access(bytes) / 4; // and in each access.
  static constexpr bool pays = step > 0 && step * 4 > static_cast<int>(alignof(T));
  using part = std::conditional_t<alignof(T) == 2, std::uint16_t, std::uint8_t>; ///< Of a word that is cut.

  SLUICE_DEVICE static bool is_aligned(const T* at) { return reinterpret_cast<std::uintptr_t>(at) % (step * 4) == 0; }

  SLUICE_DEVICE static pack<T, N> load(const T* from) {
    if constexpr (global && step == 4 && sizeof(T) == 8 && std::is_arithmetic_v<T>) {
      slot<std::array<simt::word_pair, N / 2>> pairs;
      SLUICE_UNROLL
      for (int i = 0; i < N / 2; ++i) {
        pairs.value[i] = simt::load_pair(from + (2 * i));
      }
      return from_bytes<pack<T, N>>(pairs.value);
    }
    slot<words<count>> all;
    SLUICE_UNROLL
    for (int i = 0; i < count; i += step) {
      const auto* word = reinterpret_cast<const std::uint32_t*>(from) + i;
      const words<step> part = global ? simt::load<step>(word) : simt::load_shared<step>(word);
      SLUICE_UNROLL
      for (int j = 0; j < step; ++j) {
        all.value.at[i + j] = part.at[j];
      }
    }
    return from_bytes<pack<T, N>>(all.value);
  }

  SLUICE_DEVICE static void store(T* to, const pack<T, N>& values) {
    const auto all = to_words(values);
    SLUICE_UNROLL
    for (int i = 0; i < count; i += step) {
      slot<words<step>> part;
      SLUICE_UNROLL
      for (int j = 0; j < step; ++j) {
        part.value.at[j] = all.at[i + j];
      }
      auto* word = reinterpret_cast<std::uint32_t*>(to) + i;
      global ? simt::store<step>(word, part.value) : simt::store_shared<step>(word, part.value);
    }
  }

  /// The bytes before the first aligned word.
  SLUICE_DEVICE static int head_of(const T* at) {
    return static_cast<int>(-static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(at)) & (4 - sizeof(part)));
  }

  /// For elements of small members at any address: the aligned words inside the pack, and the four bytes left at its
  /// two ends, shifted into place. That is 7 loads for 16 bytes, where one for each byte would be 16.
  SLUICE_DEVICE static pack<T, N> load_shifted(const T* from) {
    const auto* first = reinterpret_cast<const unsigned char*>(from);
    const auto head = head_of(from);
    std::uint32_t ends = 0;
    SLUICE_UNROLL
    for (int i = 0; i < 4; i += sizeof(part)) {
      part bits = 0;
      std::memcpy(&bits, __builtin_assume_aligned(first + (i < head ? i : bytes - 4 + i), sizeof bits), sizeof bits);
      ends |= static_cast<std::uint32_t>(bits) << (8 * i);
    }
    slot<words<count>> all;
    std::uint32_t low = byte_window(0, ends, head); // The head's bytes, at the top of a word.
    SLUICE_UNROLL
    for (int i = 0; i < count; ++i) {
      const std::uint32_t high =
          i + 1 < count ? simt::load<1>(first + head + (4 * i)).at[0] : byte_window(ends, 0, head);
      all.value.at[i] = byte_window(low, high, 4 - head);
      low = high;
    }
    return from_bytes<pack<T, N>>(all.value);
  }

  /// The same for a store.
  SLUICE_DEVICE static void store_shifted(T* to, const pack<T, N>& values) {
    auto* first = reinterpret_cast<unsigned char*>(to);
    const auto head = head_of(to);
    const auto all = to_words(values);
    SLUICE_UNROLL
    for (int i = 0; i + 1 < count; ++i) {
      simt::store<1>(first + head + (4 * i), {byte_window(all.at[i], all.at[i + 1], head)});
    }
    SLUICE_UNROLL
    for (int i = 0; i < 4; i += sizeof(part)) {
      const auto bits = static_cast<part>((i < head ? all.at[0] : all.at[count - 1]) >> (8 * i));
      std::memcpy(__builtin_assume_aligned(first + (i < head ? i : bytes - 4 + i), sizeof bits), &bits, sizeof bits);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
