// A value that one block publishes, and others wait for.
#pragma once

#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/lanes.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_NAMESPACE::detail {

// A node starts as zeros and is written once, as 64-bit words that each carry 32 bits of the value and a ready bit. A
// reader that sees every ready bit has the whole value, with no fence.
template <class T> class node {
  static constexpr int value_words = sizeof(words_of<T>) / 4;
  static constexpr int access_words = value_words == 1 ? 1 : 2;
  static constexpr std::uint64_t ready = std::uint64_t{1} << 32U;

public:
  /// In 64-bit words. Nodes may lie side by side.
  static constexpr int size = round_up(value_words, access_words);

  SLUICE_DEVICE explicit node(std::uint64_t* words) : words_(words) {}

  /// With `in_order` on both sides, all that the writer did before happens before the reader goes on.
  SLUICE_DEVICE void publish(const T& value, bool in_order = false) const {
    if (in_order) {
      simt::fence();
    }
    const auto payload = to_words(value);
    SLUICE_UNROLL
    for (int w = 0; w < value_words; w += access_words) {
      const int next = w + 1 < value_words ? w + 1 : w;
      simt::atomic_store<access_words>(words_ + w, {ready | payload.at[w], ready | payload.at[next]});
    }
  }

  [[nodiscard]] SLUICE_DEVICE slot<T> wait(bool in_order = false) const {
    for (;; simt::pause(look_back_tuning::pause_ns)) {
      words<value_words + 1> payload{};
      std::uint64_t all = ready;
      SLUICE_UNROLL
      for (int w = 0; w < value_words; w += access_words) {
        const simt::word_pair loaded = simt::atomic_load<access_words>(words_ + w);
        payload.at[w] = static_cast<std::uint32_t>(loaded.first);
        payload.at[w + 1] = static_cast<std::uint32_t>(loaded.second);
        all &= loaded.first & loaded.second;
      }
      if (all != 0) {
        if (in_order) {
          simt::fence();
        }
        return from_bytes<slot<T>>(payload);
      }
    }
  }

private:
  std::uint64_t* words_;
};

/// Numbers the blocks in the order in which they start, which CUDA does not promise for `block_index`. A block that
/// waits only for lower numbers waits for blocks that are running. `counter` starts as zero. Every thread calls it.
SLUICE_DEVICE index_t take_ticket(unsigned* counter, unsigned& shared_ticket) {
  if (simt::thread_index() == 0) {
    shared_ticket = simt::atomic_add(counter, 1);
  }
  simt::barrier();
  return shared_ticket;
}

/// A ticket counter and then nodes, all zeroed for one launch.
template <class T> class node_list {
  static constexpr int counter_words = 16; // A cache line, so that polls do not queue behind tickets.

public:
  node_list() = default;

  /// `storage` must outlive the launch call.
  node_list(const call& running, buffer<std::uint64_t>& storage, index_t count) {
    storage = buffer<std::uint64_t>::scratch(running, counter_words + (count * node<T>::size));
    running.set_bytes(storage.data(), 0, storage.size() * sizeof(std::uint64_t));
    words_ = storage.data();
  }

  /// With no nodes, no block waits for another, and so any number will do.
  SLUICE_DEVICE index_t take_ticket(unsigned& shared_ticket) const {
    return words_ == nullptr ? simt::block_index()
                             : detail::take_ticket(reinterpret_cast<unsigned*>(words_), shared_ticket);
  }
  SLUICE_DEVICE node<T> operator[](index_t i) const { return node<T>(words_ + counter_words + (i * node<T>::size)); }

private:
  std::uint64_t* words_ = nullptr;
};

} // namespace SLUICE_NAMESPACE::detail
