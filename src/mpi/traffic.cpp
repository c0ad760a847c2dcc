// The messages of a team. Each function allocates what it needs before it votes.
#include "channel.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstring>

namespace sluice::mpi_detail {
namespace {

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));

bool is_cuda_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

int as_count(std::size_t size) {
  if (size > INT32_MAX) {
    throw shape_error(detail::message("across", "a message of ", size, " numbers is more than MPI can count"));
  }
  return static_cast<int>(size);
}

/// Gives MPI chunks of device memory: themselves if it can take them, and otherwise pinned copies.
class courier {
public:
  courier(channel& kept, const device_access& device) : device_(device), chunk_bytes_(kept.chunk_bytes) {
    if (kept.stages.value_or(device.is_gpu && !is_cuda_aware())) {
      if (kept.pinned.get_deleter() != device.free_pinned) { // There is none, or it is the other build's.
        kept.pinned = {device.allocate_pinned(2 * chunk_bytes_), device.free_pinned};
      }
      pinned_ = static_cast<std::byte*>(kept.pinned.get());
    }
  }

  /// The length of the chunk that starts after `done` bytes.
  [[nodiscard]] std::size_t chunk(std::size_t bytes, std::size_t done) const {
    return done < bytes ? std::min(chunk_bytes_, bytes - done) : 0;
  }

  const void* to_send(const void* data, std::size_t bytes) {
    if (pinned_ == nullptr) {
      return data;
    }
    copy(pinned_, data, bytes);
    return pinned_;
  }

  /// Where to receive a chunk, which `deliver` then takes to `data`. It starts with the first `filled` bytes of that.
  void* to_receive(void* data, std::size_t filled = 0) {
    if (pinned_ == nullptr) {
      return data;
    }
    copy(pinned_ + chunk_bytes_, data, filled);
    return pinned_ + chunk_bytes_;
  }

  void deliver(void* data, std::size_t bytes) {
    if (pinned_ != nullptr) {
      copy(data, pinned_ + chunk_bytes_, bytes);
    }
  }

  /// A rank whose copy failed has gone on with its messages, which others were waiting for. None may use those.
  void finish(team& ranks) const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    ranks.agree();
  }

private:
  void copy(void* to, const void* from, std::size_t bytes) {
    try {
      if (bytes > 0 && !failure_) {
        device_.copy(to, from, bytes);
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  const device_access& device_;
  std::size_t chunk_bytes_;
  std::byte* pinned_ = nullptr;
  std::exception_ptr failure_;
};

} // namespace

int team::rank_on_node() {
  agree();
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(channel_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return rank;
}

std::vector<index_t> team::offsets(index_t length) {
  std::vector<index_t> starts(static_cast<std::size_t>(size_) + 1);
  agree(sizeof length);
  MPI_Allgather(&length, 1, MPI_INT64_T, &starts[1], 1, MPI_INT64_T, channel_->comm);
  for (int rank = 0; rank < size_; ++rank) {
    if (__builtin_add_overflow(starts[rank], starts[rank + 1], &starts[rank + 1])) {
      throw shape_error(detail::message(name_, "the shards hold more elements than an index can count"));
    }
  }
  return starts;
}

std::vector<std::byte> team::gather(const void* record, std::size_t bytes, int limit) {
  const std::size_t flagged = bytes + 1;
  const int count = as_count(flagged);
  std::vector<std::byte> all(flagged * size_);
  if (record != nullptr) {
    std::memcpy(&all[flagged * rank_], record, bytes);
    all[(flagged * rank_) + bytes] = std::byte{1};
  }
  agree(bytes);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), count, MPI_BYTE, channel_->comm);
  std::size_t kept = 0;
  for (std::size_t start = 0; start < flagged * limit; start += flagged) {
    if (all[start + bytes] != std::byte{0}) {
      std::memmove(&all[kept], &all[start], bytes);
      kept += bytes;
    }
  }
  all.resize(kept);
  return all;
}

void team::add_up(std::span<index_t> numbers) {
  const int count = as_count(numbers.size());
  agree(numbers.size_bytes());
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), count, MPI_INT64_T, MPI_SUM, channel_->comm);
}

void team::add_up_earlier(std::span<index_t> numbers) {
  const int count = as_count(numbers.size());
  const std::vector<index_t> mine(numbers.begin(), numbers.end());
  agree(numbers.size_bytes());
  MPI_Exscan(mine.data(), numbers.data(), count, MPI_INT64_T, MPI_SUM, channel_->comm);
  if (rank_ == 0) { // MPI leaves its result undefined.
    std::ranges::fill(numbers, 0);
  }
}

void team::transpose(std::span<index_t> numbers) {
  const std::vector<index_t> mine(numbers.begin(), numbers.end());
  agree(numbers.size_bytes());
  MPI_Alltoall(mine.data(), 1, MPI_INT64_T, numbers.data(), 1, MPI_INT64_T, channel_->comm);
}

void team::exchange(const device_access& device, std::span<const exchange_step> steps) {
  courier chunks(*channel_, device);
  agree();
  for (const auto& [sent, received] : steps) {
    for (std::size_t done = 0; done < std::max(sent.bytes, received.bytes); done += channel_->chunk_bytes) {
      const std::size_t out = chunks.chunk(sent.bytes, done);
      const std::size_t in = chunks.chunk(received.bytes, done);
      const void* from = out > 0 ? chunks.to_send(static_cast<const std::byte*>(sent.data) + done, out) : nullptr;
      void* to = in > 0 ? static_cast<std::byte*>(received.data) + done : nullptr;
      MPI_Sendrecv(from, static_cast<int>(out), MPI_BYTE, out > 0 ? sent.rank : MPI_PROC_NULL, 0, chunks.to_receive(to),
                   static_cast<int>(in), MPI_BYTE, in > 0 ? received.rank : MPI_PROC_NULL, 0, channel_->comm,
                   MPI_STATUS_IGNORE);
      chunks.deliver(to, in);
    }
  }
  chunks.finish(*this);
}

void team::broadcast_from_first(const device_access& device, void* data, std::size_t bytes) {
  courier chunks(*channel_, device);
  agree(bytes);
  for (std::size_t done = 0; done < bytes; done += channel_->chunk_bytes) {
    const std::size_t length = chunks.chunk(bytes, done);
    void* part = static_cast<std::byte*>(data) + done;
    MPI_Bcast(chunks.to_receive(part, rank_ == 0 ? length : 0), static_cast<int>(length), MPI_BYTE, 0, channel_->comm);
    chunks.deliver(part, rank_ == 0 ? 0 : length);
  }
  chunks.finish(*this);
}

void team::add_up(const device_access& device, std::size_t* counts, std::size_t size) {
  const std::size_t bytes = size * sizeof(std::size_t);
  courier chunks(*channel_, device);
  agree(bytes);
  for (std::size_t done = 0; done < bytes; done += channel_->chunk_bytes) {
    const std::size_t length = chunks.chunk(bytes, done);
    std::size_t* part = counts + (done / sizeof(std::size_t));
    MPI_Allreduce(MPI_IN_PLACE, chunks.to_receive(part, length), static_cast<int>(length / sizeof(std::size_t)),
                  MPI_UINT64_T, MPI_SUM, channel_->comm);
    chunks.deliver(part, length);
  }
  chunks.finish(*this);
}

} // namespace sluice::mpi_detail
