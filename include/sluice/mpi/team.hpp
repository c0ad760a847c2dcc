// The ranks within one collective call, and all that it asks of MPI. Both builds share src/mpi/, which implements it.
//
// No rank may be left waiting for one that has thrown. So each operation here starts with a vote, which is always the
// same small reduction, and nothing throws between the vote and the last message. A rank that throws votes from its
// handler instead, and that meets whichever vote the others come to next. The call ends with one more.
#pragma once

#include <sluice/core/error.hpp>

#include <mpi.h>

#include <functional>
#include <span>
#include <vector>

namespace sluice::mpi_detail {

/// How to reach one build's device memory. No work on it may still be queued.
struct device_access {
  bool is_gpu;
  std::function<void(void* to, const void* from, std::size_t bytes)> copy; ///< Returns when it is done.
  void* (*allocate_pinned)(std::size_t bytes);
  void (*free_pinned)(void* data);
};

/// Device memory on its way to or from a rank. With no bytes, there is no message.
template <class Pointer> struct parcel {
  int rank = 0;
  Pointer data = nullptr;
  std::size_t bytes = 0;
};

/// The two parcels travel at once. Each peer has the other end in its step of the same number.
struct exchange_step {
  parcel<const void*> sent;
  parcel<void*> received;
};

/// What sluice keeps for a communicator.
struct channel;

/// Every rank calls the same members in the same order. All that communicate need more than one rank.
class team {
public:
  team(MPI_Comm comm, const char* name);
  team(const team&) = delete;
  team& operator=(const team&) = delete;
  ~team();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Says what this rank is doing. Each vote checks that all say the same.
  void describe(std::string work) { work_ = std::move(work); }

  /// For a handler: gives the current exception to the others, unless it came from them.
  void share_failure();

  /// Throws if another rank has failed, or differs in its work or in the `bytes` of its next message.
  void agree(std::size_t bytes = 0);

  /// This rank's number among those that share its memory.
  [[nodiscard]] int rank_on_node();

  // On host memory.

  /// Where each rank's shard starts, and then the length of the whole.
  [[nodiscard]] std::vector<index_t> offsets(index_t length);

  /// The records of the ranks below `limit`, in order. A rank that has none gives null.
  [[nodiscard]] std::vector<std::byte> gather(const void* record, std::size_t bytes, int limit);

  /// Replaces each number with its sum over all ranks, or over the earlier ones.
  void add_up(std::span<index_t> numbers);
  void add_up_earlier(std::span<index_t> numbers);

  /// Sends number i to rank i, and replaces it with the one from there.
  void transpose(std::span<index_t> numbers);

  // On device memory, of any size.

  void exchange(const device_access& device, std::span<const exchange_step> steps);
  void broadcast_from_first(const device_access& device, void* data, std::size_t bytes);
  void add_up(const device_access& device, std::size_t* counts, std::size_t size);

private:
  void vote(bool failed, std::size_t bytes);

  const char* name_;
  std::string work_;
  int rank_ = 0;
  int size_ = 1;
  channel* channel_ = nullptr; ///< Null on one rank.
};

/// Returns `work(team)`, or if that throws on any rank, throws on all.
template <class Work> auto as_team(MPI_Comm comm, const char* name, Work work) {
  team ranks(comm, name);
  const auto conclude = [&] {
    if (ranks.size() > 1) {
      ranks.agree();
    }
  };
  try {
    if constexpr (std::is_void_v<decltype(work(ranks))>) {
      work(ranks);
      conclude();
    } else {
      auto result = work(ranks);
      conclude();
      return result;
    }
  } catch (...) {
    if (ranks.size() > 1) {
      ranks.share_failure();
    }
    throw;
  }
}

} // namespace sluice::mpi_detail
