// Values parked in shared memory, so that a block can load them side by side and then give each thread a run.
#pragma once

#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/wide_access.hpp>

namespace SLUICE_NAMESPACE::detail {

/// An array in shared memory. A pack at a multiple of its size moves in one access.
template <class T> class stash {
  template <int N> using wide = wide_access<T, N, memory_space::shared>;

public:
  SLUICE_DEVICE explicit stash(void* memory) : slots_(static_cast<slot<T>*>(memory)) {}

  SLUICE_DEVICE const T& operator[](int i) const { return slots_[i].value; }
  SLUICE_DEVICE void set(int i, const T& value) const { slots_[i].set(value); }

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<T, N> pack_at(int i) const {
    if constexpr (wide<N>::pays) {
      return wide<N>::load(&slots_[i].value);
    } else {
      return *reinterpret_cast<const pack<T, N>*>(slots_ + i);
    }
  }

  template <int N> SLUICE_DEVICE void set_pack(int i, const pack<T, N>& values) const {
    if constexpr (wide<N>::pays) {
      wide<N>::store(&slots_[i].value, values);
    } else {
      ::new (static_cast<void*>(slots_ + i)) pack<T, N>(values);
    }
  }

private:
  slot<T>* slots_;
};

/// The fold of `state_at(k)` for each k below `count`.
template <class State, class Op, class StateAt>
SLUICE_DEVICE partial<State> fold_run(int count, const Op& op, StateAt state_at) {
  partial<State> total;
  if (count > 0) {
    total.append(state_at(0), op);
    for (int k = 1; k < count; ++k) {
      total.held.set(op(*total, state_at(k)));
    }
  }
  return total;
}

} // namespace SLUICE_NAMESPACE::detail
