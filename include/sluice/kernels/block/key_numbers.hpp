// A table in shared memory that numbers the first keys that a block meets.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/detail/key_code.hpp>
#include <sluice/kernels/warp/lanes.hpp>

#include <cuda/std/__algorithm/min.h>

namespace SLUICE_NAMESPACE::detail {

// A slot holds only a number, under 16 bits of its key's hash, so slots can be many. A key tries two that are far
// apart, and seldom has to go on from the second. The thread that wins a slot marks it as pending, takes the next
// number, stores the key under that, and then fills the slot.
template <hashable Key> struct key_numbers {
  using code = key_code<Key>;

  unsigned* used; ///< It may pass `capacity`.
  unsigned* tagged;
  unsigned long long* codes; ///< `capacity + 1` keys. The last can be read in place of a test, and means nothing.
  unsigned slot_count;
  unsigned capacity; ///< Under 65,534. It stands for no number too.

  template <int Threads> SLUICE_DEVICE void clear() const {
    for (unsigned slot = simt::thread_index(); slot < slot_count; slot += Threads) {
      tagged[slot] = free;
    }
    if (simt::thread_index() == 0) {
      *used = 0;
    }
  }

  /// How many keys have numbers, once no thread is adding any.
  [[nodiscard]] SLUICE_DEVICE unsigned size() const { return *used < capacity ? *used : capacity; }

  [[nodiscard]] SLUICE_DEVICE code code_of(unsigned number) const {
    code held;
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      held.at[i] = simt::atomic_peek(codes + (number * code::length) + i);
    }
    return held;
  }

  /// The key's number if it is in one of its first two slots, or else `capacity`. It has no branch.
  [[nodiscard]] SLUICE_DEVICE unsigned likely_number(const code& key) const {
    const std::uint32_t hash = key.short_hash();
    const unsigned first = simt::atomic_peek(tagged + first_slot(hash)) ^ tag_of(hash);
    const unsigned second = simt::atomic_peek(tagged + second_slot(hash)) ^ tag_of(hash);
    const unsigned number = cuda::std::min(cuda::std::min(first, second), capacity);
    return code_of(number) == key ? number : capacity;
  }

  /// The key's number, which may be new, or `capacity` if there is no room.
  [[nodiscard]] SLUICE_DEVICE unsigned number_of(const code& key) const {
    const std::uint32_t hash = key.short_hash();
    unsigned slot = first_slot(hash);
    unsigned next = second_slot(hash);
    SLUICE_DO_NOT_UNROLL
    for (;;) {
      const unsigned held = simt::atomic_peek(tagged + slot);
      if (held < pending) {
        if (const unsigned number = held ^ tag_of(hash); number < capacity && code_of(number) == key) {
          return number;
        }
        slot = next;
        next = next + 1 == slot_count ? 0 : next + 1;
      } else if (held == pending) {
        simt::pause(0);
      } else if (simt::atomic_peek(used) >= capacity) {
        if (simt::atomic_peek(tagged + slot) == free) { // Or this very key may have had the last number.
          return capacity;
        }
      } else if (simt::atomic_compare_exchange(tagged + slot, free, pending) == free) {
        return publish(slot, key, hash);
      }
    }
  }

private:
  static constexpr unsigned free = ~0U;
  static constexpr unsigned pending = free - 1;

  SLUICE_DEVICE static unsigned tag_of(std::uint32_t hash) { return hash << 16U; }
  [[nodiscard]] SLUICE_DEVICE unsigned first_slot(std::uint32_t hash) const { return high_product(hash, slot_count); }
  [[nodiscard]] SLUICE_DEVICE unsigned second_slot(std::uint32_t hash) const { return first_slot(hash * 0x2C1B'3C6DU); }

  [[nodiscard]] SLUICE_DEVICE unsigned publish(unsigned slot, const code& key, std::uint32_t hash) const {
    const unsigned number = simt::atomic_add(used, 1);
    if (number >= capacity) {
      simt::atomic_exchange(tagged + slot, free);
      return capacity;
    }
    SLUICE_UNROLL
    for (int i = 0; i < code::length; ++i) {
      simt::atomic_exchange(codes + (number * code::length) + i, key.at[i]);
    }
    simt::release_to_block(tagged + slot, tag_of(hash) | number);
    return number;
  }
};

} // namespace SLUICE_NAMESPACE::detail
