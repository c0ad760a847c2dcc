// What the tests of streams and of memory put in their policies.
#pragma once

#include "common.hpp"

#include <atomic>
#include <thread>

namespace test {

/// A policy for back end `B`.
template <class B, class Policy> auto by(Policy policy) {
  if constexpr (B::policy.wants_fallback) {
    return policy.fallback();
  } else {
    return policy;
  }
}

/// Holds up a stream until it is opened. On the CPU, where work is done at once, it does nothing.
class gate {
public:
  explicit gate([[maybe_unused]] const sl::stream& stream) {
#if SLUICE_COMPILES_FOR_GPU
    const auto hold = [](void* open) {
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(keep_small() ? 0 : 5);
      while (!*static_cast<std::atomic<bool>*>(open) && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::yield();
      }
    };
    BOOST_REQUIRE(cudaLaunchHostFunc(stream.get(), hold, &open_) == cudaSuccess);
#endif
    passed_.record(stream);
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;

  /// Where it holds the stream up, it fails if something has waited for the stream meanwhile.
  ~gate() { // NOLINT(*-exception-escape)
    if (on_gpu && !keep_small()) {
      BOOST_TEST(!passed_.is_done());
    }
    open_ = true;
    passed_.wait();
  }

private:
  std::atomic<bool> open_ = false;
  sl::event passed_;
};

/// Serves memory from vectors, counts it, and fails when told to.
struct counting_resource {
  std::vector<sl::device_vector<char>> blocks;
  std::size_t live = 0;
  std::size_t most_live = 0;
  std::size_t most_blocks = SIZE_MAX;
  std::size_t most_bytes = SIZE_MAX; ///< In one block.
  std::size_t refused = 0;           ///< The bytes last asked for in vain.

  void* allocate_async(std::size_t bytes, std::size_t /*alignment*/, CUstream_st* /*stream*/) {
    if (blocks.size() >= most_blocks || bytes > most_bytes) {
      refused = bytes;
      throw std::bad_alloc();
    }
    most_live = std::max(most_live, live += bytes);
    return blocks.emplace_back(bytes, sl::uninitialized).data();
  }
  void deallocate_async(void* /*data*/, std::size_t bytes, std::size_t /*alignment*/, CUstream_st* /*stream*/) {
    live -= bytes;
  }
};

} // namespace test
