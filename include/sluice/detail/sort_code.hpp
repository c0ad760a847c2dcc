// Elements as unsigned numbers that are in the same order, for the sorts and selections that go by digits.
#pragma once

#include <sluice/detail/radix.hpp>

namespace SLUICE_NAMESPACE::detail {

/// An unsigned number of over 64 bits. Its lowest word comes first.
template <int Words> struct long_code {
  std::uint32_t at[Words];

  SLUICE_DEVICE friend bool operator<(const long_code& a, const long_code& b) {
    const auto pair_at = [](const long_code& code, int i) {
      return (std::uint64_t{code.at[i + 1]} << 32U) | code.at[i];
    };
    bool less = Words % 2 != 0 && a.at[0] < b.at[0];
    SLUICE_UNROLL
    for (int i = Words % 2; i < Words; i += 2) {
      less = (pair_at(a, i) < pair_at(b, i)) | ((pair_at(a, i) == pair_at(b, i)) & less); // NOLINT(*-bool-*)
    }
    return less;
  }
  SLUICE_DEVICE friend long_code operator^(long_code a, const long_code& b) {
    SLUICE_UNROLL
    for (int i = 0; i < Words; ++i) {
      a.at[i] ^= b.at[i];
    }
    return a;
  }
};

template <int Bits>
using code_t = std::conditional_t<Bits <= 32, std::uint32_t,
                                  std::conditional_t<Bits <= 64, std::uint64_t, long_code<(Bits + 31) / 32>>>;

/// `first ? a : b`, for which nvcc would put long codes in memory.
template <class Code> SLUICE_DEVICE Code either(bool first, const Code& a, const Code& b) {
  if constexpr (std::integral<Code>) {
    return first ? a : b;
  } else {
    Code chosen;
    SLUICE_UNROLL
    for (int i = 0; i < int{sizeof(Code) / 4}; ++i) {
      chosen.at[i] = first ? std::uint32_t{a.at[i]} : std::uint32_t{b.at[i]};
    }
    return chosen;
  }
}

/// The code whose lowest `bits` are set.
template <class Code> SLUICE_DEVICE Code low_bits(int bits) {
  words_of<Code> set;
  SLUICE_UNROLL
  for (std::uint32_t& word : set.at) {
    word = bits >= 32 ? ~0U : (1U << (bits > 0 ? bits : 0)) - 1;
    bits -= 32;
  }
  return from_bytes<Code>(set);
}

/// The digits of `high`, and then the `LowBits` of `low`. In all they have `Bits`.
template <int Bits, int LowBits, class High, class Low> SLUICE_DEVICE code_t<Bits> joined(High high, Low low) {
  if constexpr (Bits <= 64) {
    return (static_cast<code_t<Bits>>(high) << LowBits) | low;
  } else {
    auto both = code_t<Bits>{};
    const auto lower = to_words(low);
    const auto upper = to_words(high);
    constexpr int count = sizeof(both) / 4;
    SLUICE_UNROLL
    for (int i = 0; i < int{sizeof(Low) / 4}; ++i) {
      both.at[i] = lower.at[i];
    }
    SLUICE_UNROLL
    for (int i = 0; i < int{sizeof(High) / 4}; ++i) {
      const std::uint64_t moved = std::uint64_t{upper.at[i]} << (LowBits % 32);
      const int to = i + (LowBits / 32);
      both.at[to] |= static_cast<std::uint32_t>(moved);
      if (to + 1 < count) {
        both.at[to + 1] |= static_cast<std::uint32_t>(moved >> 32U);
      }
    }
    return both;
  }
}

inline constexpr int digit_values = 256;

/// Byte number `place` of a code, counted from the lowest.
template <class Code> SLUICE_DEVICE unsigned digit_of(const Code& code, int place) {
  if constexpr (std::integral<Code>) {
    return static_cast<unsigned>(code >> (8 * place)) & 0xFFU;
  } else {
    std::uint32_t word = 0;
    SLUICE_UNROLL
    for (int i = 0; i < int{sizeof(Code) / 4}; ++i) { // An index that is no constant would put the words in memory.
      word |= code.at[i] & (i == place / 4 ? ~0U : 0);
    }
    return digit_of(word, place % 4);
  }
}

/// How an order is told by codes: `of(order, element)` has `bits` bits. An order that cannot be has 0.
template <class T, class Order> struct coding {
  static constexpr int bits = 0;
};

template <class T, class Order> inline constexpr int code_bits = coding<T, Order>::bits;
template <class T, class Order> using code_for = code_t<code_bits<T, Order>>;

template <class T, class Order>
concept coded = code_bits<T, Order> > 0 && code_bits<T, Order> <= 256;

template <class Order, class T> SLUICE_DEVICE code_for<T, Order> code_of(const Order& order, const T& element) {
  return coding<T, Order>::of(order, element);
}

template <has_radix_key T> struct coding<T, default_order> {
  static constexpr int bits = 8 * sizeof(T);
  SLUICE_DEVICE static auto of(default_order /*order*/, T number) { return radix_key(number); }
};

template <class T>
concept plain_enumeration = std::is_enum_v<T> && !requires(T value) { operator<(value, value); };

template <plain_enumeration T> struct coding<T, default_order> {
  static constexpr int bits = code_bits<std::underlying_type_t<T>, default_order>;
  SLUICE_DEVICE static auto of(default_order order, T value) {
    return code_of(order, static_cast<std::underlying_type_t<T>>(value));
  }
};

template <template <class...> class Tuple, class First, class... Rest>
  requires is_tuple<Tuple<First, Rest...>> && (coded<First, default_order> && ... && coded<Rest, default_order>)
struct coding<Tuple<First, Rest...>, default_order> {
  static constexpr int bits = (code_bits<First, default_order> + ... + code_bits<Rest, default_order>);

