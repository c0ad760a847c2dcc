// Bit masks combined a word at a time.
#pragma once

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/views/bit_words.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `op(a, b)` word by word, in a new mask or in `out`, which may be one of them.
template <char Symbol, bool InPlace = false> struct bit_operator_fn {
  static constexpr std::array<char, 11> spelling{'o', 'p', 'e', 'r', 'a', 't', 'o', 'r', Symbol, InPlace ? '=' : 0, 0};
  static constexpr step_traits traits{.name = spelling.data(), .reads_once = true};

  template <class Call, class Op>
  static void run(const Call& running, const_bit_span a, const_bit_span b, bit_span out, Op op) {
    check_same_extent(traits.name, extent_of(a), extent_of(b));
    store(running, within_mask(transform_view(views::zip(a.words(), b.words()), op), a.size()), out.words());
  }

  template <class Call, class Op> static bit_mask run(const Call& running, const_bit_span a, const_bit_span b, Op op) {
    bit_mask result(running, a.size());
    run(running, a, b, result, op);
    return result;
  }
};

struct not_first {
  SLUICE_DEVICE std::uint32_t operator()(std::uint32_t word, std::uint32_t /*the same*/) const { return ~word; }
};

/// Masks and bit spans of one length combine into a new mask, or with an assignment, in place.
/// They run on the default stream. Throws `shape_error` if the lengths differ.
template <bit_range A, bit_range B> [[nodiscard]] bit_mask operator&(const A& a, const B& b) {
  return call_on_ranges<bit_operator_fn<'&'>>(no_policy{}, a.view(), b.view(), cuda::std::bit_and<>{});
}
template <bit_range A, bit_range B> A&& operator&=(A&& a, const B& b) {
  call_on_ranges<bit_operator_fn<'&', true>>(no_policy{}, a.view(), b.view(), a.view(), cuda::std::bit_and<>{});
  return std::forward<A>(a);
}

template <bit_range A, bit_range B> [[nodiscard]] bit_mask operator|(const A& a, const B& b) {
  return call_on_ranges<bit_operator_fn<'|'>>(no_policy{}, a.view(), b.view(), cuda::std::bit_or<>{});
}
template <bit_range A, bit_range B> A&& operator|=(A&& a, const B& b) {
  call_on_ranges<bit_operator_fn<'|', true>>(no_policy{}, a.view(), b.view(), a.view(), cuda::std::bit_or<>{});
  return std::forward<A>(a);
}

template <bit_range A, bit_range B> [[nodiscard]] bit_mask operator^(const A& a, const B& b) {
  return call_on_ranges<bit_operator_fn<'^'>>(no_policy{}, a.view(), b.view(), cuda::std::bit_xor<>{});
}
template <bit_range A, bit_range B> A&& operator^=(A&& a, const B& b) {
  call_on_ranges<bit_operator_fn<'^', true>>(no_policy{}, a.view(), b.view(), a.view(), cuda::std::bit_xor<>{});
  return std::forward<A>(a);
}

template <bit_range A> [[nodiscard]] bit_mask operator~(const A& a) {
  return call_on_ranges<bit_operator_fn<'~'>>(no_policy{}, a.view(), a.view(), not_first{});
}

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

using detail::operator&;
using detail::operator|;
using detail::operator^;
using detail::operator&=;
using detail::operator|=;
using detail::operator^=;
using detail::operator~;

} // namespace SLUICE_NAMESPACE
