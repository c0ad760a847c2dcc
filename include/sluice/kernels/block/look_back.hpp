// Gives each tile the fold of all the tiles before it, within a single launch.
#pragma once

#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_NAMESPACE::detail {

// Tile totals are the leaves of a tree with 32 children to a node, and the last tile under a node
// publishes that node's total. The tiles before any one are covered by the left siblings along its path
// to the root, so one warp for each level reads at most 32 nodes. No tile waits for a chain of others,
// and totals are always combined in the same grouping, so float results repeat bit for bit.
//
// A node is written once, as 64-bit words that each carry 32 bits of the value and a ready bit. A reader
// that sees every ready bit has the whole value, with no fence.
template <class T, int Threads> class look_back {
  static constexpr int bits = look_back_tuning::fan_in_bits;
  static constexpr int last_child = (1 << bits) - 1;
  static constexpr int most_levels = (31 + bits - 1) / bits;
  static constexpr int warps = Threads / warp_size;
  static constexpr int node_words = sizeof(words_of<T>) / 4;
  static constexpr std::uint64_t ready = std::uint64_t{1} << 32U;

public:
  struct shared {
    slot<T> left_of_path[most_levels];
    unsigned ticket;
  };

  /// For `chains` separate sequences of `tiles` tiles each. `storage` must outlive the launch call.
  look_back(const call& running, buffer<std::uint64_t>& storage, index_t chains, index_t tiles)
      : tiles_(static_cast<int>(tiles)) {
    for (index_t nodes = tiles; nodes > 1; nodes = ceil_div(nodes, last_child + 1)) {
      chain_words_ += nodes * node_words;
      ++levels_;
    }
    if (levels_ > 0) {
      storage = buffer<std::uint64_t>::scratch(running, ticket_words + (chains * chain_words_));
      running.set_bytes(storage.data(), 0, storage.size() * sizeof(std::uint64_t));
      words_ = storage.data();
    }
  }

  /// Numbers the blocks in the order in which they start, which CUDA does not promise for `block_index`.
  /// So a tile only ever waits for tiles that are running. Every thread calls it.
  SLUICE_DEVICE index_t take_ticket(shared& memory) const {
    if (levels_ == 0) {
      return simt::block_index();
    }
    if (simt::thread_index() == 0) {
      memory.ticket = simt::atomic_add(reinterpret_cast<unsigned*>(words_), 1);
    }
    simt::barrier();
    return memory.ticket;
  }

  /// Publishes this tile's `total`, and returns the fold of the tiles before it. Every thread calls it.
  /// With `in_order`, all that those tiles did before they published happens before this returns.
  template <class Op>
  SLUICE_DEVICE partial<T> fold_before(shared& memory, index_t chain, int tile, const T& total, const Op& op,
                                       bool in_order = false) const {
    std::uint64_t* nodes = words_ + (levels_ > 0 ? ticket_words + (chain * chain_words_) : 0);
    if (warp_index() == warps - 1 && tile + 1 < tiles_) {
      publish_path(nodes, tile, total, op, in_order);
    }
    for (int level = warp_index(); level < levels_; level += warps) {
      const partial<T> left = fold_left_siblings(nodes, level, tile, op, in_order);
      if (lane_index() == 0) {
        memory.left_of_path[level] = left.held;
      }
    }
    simt::barrier();

    partial<T> before;
    for (int level = levels_ - 1; level >= 0; --level) {
      if (child_number(tile, level) > 0) {
        before.append(memory.left_of_path[level].value, op);
      }
    }
    return before;
  }

private:
  static constexpr index_t ticket_words = 16; // A cache line, so that polls do not queue behind tickets.

  SLUICE_DEVICE static int child_number(int tile, int level) { return (tile >> (bits * level)) & last_child; }

  /// The node above `tile` at `level`, or that many nodes to its left.
  SLUICE_DEVICE std::uint64_t* node(std::uint64_t* nodes, int level, int tile, int leftwards = 0) const {
    index_t index = (tile >> (bits * level)) - leftwards;
    for (int below = 0; below < level; ++below) {
      index += ((tiles_ - 1) >> (bits * below)) + 1;
    }
    return nodes + (index * node_words);
  }

  template <class Op>
  SLUICE_DEVICE void publish_path(std::uint64_t* nodes, int tile, const T& total, const Op& op, bool in_order) const {
    partial<T> subtree;
    subtree.append(total, op);
    for (int level = 0;; ++level) {
      if (lane_index() == 0) {
        if (in_order) {
          simt::fence();
        }
        const auto payload = from_bytes<words_of<T>>(*subtree);
        SLUICE_UNROLL
        for (int w = 0; w < node_words; ++w) {
          simt::atomic_store(node(nodes, level, tile) + w, ready | payload.at[w]);
        }
      }
      if (child_number(tile, level) != last_child) {
        return;
      }
      partial<T> parent = fold_left_siblings(nodes, level, tile, op, in_order);
      parent.append(subtree, op);
      subtree = parent;
    }
  }

  template <class Op>
  SLUICE_DEVICE partial<T> fold_left_siblings(std::uint64_t* nodes, int level, int tile, const Op& op,
                                              bool in_order) const {
    const int leftwards = child_number(tile, level) - lane_index();
    partial<T> sibling;
    if (leftwards > 0) {
      sibling = {wait_for(node(nodes, level, tile, leftwards)), true};
      if (in_order) {
        simt::fence();
      }
    }
    simt::warp_barrier();
    return warp_reduce(sibling, op);
  }

  SLUICE_DEVICE static slot<T> wait_for(const std::uint64_t* node) {
    for (;; simt::pause()) {
      words_of<T> payload{};
      std::uint64_t all = ready;
      SLUICE_UNROLL
      for (int w = 0; w < node_words; ++w) {
        const std::uint64_t word = simt::atomic_load(node + w);
        payload.at[w] = static_cast<std::uint32_t>(word);
        all &= word;
      }
      if (all != 0) {
        return from_bytes<slot<T>>(payload);
      }
    }
  }

  std::uint64_t* words_ = nullptr;
  index_t chain_words_ = 0;
  int tiles_;
  int levels_ = 0;
};

} // namespace SLUICE_NAMESPACE::detail
