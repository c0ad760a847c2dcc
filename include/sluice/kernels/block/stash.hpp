// Values parked in shared memory, so that a block can load them side by side and then give each thread a run.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/wide_access.hpp>

namespace SLUICE_NAMESPACE::detail {

/// An array in shared memory. A pack at a multiple of its size moves in one access.
template <class T> class stash {
  template <int N> using wide = wide_access<T, N, memory_space::shared>;

public:
  SLUICE_DEVICE explicit stash(void* memory) : slots_(static_cast<slot<T>*>(memory)) {}

  SLUICE_DEVICE const T& operator[](int i) const { return slots_[i].value; }
  [[nodiscard]] SLUICE_DEVICE void* room_at(int i) const { return slots_ + i; }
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

  /// For packs that only their own lane reads back, at a multiple of the warp's size times `N`, plus the lane's place.
  /// Whole, packs of an even number of accesses would meet in the banks, so their pieces lie side by side instead.
  template <int N> [[nodiscard]] SLUICE_DEVICE pack<T, N> own_pack_at(int i) const {
    if constexpr (N * sizeof(T) % 32 == 0) {
      slot<pieces<N>> all;
      SLUICE_UNROLL
      for (int p = 0; p < pieces<N>::count; ++p) {
        all.value.at[p] = simt::load_shared<4>(first_piece<N>(i) + (p * warp_size));
      }
      return from_bytes<pack<T, N>>(all.value);
    } else {
      return pack_at<N>(i);
    }
  }

  template <int N> SLUICE_DEVICE void set_own_pack(int i, const pack<T, N>& values) const {
    if constexpr (N * sizeof(T) % 32 == 0) {
      const auto all = from_bytes<pieces<N>>(to_words(values));
      SLUICE_UNROLL
      for (int p = 0; p < pieces<N>::count; ++p) {
        simt::store_shared<4>(first_piece<N>(i) + (p * warp_size), all.at[p]);
      }
    } else {
      set_pack(i, values);
    }
  }

private:
  template <int N> struct pieces {
    static constexpr int count = N * sizeof(T) / 16;
    words<4> at[count];
  };

  template <int N> [[nodiscard]] SLUICE_DEVICE words<4>* first_piece(int i) const {
    return reinterpret_cast<words<4>*>(slots_ + (i - (lane_index() * N))) + lane_index();
  }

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

/// Calls `write(k, result)` for each k below `count`, with the scan of `state_at` that goes on from `so_far`.
template <scan_kind Kind, class Reducer, class StateAt, class Write>
SLUICE_DEVICE void scan_run(partial<typename Reducer::state> so_far, int count, const Reducer& reducer,
                            StateAt state_at, Write write) {
  const auto scan_element = [&](int k, partial<typename Reducer::state> before) {
    so_far = before;
    so_far.append(state_at(k), reducer);
    const auto wanted = Kind == scan_kind::inclusive ? so_far : before;
    write(k, wanted.any ? reducer.finish(*wanted, 0) : reducer.empty());
  };
  if (count > 0) {
    scan_element(0, so_far);
  }
  for (int k = 1; k < count; ++k) {
    scan_element(k, {so_far.held, true});
  }
}

/// The pack in which `T`s go between `Views` and a stash. Longer ones are slow where they are misaligned.
template <class T, class... Views>
inline constexpr int stashed_pack_size = std::min(common_pack_size<Views...>, values_in<T>(32));

} // namespace SLUICE_NAMESPACE::detail
