// Bit masks combined a word at a time.
#pragma once

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/views/bit_words.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes `op(a, b)` to `out`, which may be one of them.
template <class Call, class Op>
void combine_bits(const Call& running, const_bit_span a, const_bit_span b, bit_span out, Op op) {
  check_same_extent(running.name(), extent_of(a), extent_of(b));
  const auto results = within_mask(transform_view(views::zip(a.words(), b.words()), op), a.size());
  auto words = out.words();
  store_view(running, results, words);
}

template <class Op> bit_mask combined_bits(const char* name, const_bit_span a, const_bit_span b, Op op) {
  return run_as_call(name, no_policy{}, [&](const auto& running) {
    bit_mask result(running, a.size());
    combine_bits(running, a, b, result, op);
    return result;
  });
}

template <class Op> void combine_bits_in_place(const char* name, bit_span a, const_bit_span b, Op op) {
  run_as_call(name, no_policy{}, [&](const auto& running) { combine_bits(running, a, b, a, op); });
}

struct not_first {
  SLUICE_DEVICE std::uint32_t operator()(std::uint32_t word, std::uint32_t /*the same*/) const { return ~word; }
};

/// Masks and bit spans of one length combine into a new mask, or with an assignment, in place.
/// They run on the default stream. Throws `shape_error` if the lengths differ.
template <bit_range A, bit_range B> [[nodiscard]] bit_mask operator&(const A& a, const B& b) {
  return combined_bits("operator&", a.view(), b.view(), cuda::std::bit_and<>{});
}
template <bit_range A, bit_range B> A&& operator&=(A&& a, const B& b) {
  combine_bits_in_place("operator&=", a.view(), b.view(), cuda::std::bit_and<>{});
  return std::forward<A>(a);
}

template <bit_range A, bit_range B> [[nodiscard]] bit_mask operator|(const A& a, const B& b) {
  return combined_bits("operator|", a.view(), b.view(), cuda::std::bit_or<>{});
}
template <bit_range A, bit_range B> A&& operator|=(A&& a, const B& b) {
  combine_bits_in_place("operator|=", a.view(), b.view(), cuda::std::bit_or<>{});
  return std::forward<A>(a);
}

template <bit_range A, bit_range B> [[nodiscard]] bit_mask operator^(const A& a, const B& b) {
  return combined_bits("operator^", a.view(), b.view(), cuda::std::bit_xor<>{});
}
template <bit_range A, bit_range B> A&& operator^=(A&& a, const B& b) {
  combine_bits_in_place("operator^=", a.view(), b.view(), cuda::std::bit_xor<>{});
  return std::forward<A>(a);
}

template <bit_range A> [[nodiscard]] bit_mask operator~(const A& a) {
  return combined_bits("operator~", a.view(), a.view(), not_first{});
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
