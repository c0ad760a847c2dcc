// Numbers as unsigned keys in the same order, to be selected a digit at a time.
#pragma once

#include <sluice/detail/order.hpp>
#include <sluice/detail/pack.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept has_radix_key = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || short_float<T>;

/// Numbers in their own order or its reverse. No function of the user's is called, so any bits may be compared.
template <class T, class Order>
concept ordered_as_numbers = has_radix_key<T> && !std::same_as<T, bool> && one_of<Order, default_order, reversed_order>;

template <class Key, class Order>
concept radix_sortable = ordered_as_numbers<Key, Order> && !one_of<Key, wchar_t, char8_t, char16_t, char32_t>;

template <class T> using radix_key_t = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <has_radix_key T> SLUICE_DEVICE radix_key_t<T> bits_of(T number) {
  using Narrow = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
  return from_bytes<std::conditional_t<(sizeof(T) < 4), Narrow, radix_key_t<T>>>(number);
}

/// The same number, with one zero for both, and for all NaNs the one that has every bit but the sign.
template <has_radix_key T> SLUICE_DEVICE T canonical(T number) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) { // In assembly, so that no option drops it or flushes subnormals.
    asm("add.rn.f32 %0, %0, 0f00000000;" : "+f"(number));
    return number;
  } else
#endif
      if constexpr (has_nan<T>) {
    constexpr radix_key_t<T> magnitude = (radix_key_t<T>{1} << ((8 * sizeof(T)) - 1)) - 1;
    const radix_key_t<T> bits = (bits_of(number) & magnitude) == 0 ? 0 : bits_of(number);
    return from_bytes<T>(is_nan{}(number) ? magnitude : bits);
  } else {
    return number;
  }
}

/// It has as many bits as `T`. All NaNs have the greatest key, and the two zeros share one.
template <has_radix_key T> SLUICE_DEVICE radix_key_t<T> radix_key(T value) {
  using Key = radix_key_t<T>;
  constexpr Key top = Key{1} << ((8 * sizeof(T)) - 1);
  constexpr Key all = top | (top - 1);
  if constexpr (std::same_as<T, float> && SLUICE_COMPILES_FOR_GPU) { // The same in three instructions.
    const auto bits = from_bytes<int>(canonical(value));
    return static_cast<Key>(bits < 0 ? -bits : bits) | (~static_cast<Key>(bits) & top);
  } else if constexpr (std::same_as<T, __nv_bfloat16>) {
    return radix_key(from_bytes<float>(bits_of(value) << 16U)) >> 16U;
  } else if constexpr (has_nan<T>) {
    const Key bits = bits_of(value);
    const Key magnitude = bits & ~top;
    const Key ordered = bits == magnitude ? top + magnitude : top - magnitude;
    return is_nan{}(value) ? all : ordered;
  } else {
    return (static_cast<Key>(value) ^ (std::is_signed_v<T> ? top : 0)) & all;
  }
}

/// The reverse of `radix_key`. It gives one NaN for all, and a positive zero.
template <has_radix_key T> SLUICE_DEVICE T from_radix_key(std::uint64_t key) {
  constexpr std::uint64_t top = std::uint64_t{1} << ((8 * sizeof(T)) - 1);
  if constexpr (has_nan<T>) {
    const auto own = static_cast<radix_key_t<T>>(key);
    return from_bytes<T>(static_cast<radix_key_t<T>>(own >= top ? own - top : top | (top - own)));
  } else {
    return static_cast<T>(key ^ (std::is_signed_v<T> ? top : 0));
  }
}

/// Every bit of the result depends on every bit of `word`. The constants are those of SplitMix64.
SLUICE_FN inline std::uint64_t scrambled(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xBF58'476D'1CE4'E5B9;
  word = (word ^ (word >> 27U)) * 0x94D0'49BB'1331'11EB;
  return word ^ (word >> 31U);
}

/// One of the `1 << bits` positions of run number `run`. It follows no pattern that data may have.
SLUICE_FN inline std::uint32_t sampled_from_run(std::uint32_t run, int bits) {
  return static_cast<std::uint32_t>(((std::uint64_t{run} << 32U) | (run * 0x9E37'79B9U)) << (bits & 31) >> 32U);
}

} // namespace SLUICE_NAMESPACE::detail
