// Gives each tile the fold of all the tiles before it, within a single launch.
#pragma once

#include <sluice/kernels/block/node.hpp>
#include <sluice/kernels/warp/scan.hpp>

namespace SLUICE_NAMESPACE::detail {

// Each tile publishes two nodes: its own total as soon as it has one, and later the fold of all tiles up to
// and including itself. It reads a window of the tiles just before it: that running fold from the first of
// them, and the totals of the rest. So totals are always combined in the same grouping, and float results
// repeat bit for bit.
template <class T> class look_back {
  using tuning = look_back_tuning;
  static constexpr int window = tuning::window;
  static constexpr int reading_warps = ceil_div(window, warp_size);
  static constexpr int node_words = round_up(node<T>::size, tuning::node_bytes / 8);
  static constexpr int counter_words = 16; // A cache line, so that polls do not queue behind tickets.

  struct never {
    SLUICE_DEVICE bool operator()(const T& /*total*/) const { return false; }
  };

public:
  struct shared {
    partial<T> of_warp[reading_warps];
    unsigned ticket;
  };

  /// For `chains` separate sequences of `tiles` tiles each. `storage` must outlive the launch call.
  /// A few nodes fit in the workspace, which the launch then leaves zeroed: that saves a memset.
  look_back(const call& running, buffer<std::uint64_t>& storage, index_t chains, index_t tiles)
      : size_(counter_words + (chains * tiles * 2 * node_words)), tiles_(static_cast<int>(tiles)),
        borrowed_(static_cast<std::size_t>(size_) * 8 <= workspace::zeroed_bytes) {
    if (tiles > 1 && borrowed_) {
      words_ = static_cast<std::uint64_t*>(running.borrow_workspace().zeroed);
    } else if (tiles > 1) {
      storage = buffer<std::uint64_t>::scratch(running, size_);
      running.set_bytes(storage.data(), 0, storage.size() * 8);
      words_ = storage.data();
    }
  }

  /// This block's tile. Every thread calls it.
  SLUICE_DEVICE index_t take_ticket(shared& memory) const {
    if (tiles_ == 1) {
      return simt::block_index();
    }
    if (const index_t later = simt::block_index() + tuning::warm_ahead;
        simt::thread_index() == 0 && later < simt::block_count()) {
      simt::keep_cached(total_of(later));
      simt::keep_cached(fold_to(later));
    }
    return detail::take_ticket(counter(0), memory.ticket);
  }

  /// Publishes this tile's `total`, and returns the fold of the tiles before it. Every thread calls it, once.
  /// With `in_order`, all that those tiles did before they published happens before this returns.
  /// A total that `restarts` is one that `op` returns whatever came before it, which cuts the chain short.
  template <class Op, class Restarts = never>
  SLUICE_DEVICE partial<T> fold_before(shared& memory, index_t chain, int tile, const T& total, const Op& op,
                                       bool in_order = false, Restarts restarts = {}) const {
    if (tiles_ == 1) {
      return {};
    }
    const index_t self = (chain * tiles_) + tile;
    const int thread = simt::thread_index();
    if (thread == 0) {
      node<T>(total_of(self)).publish(total, in_order);
      if (restarts(total)) {
        node<T>(fold_to(self)).publish(total, in_order);
      }
    }
    if (warp_index() < reading_warps) {
      partial<T> seen;
      if (restarts(total) && tile > 0) { // Then the tile before it is likely to as well.
        seen.held = node<T>(total_of(self - 1)).wait(in_order);
        seen.any = restarts(*seen);
      }
      if (seen.any) {
        seen.any = warp_index() == 0;
      } else {
        seen = fold_window(self, tile, op, in_order);
      }
      if (lane_index() == 0) {
        memory.of_warp[warp_index()] = seen;
      }
    }
    simt::barrier();

    partial<T> before;
    SLUICE_UNROLL
    for (const partial<T>& part : memory.of_warp) {
      before.append(part, op);
    }
    if (thread == 0 && before.any && !restarts(total)) {
      node<T>(fold_to(self)).publish(op(*before, total), in_order);
    }
    if (borrowed_ && warp_index() == 0) {
      zero_if_last();
    }
    return before;
  }

  /// The same for this warp, from the totals of the tile's warps in shared memory. `T{}` is the fold of nothing.
  template <int Warps, class Op, class Restarts = never>
  SLUICE_DEVICE T fold_before_warp(shared& memory, index_t tile, const T (&of_warp)[Warps], const Op& op,
                                   bool in_order = false, Restarts restarts = {}) const {
    T before{};
    T total{};
    const auto pass = [&](int w) {
      if (w == warp_index()) {
        before = total;
      }
      total = op(total, of_warp[w]);
    };
    if constexpr (sizeof(T) <= 24) {
      SLUICE_UNROLL
      for (int w = 0; w < Warps; ++w) {
        pass(w);
      }
    } else { // Only the warps that read the window need the tile's total.
      SLUICE_DO_NOT_UNROLL
      for (int w = 0; w < Warps && (w <= warp_index() || warp_index() < reading_warps); ++w) {
        pass(w);
      }
    }
    if (const partial<T> earlier = fold_before(memory, 0, static_cast<int>(tile), total, op, in_order, restarts);
        earlier.any) {
      before = op(*earlier, before);
    }
    return before;
  }

private:
  /// This warp's part of the window.
  template <class Op> SLUICE_DEVICE partial<T> fold_window(index_t self, int tile, const Op& op, bool in_order) const {
    const int thread = simt::thread_index();
    const int count = tile < window ? tile : window;
    partial<T> seen;
    if (thread < count) {
      const index_t other = self - count + thread;
      simt::pause(tuning::first_pause_ns);
      seen = {node<T>(thread == 0 && tile > window ? fold_to(other) : total_of(other)).wait(in_order), true};
    }
    simt::warp_barrier();
    return warp_reduce(seen, op);
  }

  SLUICE_DEVICE unsigned* counter(int which) const { return reinterpret_cast<unsigned*>(words_) + which; }
  SLUICE_DEVICE std::uint64_t* total_of(index_t tile) const { return words_ + counter_words + (tile * node_words); }
  SLUICE_DEVICE std::uint64_t* fold_to(index_t tile) const { return total_of(simt::block_count() + tile); }

  /// One warp of each block calls it when its block is done with the nodes.
  SLUICE_DEVICE void zero_if_last() const {
    bool last = false;
    if (lane_index() == 0) {
      simt::fence();
      last = simt::atomic_add(counter(1), 1) + 1 == simt::block_count();
      simt::fence();
    }
    simt::warp_barrier();
    if (simt::ballot(last) != 0) {
      for (index_t w = lane_index() * 2; w < size_; w += warp_size * 2) {
        simt::store<4>(words_ + w, {});
      }
    }
  }

  std::uint64_t* words_ = nullptr;
  index_t size_;
  int tiles_;
  bool borrowed_;
};

} // namespace SLUICE_NAMESPACE::detail
