// The leaf for bit masks.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/memory/bit_span.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/warp/bits.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// The words that hold a pack's bits. They are shifted only when read, so that a fetch waits for nothing.
struct fetched_bits {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  int skipped = 0;

  SLUICE_DEVICE bool operator[](int k) const {
    return (((low >> skipped) | ((high << 1U) << (31 - skipped))) & (1U << k)) != 0;
  }
  SLUICE_DEVICE void set(int k, bool bit) { low |= bit ? 1U << k : 0; }
};

template <class Word> class [[nodiscard]] bits_view : public view_base<bits_view<Word>, index_t> {
public:
  using value_type = bool;
  using reference = std::conditional_t<std::is_const_v<Word>, bool, bit_reference<Word>>;
  static constexpr view_traits traits{.bytes = 1, .writable = !std::is_const_v<Word>, .stores_by_warp = true};

  explicit bits_view(basic_bit_span<Word> bits)
      : bits_view::view_base(static_cast<index_t>(bits.size())), bits_(bits) {}

  [[nodiscard]] basic_bit_span<Word> memory() const { return bits_; }

  template <class Visit> void touches(Visit&& visit) const {
    region words(pitched_view<Word>(bits_.data(), 1, bits_.words().size()));
    words.in_order = false;
    visit(words);
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE fetched_bits fetch(index_t i, int count) const {
    const Word* word = word_of(i);
    const int skipped = bit_of(i);
    return {word[0], N > 1 && skipped + count > word_bits ? word[1] : 0, skipped};
  }
  [[nodiscard]] SLUICE_DEVICE bool evaluate(bool bit) const { return bit; }

  [[nodiscard]] SLUICE_DEVICE reference element(index_t i) const { return bits_[static_cast<std::size_t>(i)]; }

  template <int N> SLUICE_DEVICE void store(index_t i, const pack<bool, N>& values, int count) const {
    const std::uint32_t bits = packed(values, count);
    const int in_first = bit_of(i) + count > word_bits ? word_bits - bit_of(i) : count;
    write(i, bits, in_first);
    if (in_first < count) {
      write(i + in_first, bits >> in_first, count - in_first);
    }
  }

  /// Writes `count` bits that lie in one word.
  SLUICE_DEVICE void write(index_t i, std::uint32_t bits, int count) const {
    const std::uint32_t chosen = (i + count == this->extent() ? ~0U : low_bits(count)) << bit_of(i);
    if (chosen == ~0U) {
      *word_of(i) = bits;
    } else {
      update_bits(word_of(i), chosen, bits << bit_of(i));
    }
  }

#if SLUICE_HAS_KERNELS
  template <int N> SLUICE_DEVICE void store_by_warp(index_t first, const pack<bool, N>& values, int count) const {
    const int lane = lane_index();
    const std::uint32_t word = words_of_warp<N>(packed(values, share_of(count - (lane * N), N)));
    if (const int held = share_of(count - (lane * warp_size), warp_size); held > 0) {
      write(first + (lane * warp_size), word, held);
    }
  }
#endif

private:
  [[nodiscard]] SLUICE_DEVICE Word* word_of(index_t i) const {
    return bits_.data() + (static_cast<std::size_t>(i) / word_bits);
  }
  SLUICE_DEVICE static int bit_of(index_t i) { return static_cast<int>(i & (word_bits - 1)); }

  template <int N> SLUICE_DEVICE static std::uint32_t packed(const pack<bool, N>& values, int count) {
    std::uint32_t bits = 0;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      bits |= k < count && values[k] ? 1U << k : 0;
    }
    return bits;
  }

  basic_bit_span<Word> bits_;
};

} // namespace SLUICE_NAMESPACE::detail
