// `place = op(place, value)`, while other threads do the same.
#pragma once

#include <sluice/detail/bins.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/detail/words_of_state.hpp>
#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Op, class T>
concept hardware_addition = plain_addition<Op, T> && fills_a_word<T>;

template <class T> SLUICE_DEVICE void add_atomically(T& sum, T value) {
  using Native = std::conditional_t<std::floating_point<T>, T, atomic_word<T>>;
  simt::atomic_add(reinterpret_cast<Native*>(&sum), static_cast<Native>(value));
}

template <fills_a_word T, class Op> SLUICE_DEVICE void combine_atomically(T& place, const T& value, Op& op) {
  if constexpr (hardware_addition<std::remove_const_t<Op>, T>) {
    add_atomically(place, value);
  } else {
    auto* word = reinterpret_cast<atomic_word<T>*>(&place);
    for (atomic_word<T> seen = *word, expected = ~seen; seen != expected;) {
      expected = seen;
      const auto combined = from_bytes<atomic_word<T>>(static_cast<T>(op(from_bytes<T>(seen), value)));
      seen = combined == seen ? seen : simt::atomic_compare_exchange(word, expected, combined);
    }
  }
}

/// Calls `change()` while no other thread does. `word` is zero while the lock is free.
template <class Change> SLUICE_DEVICE void with_lock(unsigned* word, Change change) {
  for (;; simt::pause(20)) {
    if (simt::atomic_exchange(word, 1) == 0) {
      simt::fence();
      change();
      simt::fence();
      simt::atomic_exchange(word, 0);
      return;
    }
  }
}

/// A destination in global memory.
template <class Out, class Op> struct global_bins {
  using T = typename Out::value_type;
  using operation = Op;
  static constexpr index_t lock_count = workspace::zeroed_bytes / sizeof(unsigned);

  static constexpr bool in_memory = std::is_lvalue_reference_v<typename Out::reference>;
  /// Otherwise threads that meet at a bin take turns, each with a trip to memory.
  static constexpr bool adds_natively = in_memory && hardware_addition<Op, T>;
  static constexpr bool takes_locks = !in_memory || !(comes_apart<Op> || fills_a_word<T>);

  Out out;
  mutable Op op;
  unsigned* locks; ///< For elements that no atomic can hold. Zero when they are free.

  [[nodiscard]] SLUICE_DEVICE index_t count() const { return out.extent(); }

  /// The operator on values on their way here, which may be of another type.
  template <class V> SLUICE_DEVICE V operator()(const V& a, const V& b) const { return static_cast<V>(op(a, b)); }

  template <class V> SLUICE_DEVICE void combine(index_t bin, const V& given) const {
    const T value = convert<T>(given);
    if constexpr (takes_locks) {
      with_lock(locks + (bin & (lock_count - 1)), [&] { assign(out.element(bin), op(read(out, bin), value)); });
    } else if constexpr (comes_apart<Op>) {
      op.for_each_word(out.element(bin), value,
                       [](auto& word, const auto& more, const auto& how) { combine_atomically(word, more, how); });
    } else {
      combine_atomically(out.element(bin), value, op);
    }
  }
};

template <class Out, class Op>
global_bins<Out, Op> shared_by_blocks(const call& running, const Out& out, const Op& op) {
  return {out, op, static_cast<unsigned*>(running.borrow_workspace().zeroed)};
}

} // namespace SLUICE_NAMESPACE::detail
