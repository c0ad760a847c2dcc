// A bit for each element that ends its segment. Reading one is far quicker than searching the offsets.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/detail/views/bits.hpp>
#include <sluice/detail/views/generate.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Each word of bits, set for the elements outside the segments, so that no operator ever joins two of those.
template <class Offsets> struct bits_outside {
  using value_type = std::uint32_t;
  Offsets offsets;

  SLUICE_DEVICE std::uint32_t operator()(index_t word) const {
    const auto below = [&](index_t element) {
      const index_t count = element - (word * word_bits);
      return count <= 0 ? 0U : low_bits(static_cast<int>(count < word_bits ? count : word_bits));
    };
    return below(offsets[0]) | ~below(offsets[offsets.count]);
  }
};

/// Each segment's last element, or -1 if it has none.
template <class Offsets> struct last_of_segment {
  using value_type = index_t;
  Offsets offsets;

  SLUICE_DEVICE index_t operator()(index_t s) const { return offsets[s] < offsets[s + 1] ? offsets[s + 1] - 1 : -1; }
};

struct set_bit {
  std::uint32_t* words;

  SLUICE_DEVICE void operator()(index_t /*segment*/, index_t element) const {
    if (element >= 0) {
      const std::uint32_t bit = 1U << (element % word_bits);
      update_bits(words + (element / word_bits), bit, bit);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `use(view)`, with a view of those bits for `elements` elements.
template <class Call, class Offsets, class Use>
void with_segment_ends(const Call& running, const Offsets& offsets, index_t elements, Use use) {
  const index_t count = ceil_div(elements, word_bits);
  const auto words = buffer<std::uint32_t>::scratch(running, count);
  write(running, generate_view(bits_outside<Offsets>{offsets}, count), memory_view(words.view()));
  write(running, search_each(last_of_segment<Offsets>{offsets}, offsets.count),
        sink_view<index_t, set_bit, 1>({words.data()}, offsets.count));
  use(bits_view(const_bit_span(words.data(), static_cast<std::size_t>(elements))));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
