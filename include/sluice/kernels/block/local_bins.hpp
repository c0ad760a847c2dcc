// A block's own bins in shared memory, for values of up to 8 bytes. Atomics change them, so there are no locks.
//
// Each kind of table has `bytes()`, and for every thread to call, with barriers between them: `clear(room, bins)`,
// `add(room, bin, value, bins)` and `flush(room, bins)`. `bins` is the destination. A `bin` may be one past its end.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/kernels/block/combine.hpp>
#include <sluice/kernels/warp/scan.hpp>

#include <cuda/std/bit>

namespace SLUICE_NAMESPACE::detail {

/// An operator need not have an identity, so one rare pattern of bits stands for an empty bin.
template <class T, class Op> struct local_bin {
  using word = std::conditional_t<(sizeof(T) > 4), unsigned long long, unsigned>;
  static constexpr auto empty = static_cast<word>(0xFFF5'A3C9'FFB6'D1E7);

  word bits;

  SLUICE_DEVICE void clear() { bits = empty; }
  [[nodiscard]] SLUICE_DEVICE partial<T> get() const { return {from_bytes<slot<T>>(bits), bits != empty}; }

  /// A total that has that very pattern goes on to the destination.
  template <class Bins> SLUICE_DEVICE void combine(index_t bin, const T& value, const Bins& bins) {
    const auto after = [&](word old) {
      const T total = old == empty ? value : bins(from_bytes<T>(old), value);
      word changed = 0;
      std::memcpy(&changed, &total, sizeof total);
      return changed;
    };
    word seen = simt::atomic_peek(&bits);
    word next = after(seen);
    if (next == seen && seen != empty) { // As is usual for a maximum.
      return;
    }
    for (word expected = seen; (seen = simt::atomic_compare_exchange(&bits, expected, next)) != expected;
         expected = seen) {
      next = after(seen);
    }
    if (sizeof(T) == sizeof(word) && next == empty && bin < bins.count()) {
      bins.combine(bin, from_bytes<T>(next));
    }
  }
};

template <class T, class Op>
  requires hardware_addition<Op, T>
struct local_bin<T, Op> {
  T total;

  SLUICE_DEVICE void clear() { total = static_cast<T>(-0.0F); } // The float that changes no sum.
  [[nodiscard]] SLUICE_DEVICE partial<T> get() const { return {from_bytes<slot<T>>(total), true}; }
  SLUICE_DEVICE void combine(index_t /*bin*/, T value, const auto& /*bins*/) { add_atomically(total, value); }
};

/// For few bins: copies of each, side by side. With 32 or more, each lane has its own and its own bank, so the keys may
/// be as skewed as they like.
template <class T, class Op, int Threads> struct copied_bins {
  using bin_type = local_bin<T, Op>;
  static constexpr bool holds_all = true;
  /// Shared memory adds these in one instruction, which is less than looking for runs costs.
  static constexpr bool folds_runs = !(hardware_addition<Op, T> && std::integral<T> && sizeof(T) == 4);

  int count;
  int copy_bits;
  unsigned stride = sizeof(bin_type) << copy_bits; ///< In bytes, so that one instruction finds a bin.
  partial<T>* left_over = nullptr; ///< Unless the destination `adds_natively`: `rows_of_block` rows of bins for each.

  [[nodiscard]] SLUICE_FN int rows_of_block() const { return copy_bits > 5 ? 1 << (copy_bits - 5) : 1; }
  [[nodiscard]] std::size_t bytes() const {
    return (static_cast<std::size_t>(count + 1) << copy_bits) * sizeof(bin_type);
  }

  SLUICE_DEVICE void clear(void* room, const auto& /*bins*/) const {
    for (int i = simt::thread_index(); i < (count + 1) << copy_bits; i += Threads) {
      static_cast<bin_type*>(room)[i].clear();
    }
  }

  template <class Bin> SLUICE_DEVICE void add(void* room, Bin bin, const T& value, const auto& bins) const {
    bin_type* const mine = static_cast<bin_type*>(room) + (simt::thread_index() & ((1 << copy_bits) - 1));
    advance_bytes(mine, static_cast<unsigned>(bin) * stride)->combine(static_cast<index_t>(bin), value, bins);
  }

  /// Each thread folds up to 32 copies of a bin, starting in a bank of its own.
  template <class Bins> SLUICE_DEVICE void flush(void* room, const Bins& bins) const {
    const int group_bits = copy_bits < 5 ? copy_bits : 5;
    for (int group = simt::thread_index(); group < count * rows_of_block(); group += Threads) {
      partial<T> total;
      for (int copy = 0; copy < 1 << group_bits; ++copy) {
        total.append(
            static_cast<bin_type*>(room)[(group << group_bits) + ((copy + group) & ((1 << group_bits) - 1))].get(),
            bins);
      }
      const int bin = group >> (copy_bits - group_bits);
      if constexpr (!Bins::adds_natively) {
        left_over[(((simt::block_index() * rows_of_block()) + (group & (rows_of_block() - 1))) * count) + bin] = total;
      } else if (total.any) {
        bins.combine(bin, *total);
      }
    }
  }
};

/// For twice as many counts: 16 bits each. The thread whose addition overflows one puts that right in the destination.
template <int Threads> struct halved_bins {
  static constexpr bool holds_all = true;
  static constexpr bool folds_runs = true;
  static constexpr unsigned half = 1U << 16U;

  int count;

  [[nodiscard]] std::size_t bytes() const { return (static_cast<std::size_t>(count / 2) + 1) * sizeof(unsigned); }

  SLUICE_DEVICE void clear(void* room, const auto& /*bins*/) const {
    for (int i = simt::thread_index(); i <= count / 2; i += Threads) {
      static_cast<unsigned*>(room)[i] = 0;
    }
  }

  template <class Bin, class Bins>
  SLUICE_DEVICE void add(void* room, Bin given, unsigned value, const Bins& bins) const {
    const auto bin = static_cast<unsigned>(given);
    const auto put = [&](unsigned into, index_t amount) {
      if (into < static_cast<unsigned>(count)) {
        bins.combine(into, amount);
      }
    };
    const unsigned amount = (value % half) << (bin % 2 * 16);
    const unsigned old = simt::atomic_add(static_cast<unsigned*>(room) + (bin / 2), amount);
    if (((old & 0x8000'8000U) | (value & 0xFFFF'8000U)) == 0) { // Two numbers of 15 bits make at most 16.
      return;
    }
    if (value >= half) {
      put(bin, value - (value % half));
    }
    if ((old % half) + (amount % half) >= half) { // It has carried into its neighbour.
      put(bin, half);
      put(bin + 1, -1);
    }
    if (old + amount < old) {
      put(bin | 1U, half);
    }
  }

  SLUICE_DEVICE void flush(void* room, const auto& bins) const {
    for (int bin = simt::thread_index(); bin < count; bin += Threads) {
      if (const unsigned total = (static_cast<unsigned*>(room)[bin / 2] >> (bin % 2 * 16)) % half; total != 0) {
        bins.combine(bin, total);
      }
    }
  }
};

/// A place in a table that stands for the first bin to ask for it. A common key asks early, and so gets one.
struct claim {
  static constexpr unsigned free = ~0U;
  unsigned owner;

  /// Of `2^bits` places, the one for a bin.
  SLUICE_DEVICE static unsigned place_of(std::uint64_t bin, int bits) {
    return high_product(static_cast<unsigned>(bin) * 0x9E37'79B9U, 1U << bits);
  }

  SLUICE_DEVICE bool is_for(std::uint64_t bin) {
    const auto asking = static_cast<unsigned>(bin);
    unsigned old = simt::atomic_peek(&owner);
    if (old == free && bin < free) {
      old = simt::atomic_compare_exchange(&owner, free, asking);
    }
    return bin < free && (old == free || old == asking);
  }
};

/// For more bins than fit: each lane has places for some, and the rest go straight to the destination.
template <class T, class Op, int Threads> struct cached_bins {
  using bin_type = local_bin<T, Op>;
  static constexpr bool holds_all = false;
  static constexpr bool folds_runs = true;
  static constexpr std::size_t place_bytes = warp_size * (sizeof(bin_type) + sizeof(claim));

  int bits;

  [[nodiscard]] std::size_t bytes() const { return place_bytes << bits; }

  SLUICE_DEVICE void clear(void* room, const auto& /*bins*/) const {
    for (int i = simt::thread_index(); i < warp_size << bits; i += Threads) {
      static_cast<bin_type*>(room)[i].clear();
      claims(room)[i].owner = claim::free;
    }
  }

  SLUICE_DEVICE void add(void* room, std::uint64_t bin, const T& value, const auto& bins) const {
    if (static_cast<index_t>(bin) == bins.out.extent()) {
      return;
    }
    if (const unsigned i = (claim::place_of(bin, bits) * warp_size) + lane_index(); claims(room)[i].is_for(bin)) {
      static_cast<bin_type*>(room)[i].combine(static_cast<index_t>(bin), value, bins);
    } else {
      bins.combine(static_cast<index_t>(bin), value);
    }
  }

  /// The lanes that have the first one's bin go together.
  SLUICE_DEVICE void flush(void* room, const auto& bins) const {
    for (int i = simt::thread_index(); i < warp_size << bits; i += Threads) {
      const unsigned bin = claims(room)[i].owner;
      const partial<T> mine = static_cast<bin_type*>(room)[i].get();
      const bool holds = bin != claim::free && mine.any;
      const unsigned common = simt::shuffle_word(bin, cuda::std::countr_zero(simt::ballot(holds)) % warp_size);
      const partial<T> together = warp_merge(partial<T>{mine.held, holds && bin == common}, bins);
      if (holds && bin != common) {
        bins.combine(bin, *mine);
      }
      if (lane_index() == 0 && together.any) {
        bins.combine(common, *together);
      }
    }
  }

private:
  SLUICE_DEVICE claim* claims(void* room) const {
    return reinterpret_cast<claim*>(static_cast<bin_type*>(room) + (warp_size << bits));
  }
};

} // namespace SLUICE_NAMESPACE::detail
