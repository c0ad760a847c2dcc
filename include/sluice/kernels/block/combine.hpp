// `place = op(place, value)`, while other threads do the same.
#pragma once

#include <sluice/detail/bins.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> using atomic_word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

template <class T>
concept fills_a_word = plain_value<T> && sizeof(T) == sizeof(atomic_word<T>) && alignof(T) == sizeof(T);

template <class Op, class T>
concept hardware_addition = plain_addition<Op, T> && fills_a_word<T>;

template <class T> SLUICE_DEVICE void add_atomically(T& sum, T value) {
  using Native = std::conditional_t<std::floating_point<T>, T, atomic_word<T>>;
  simt::atomic_add(reinterpret_cast<Native*>(&sum), static_cast<Native>(value));
}

/// Calls `change(state)` while no other thread does, and leaves the state that it returns. A state is never `locked`.
template <class Fence, class Change> SLUICE_DEVICE void with_lock(unsigned* word, Fence fence, Change change) {
  constexpr unsigned locked = ~0U;
  for (;; simt::pause(20)) {
    if (const unsigned state = simt::atomic_exchange(word, locked); state != locked) {
      fence();
      const unsigned next = change(state);
      fence();
      simt::atomic_exchange(word, next);
      return;
    }
  }
}

/// A destination in global memory.
template <class Out, class Op> struct global_bins {
  using T = typename Out::value_type;
  static constexpr index_t lock_count = workspace::zeroed_bytes / sizeof(unsigned);

  Out out;
  mutable Op op;
  unsigned* locks; ///< For elements that no atomic can hold. Zero when they are free.

  SLUICE_DEVICE void combine(index_t bin, const T& value) const {
    constexpr bool in_memory = std::is_lvalue_reference_v<typename Out::reference>;
    if constexpr (in_memory && hardware_addition<Op, T>) {
      add_atomically(out.element(bin), value);
    } else if constexpr (in_memory && fills_a_word<T>) {
      auto* word = reinterpret_cast<atomic_word<T>*>(&out.element(bin));
      for (atomic_word<T> seen = *word, expected = ~seen; seen != expected;) {
        expected = seen;
        const auto combined = from_bytes<atomic_word<T>>(static_cast<T>(op(from_bytes<T>(seen), value)));
        seen = simt::atomic_compare_exchange(word, expected, combined);
      }
    } else {
      with_lock(
          locks + (bin & (lock_count - 1)), [] { simt::fence(); },
          [&](unsigned /*free*/) {
            assign(out.element(bin), op(read(out, bin), value));
            return 0U;
          });
    }
  }
};

/// A bin in shared memory. An operator need not have an identity, so it may be empty.
template <class T, class Op> struct local_bin {
  unsigned full;
  words_of<T> total;

  SLUICE_DEVICE void clear() { *this = {}; }
  [[nodiscard]] SLUICE_DEVICE partial<T> get() const { return {from_bytes<slot<T>>(total), full != 0}; }

  /// The words move by atomics, though the lock guards them, because racecheck knows nothing of locks.
  SLUICE_DEVICE void combine(const T& value, Op& op) {
    const auto exchange = [&](words_of<T> bits) {
      SLUICE_UNROLL
      for (std::size_t w = 0; w < sizeof(bits) / 4; ++w) {
        bits.at[w] = simt::atomic_exchange(&total.at[w], bits.at[w]);
      }
      return bits;
    };
    with_lock(
        &full, [] { simt::block_fence(); },
        [&](unsigned was_full) {
          exchange(
              from_bytes<words_of<T>>(was_full != 0 ? static_cast<T>(op(from_bytes<T>(exchange({})), value)) : value));
          return 1U;
        });
  }
};

template <class T, class Op>
  requires hardware_addition<Op, T>
struct local_bin<T, Op> {
  T total;

  SLUICE_DEVICE void clear() { total = static_cast<T>(-0.0F); } // The float that changes no sum.
  [[nodiscard]] SLUICE_DEVICE partial<T> get() const { return {from_bytes<slot<T>>(total), true}; }
  SLUICE_DEVICE void combine(T value, Op& /*op*/) { add_atomically(total, value); }
};

} // namespace SLUICE_NAMESPACE::detail
