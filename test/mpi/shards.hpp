// What the tests of `across` share: ways to cut a sequence into shards, and ways for things to go wrong.
#pragma once

#include "../support/common.hpp"

#include <sluice/mpi/ranks.hpp>

#include <cstdlib>
#include <functional>

namespace test {

inline MPI_Comm world() { return MPI_COMM_WORLD; }

inline int my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

inline bool is_last_rank() { return my_rank() + 1 == rank_count(); }

/// For a test's `precondition`.
inline bool on_many_ranks(boost::unit_test::test_unit_id /*test*/) { return rank_count() > 1; }

/// This rank's part of a sequence.
struct part {
  std::size_t first;
  std::size_t size;

  template <class T> [[nodiscard]] std::vector<T> of(const std::vector<T>& whole) const {
    const auto start = whole.begin() + static_cast<std::ptrdiff_t>(first);
    return {start, start + static_cast<std::ptrdiff_t>(size)};
  }
};

/// The part when lengths differ by one at most, and the longer come first.
inline part even_part(std::size_t size) {
  part mine{0, 0};
  for (std::size_t i = 0; i < size; ++i) { // Dealt like cards.
    const auto rank = static_cast<int>(i % rank_count());
    mine.first += rank < my_rank() ? 1 : 0;
    mine.size += rank == my_rank() ? 1 : 0;
  }
  return mine;
}

/// The part in each of several layouts: even, lopsided, all on the first or the last rank, and with every other empty.
inline std::vector<part> parts_of(std::size_t size) {
  const auto weighted = [&](auto weight) {
    std::vector<std::size_t> sums{0};
    for (int rank = 0; rank < rank_count(); ++rank) {
      sums.push_back(sums.back() + weight(rank));
    }
    const std::size_t first = size * sums[my_rank()] / sums.back();
    return part{first, (size * sums[my_rank() + 1] / sums.back()) - first};
  };
  return {even_part(size), weighted([](int rank) { return 1 + (40 * rank * rank); }),
          weighted([](int rank) { return rank == 0; }), weighted([](int rank) { return rank + 1 == rank_count(); }),
          weighted([](int rank) { return rank % 2 == 0; })};
}

/// Calls `check(whole, part)` for each layout of `make(size)`, at sizes from none up to several tiles.
template <class Make, class Check> void for_each_layout(Make make, Check check) {
  for (const std::size_t size : {0, 1, 2, 37, 5'003}) {
    const auto whole = make(size);
    for (const part mine : parts_of(size)) {
      BOOST_TEST_INFO_SCOPE("rank " << my_rank() << " has " << mine.size << " from " << mine.first << " of " << size);
      check(whole, mine);
    }
  }
}

/// Compares bytes, so that NaNs and the two zeros are told apart.
template <class T> bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// A copy of MPI_COMM_WORLD with settings of its own. sluice reads those in its first call on a communicator.
class configured_comm {
public:
  configured_comm(bool stages, int chunk_bytes) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv("SLUICE_MPI_STAGING", stages ? "1" : "0", 1);
    setenv("SLUICE_MPI_CHUNK_BYTES", std::to_string(chunk_bytes).c_str(), 1);
    sl::together(comm_, [] {});
    unsetenv("SLUICE_MPI_STAGING");
    unsetenv("SLUICE_MPI_CHUNK_BYTES");
    // NOLINTEND(concurrency-mt-unsafe)
  }
  configured_comm(const configured_comm&) = delete;
  configured_comm& operator=(const configured_comm&) = delete;
  ~configured_comm() { MPI_Comm_free(&comm_); }

  operator MPI_Comm() const { return comm_; }

private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

/// Serves device memory so many times, and knows what it has served.
struct limited_memory {
  int allocations_left = INT32_MAX;
  std::size_t live_bytes = 0;
  std::vector<sl::device_vector<char>> blocks;

  void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
    if (allocations_left-- <= 0) {
      throw std::bad_alloc();
    }
    live_bytes += bytes;
    return blocks.emplace_back(bytes, sl::uninitialized).data();
  }
  void deallocate(void* /*data*/, std::size_t bytes, std::size_t /*alignment*/) { live_bytes -= bytes; }

  [[nodiscard]] bool holds(const void* address) const {
    return std::ranges::any_of(blocks, [&](const auto& block) {
      return !std::less<const void*>{}(address, block.data()) &&
             std::less<const void*>{}(address, block.data() + block.size());
    });
  }
};

using memory_policy = decltype(sl::on(nullptr));

/// What the other ranks' messages hold, beside `cause`.
inline auto blames(int culprit, const std::string& cause) {
  return mentions({cause, my_rank() == culprit ? "" : "rank " + std::to_string(culprit) + " failed"});
}

/// Lets each rank in turn run out of memory at each of its allocations. The next call must work as if none had.
inline void exhaust_memory(const char* name, const std::function<void(memory_policy)>& call) {
  int failures = 0;
  for (int culprit = 0; culprit < rank_count(); ++culprit) {
    for (int allowed = 0, failed = 1; failed != 0; ++allowed) {
      BOOST_TEST_INFO_SCOPE(name << " with " << allowed << " allocations on rank " << culprit);
      limited_memory memory;
      memory.allocations_left = my_rank() == culprit ? allowed : INT32_MAX;
      int threw = 0;
      try {
        call(sl::on(nullptr).memory(memory));
      } catch (const sl::out_of_memory& failure) {
        threw = 1;
        BOOST_TEST(blames(culprit, "cannot allocate " + std::to_string(failure.bytes()))(failure), failure.what());
      }
      sl::release_memory(); // A container's memory may be given back late.
      failed = memory.allocations_left < 0 ? 1 : 0;
      MPI_Bcast(&failed, 1, MPI_INT, culprit, world());
      BOOST_TEST(threw == failed);
      BOOST_TEST(memory.live_bytes == 0U);
      failures += failed;
    }
  }
  BOOST_TEST(failures > 0, name << " allocates");
}

} // namespace test
