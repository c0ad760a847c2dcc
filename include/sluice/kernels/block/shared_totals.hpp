// Running totals of any size in shared memory, which any thread of the block may change.
#pragma once

#include <sluice/kernels/block/local_bins.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A large total has a lock. The first words of all lie side by side, then the second, to spread over the banks.
template <class T, class Op> struct shared_totals {
  static constexpr int word_count = (sizeof(T) + 7) / 8;
  static constexpr std::size_t place_bytes = (8 * word_count) + sizeof(unsigned);

  void* room;
  unsigned places;

  SLUICE_DEVICE void clear(unsigned place) const { *lock(place) = empty; }

  /// Once no thread changes it.
  [[nodiscard]] SLUICE_DEVICE partial<T> get(unsigned place) const { return read(place, *lock(place)); }

  SLUICE_DEVICE void add(unsigned place, index_t /*bin*/, const T& value, const auto& bins) const {
    for (;; simt::pause(0)) {
      if (const unsigned was = simt::atomic_exchange(lock(place), held); was != held) {
        simt::block_fence();
        partial<T> total = read(place, was);
        total.append(value, bins);
        const auto bits = from_bytes<image>(to_words(total.held));
        SLUICE_UNROLL
        for (int i = 0; i < word_count; ++i) {
          simt::atomic_exchange(word(i, place), bits.at[i]);
        }
        simt::release_to_block(lock(place), filled);
        return;
      }
    }
  }

private:
  static constexpr unsigned empty = 0;
  static constexpr unsigned filled = 1;
  static constexpr unsigned held = 2;

  struct image {
    unsigned long long at[word_count];
  };

  [[nodiscard]] SLUICE_DEVICE unsigned long long* word(int number, unsigned place) const {
    return static_cast<unsigned long long*>(room) + (number * places) + place;
  }
  [[nodiscard]] SLUICE_DEVICE unsigned* lock(unsigned place) const {
    return reinterpret_cast<unsigned*>(word(word_count, 0)) + place;
  }
  [[nodiscard]] SLUICE_DEVICE partial<T> read(unsigned place, unsigned state) const {
    image bits;
    SLUICE_UNROLL
    for (int i = 0; i < word_count; ++i) {
      bits.at[i] = simt::atomic_peek(word(i, place));
    }
    return {from_bytes<slot<T>>(bits), state == filled};
  }
};

template <class T, class Op>
  requires(sizeof(T) <= 8)
struct shared_totals<T, Op> {
  static constexpr std::size_t place_bytes = sizeof(local_bin<T, Op>);

  void* room;
  unsigned places;

  SLUICE_DEVICE void clear(unsigned place) const { at(place).clear(); }
  [[nodiscard]] SLUICE_DEVICE partial<T> get(unsigned place) const { return at(place).get(); }
  SLUICE_DEVICE void add(unsigned place, index_t bin, const T& value, const auto& bins) const {
    at(place).combine(bin, value, bins);
  }

private:
  [[nodiscard]] SLUICE_DEVICE local_bin<T, Op>& at(unsigned place) const {
    return static_cast<local_bin<T, Op>*>(room)[place];
  }
};

} // namespace SLUICE_NAMESPACE::detail
