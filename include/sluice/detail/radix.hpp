// Numbers as unsigned keys in the same order, to be selected a digit at a time.
#pragma once

#include <sluice/detail/order.hpp>
#include <sluice/detail/pack.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept has_radix_key = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || short_float<T>;

template <class Key, class Order>
concept radix_sortable = one_of<Order, default_order, reversed_order> && has_radix_key<Key> &&
                         !one_of<Key, wchar_t, char8_t, char16_t, char32_t>;

template <class T> using radix_key_t = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// It has as many bits as `T`. All NaNs have the greatest key, and the two zeros share one.
template <has_radix_key T> SLUICE_DEVICE radix_key_t<T> radix_key(T value) {
  using Key = radix_key_t<T>;
  constexpr Key top = Key{1} << ((8 * sizeof(T)) - 1);
  constexpr Key all = top | (top - 1);
  if constexpr (has_nan<T>) {
    const Key bits = from_bytes<std::conditional_t<sizeof(T) == 2, std::uint16_t, Key>>(value);
    const Key magnitude = bits & ~top;
    const Key ordered = bits == magnitude ? top + magnitude : top - magnitude;
    return is_nan{}(value) ? all : ordered;
  } else {
    return (static_cast<Key>(value) ^ (std::is_signed_v<T> ? top : 0)) & all;
  }
}

/// What is known of the k-th greatest key, after some of its digits.
template <class Key> struct radix_cut {
  Key prefix;     ///< Those digits, with zeros after them.
  index_t wanted; ///< How many of the keys that start so are among the k.
};

} // namespace SLUICE_NAMESPACE::detail
