// Where to cut sorted shards so that each rank gets exactly its share. src/mpi/splitters.cpp implements it.
#pragma once

#include <sluice/mpi/team.hpp>

namespace sluice::mpi_detail {

/// Asks how many of a shard's elements come before a key. The answer is from `first` to `last`.
struct probe {
  index_t first;
  index_t last;
  bool after_equals; ///< Whether the key is from a later rank.
};

/// A sorted shard on the device. Whatever its functions take and give is on the host.
struct sorted_shard {
  index_t size;
  std::size_t key_bytes;
  std::function<void(std::span<const index_t> indices, void* keys)> read;
  std::function<void(std::span<const probe> probes, const void* keys, index_t* answers)> search;
};

/// Where the elements for each rank start in this shard, and where those from each rank start in the result.
/// Each ends with the total.
struct redistribution {
  std::vector<index_t> sent;
  std::vector<index_t> received;
};

/// Gives rank r the elements from `targets[r]` up to `targets[r + 1]` in the order of key, then rank, then index.
redistribution find_splitters(team& ranks, const sorted_shard& shard, std::span<const index_t> targets);

} // namespace sluice::mpi_detail
