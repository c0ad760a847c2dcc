// Values parked in shared memory, so that a block can load them side by side and then give each thread a run.
#pragma once

#include <sluice/kernels/block/packs.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Skips a word after every 128 bytes, so that threads a power of two apart use different banks.
template <class T> class stash {
  static constexpr int line = values_in<T>(128);
  static constexpr int gap = values_in<T>(4);

public:
  static constexpr std::size_t bytes_for(index_t count) { return (count + (count / line * gap)) * sizeof(T); }

  SLUICE_DEVICE explicit stash(void* memory) : slots_(static_cast<slot<T>*>(memory)) {}

  SLUICE_DEVICE const T& operator[](int i) const { return at(i).value; }
  SLUICE_DEVICE void set(int i, const T& value) const { at(i).set(value); }

private:
  [[nodiscard]] SLUICE_DEVICE slot<T>& at(unsigned i) const { return slots_[i + (i / line * gap)]; }

  slot<T>* slots_;
};

/// How a thread's part of a stash of `T`s is loaded from some views: at most 128 bytes, in at most 32 values.
template <class T, class Tuning, class... Views> struct staged_packs {
  static constexpr int size = std::min(common_pack_size<Views...>, values_in<T>(32));
  static constexpr int count = std::min({Tuning::packs, values_in<T>(128) / size, 32 / size});
  static constexpr int per_thread = size * count;
};

} // namespace SLUICE_NAMESPACE::detail