  SLUICE_DEVICE static auto of(default_order /*order*/, const Tuple<First, Rest...>& members) {
    return from_member<1, code_bits<First, default_order>>(code_of(default_order{}, cuda::std::get<0>(members)),
                                                           members);
  }

private:
  template <std::size_t Member, int Bits>
  SLUICE_DEVICE static auto from_member(code_t<Bits> so_far, const Tuple<First, Rest...>& members) {
    if constexpr (Member > sizeof...(Rest)) {
      return so_far;
    } else {
      constexpr int more = code_bits<cuda::std::tuple_element_t<Member, Tuple<First, Rest...>>, default_order>;
      const auto next = code_of(default_order{}, cuda::std::get<Member>(members));
      return from_member<Member + 1, Bits + more>(joined<Bits + more, more>(so_far, next), members);
    }
  }
};

template <class T, class Less> struct coding<T, flipped_order<Less>> {
  static constexpr int bits = code_bits<T, Less>;
  SLUICE_DEVICE static auto of(const flipped_order<Less>& order, const T& element) {
    return code_of(order.less, element) ^ low_bits<code_t<bits>>(bits);
  }
};

template <class T> struct coding<T, reversed_order> {
  static constexpr int bits = code_bits<T, default_order>;
  SLUICE_DEVICE static auto of(reversed_order /*order*/, const T& element) {
    return code_of(flipped_order<default_order>{}, element);
  }
};

template <class T, class F, class Less> struct coding<T, keyed_order<F, Less>> {
  using Key = key_given_by<F, T>;
  static constexpr int bits = code_bits<Key, order_t<Key, Less>>;
  SLUICE_DEVICE static auto of(const keyed_order<F, Less>& order, const T& element) {
    return code_of(order_of<Key>(order.less), as_key(call_on(order.key, element)));
  }
};

template <class T, class Less> struct coding<T, by_first<Less>> {
  static constexpr int bits = code_bits<cuda::std::tuple_element_t<0, T>, Less>;
  SLUICE_DEVICE static auto of(const by_first<Less>& order, const T& pair) {
    return code_of(order.less, cuda::std::get<0>(pair));
  }
};

/// The reverse of `code_of`. It gives one NaN for all, and a positive zero.
template <class T, class Order>
  requires ordered_as_numbers<T, Order>
SLUICE_DEVICE T number_of(radix_key_t<T> code) {
  return from_radix_key<T>(code ^ low_bits<radix_key_t<T>>(std::same_as<Order, reversed_order> ? 8 * sizeof(T) : 0));
}

/// What is sorted in place of an element: a key, and where the element was. It moves in one access if it can.
template <class Key, class Index>
struct alignas(sizeof(Key) <= sizeof(Index) ? 2 * sizeof(Index) : std::max(alignof(Key), alignof(Index))) sort_record {
  Key key;
  Index index;
};

template <class Less> struct by_record_key {
  mutable Less less;

  template <class Record> SLUICE_DEVICE bool operator()(const Record& a, const Record& b) const {
    return less(a.key, b.key);
  }
};

template <class T, class Less> struct coding<T, by_record_key<Less>> {
  static constexpr int bits = code_bits<decltype(T::key), Less>;
  SLUICE_DEVICE static auto of(const by_record_key<Less>& order, const T& record) {
    return code_of(order.less, record.key);
  }
};

/// The order of codes themselves.
template <int Bits> struct code_order {
  SLUICE_DEVICE bool operator()(const code_t<Bits>& a, const code_t<Bits>& b) const { return a < b; }
};

template <class T, int Bits> struct coding<T, code_order<Bits>> {
  static constexpr int bits = Bits;
  SLUICE_DEVICE static T of(code_order<Bits> /*order*/, const T& code) { return code; }
};

} // namespace SLUICE_NAMESPACE::detail
