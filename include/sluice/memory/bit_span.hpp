// Bits in device memory that someone else owns.
#pragma once

#include <sluice/memory/span.hpp>

namespace SLUICE_NAMESPACE {
namespace detail {

inline constexpr index_t word_bits = 32;

/// The lowest `count` bits, for a count from 0 to 32.
SLUICE_FN constexpr std::uint32_t low_bits(index_t count) {
  return static_cast<std::uint32_t>((std::uint64_t{1} << count) - 1);
}

/// Gives the `chosen` bits of a word those of `bits`, while other threads may be changing the rest.
SLUICE_FN inline void update_bits(std::uint32_t* word, std::uint32_t chosen, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  if ((chosen & ~bits) != 0) {
    atomicAnd(word, ~chosen | bits);
  }
  if ((chosen & bits) != 0) {
    atomicOr(word, chosen & bits);
  }
#else
  if (const std::uint32_t wrong = (__atomic_load_n(word, __ATOMIC_RELAXED) ^ bits) & chosen; wrong != 0) {
    __atomic_fetch_xor(word, wrong, __ATOMIC_RELAXED);
  }
#endif
}

/// Stands for one bit. In device code, threads may write different bits of a word at once.
template <class Word> class bit_reference {
public:
  using is_bit_reference = void;
  using value_type = bool;

  /// Writing also clears the bits in `unused`.
  SLUICE_FN bit_reference(Word* word, std::uint32_t bit, std::uint32_t unused)
      : word_(word), bit_(bit), unused_(unused) {}
  bit_reference(const bit_reference&) = default;

  SLUICE_FN operator bool() const {
#if defined(SLUICE_HOST) && !defined(__CUDA_ARCH__)
    return (__atomic_load_n(word_, __ATOMIC_RELAXED) & bit_) != 0; // Another thread may be writing its other bits.
#else
    return (device_reference<Word>(word_).get() & bit_) != 0;
#endif
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator, *-unhandled-self-assignment): as in device_reference
  SLUICE_FN const bit_reference& operator=(bool value) const {
    static_assert(!std::is_const_v<Word>, "sluice: this bit is const");
#if defined(__CUDA_ARCH__) || defined(SLUICE_HOST)
    update_bits(word_, bit_ | unused_, value ? bit_ : 0);
#else
    const device_reference<Word> word(word_);
    word = (word.get() & ~(bit_ | unused_)) | (value ? bit_ : 0);
#endif
    return *this;
  }
  SLUICE_FN const bit_reference& operator=(const bit_reference& other) const {
    return *this = static_cast<bool>(other);
  }
  // NOLINTEND(misc-unconventional-assign-operator, *-unhandled-self-assignment)

private:
  Word* word_;
  std::uint32_t bit_;
  std::uint32_t unused_;
};

template <class Word> class basic_bit_span {
public:
  using is_device_range = void;
  using is_bit_range = void;
  using value_type = bool;
  using reference = bit_reference<Word>;

  basic_bit_span() = default;
  SLUICE_FN basic_bit_span(Word* words, std::size_t size) : words_(words), size_(size) {}

  /// Throws `shape_error` if the words hold fewer bits.
  basic_bit_span(span<Word> words, std::size_t size) : basic_bit_span(words.data(), size) {
    check_within("bit_span", "bits", 0, size, words.size() * word_bits);
  }

  template <std::same_as<std::uint32_t> Writable>
    requires std::is_const_v<Word>
  SLUICE_FN basic_bit_span(basic_bit_span<Writable> other) : basic_bit_span(other.data(), other.size()) {}

  [[nodiscard]] SLUICE_FN std::size_t size() const { return size_; }
  [[nodiscard]] SLUICE_FN bool empty() const { return size_ == 0; }
  [[nodiscard]] SLUICE_FN Word* data() const { return words_; }
  [[nodiscard]] SLUICE_FN span<Word> words() const { return {words_, (size_ + word_bits - 1) / word_bits}; }
  [[nodiscard]] SLUICE_FN basic_bit_span view() const { return *this; }

  SLUICE_FN reference operator[](std::size_t i) const {
    SLUICE_CHECK_INDEX(span, i, size_);
    const std::uint32_t bit = 1U << (i % word_bits);
    return {words_ + (i / word_bits), bit, i + 1 == size_ ? ~(bit | (bit - 1)) : 0};
  }

private:
  Word* words_ = nullptr;
  std::size_t size_ = 0;
};

} // namespace detail

/// `bit_span(words, n)` is a range of n bools. Element i is bit i % 32 of word i / 32. Whatever writes the last
/// element also clears the bits after it. Capture it in a lambda by value.
using bit_span = detail::basic_bit_span<std::uint32_t>;
using const_bit_span = detail::basic_bit_span<const std::uint32_t>;

} // namespace SLUICE_NAMESPACE
