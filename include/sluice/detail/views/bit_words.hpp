// The words of a bit mask, so that 32 elements are handled at once.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/views/iota.hpp>
#include <sluice/views/transform.hpp>
#include <sluice/views/zip.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

struct clear_unused_bits {
  index_t size;

  SLUICE_DEVICE std::uint32_t operator()(std::uint32_t word, index_t number) const {
    return number == size / word_bits ? word & low_bits(size % word_bits) : word;
  }
};

/// The words of a mask of `size` bits, with those past its end cleared.
template <device_range Words> auto within_mask(Words&& words, std::size_t size) {
  const auto numbers = views::iota(words.size());
  return transform_view(views::zip(std::forward<Words>(words), numbers), clear_unused_bits{static_cast<index_t>(size)});
}

template <class R>
concept whole_mask = one_of<view_t<R&>, bits_view<std::uint32_t>, bits_view<const std::uint32_t>>;

struct count_ones {
  SLUICE_DEVICE int operator()(std::uint32_t word) const { return cuda::std::popcount(word); }
};

} // namespace SLUICE_NAMESPACE::detail
