// A communicator's channel, and the votes by which a failure reaches every rank.
#include "channel.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace sluice::mpi_detail {
namespace {

using detail::message;

void check(int status, const char* who) {
  if (status != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw error(message(who, "cannot use the communicator: ", text.data()));
  }
}

/// The number in an environment variable, if there is one.
std::optional<index_t> setting(const char* variable) {
  const char* text = std::getenv(variable); // NOLINT(concurrency-mt-unsafe): sluice never sets one
  const std::string_view digits = text != nullptr ? text : "";
  index_t number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return status == std::errc{} && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

int close_channel(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*extra*/) {
  const std::unique_ptr<channel> closed(static_cast<channel*>(attribute));
  int finalized = 0;
  MPI_Finalized(&finalized); // MPI_COMM_WORLD may lose its attributes after that.
  return finalized != 0 ? MPI_SUCCESS : MPI_Comm_free(&closed->comm);
}

channel* channel_of(MPI_Comm comm, const char* who) {
  static const int key = [who] {
    int made = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_channel, &made, nullptr), who);
    return made;
  }();
  void* attribute = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(comm, key, static_cast<void*>(&attribute), &found), who);
  if (found != 0) {
    return static_cast<channel*>(attribute);
  }

  auto opened = std::make_unique<channel>();
  check(MPI_Comm_dup(comm, &opened->comm), who);
  MPI_Comm_set_errhandler(opened->comm, MPI_ERRORS_ARE_FATAL);
  constexpr index_t word = sizeof(std::size_t);
  index_t chunk = std::clamp(setting("SLUICE_MPI_CHUNK_BYTES").value_or(16 << 20), word, index_t{1} << 30U);
  MPI_Allreduce(MPI_IN_PLACE, &chunk, 1, MPI_INT64_T, MPI_MIN, opened->comm);
  opened->chunk_bytes = static_cast<std::size_t>(chunk / word * word);
  if (const auto staging = setting("SLUICE_MPI_STAGING")) {
    opened->stages = *staging != 0;
  }
  check(MPI_Comm_set_attr(comm, key, opened.get()), who);
  return opened.release();
}

/// An exception, or a rank's work, as it is told to the others. Making one allocates nothing.
struct notice {
  enum class kind : std::uint8_t { other, shape, memory, cuda };

  kind thrown = kind::other;
  std::uint64_t number = 0; ///< The bytes that were asked for, or CUDA's code.
  std::array<char, 1000> text{};

  notice() = default;
  notice(kind what, std::uint64_t detail, const char* words) : thrown(what), number(detail) {
    std::snprintf(text.data(), text.size(), "%s", words);
  }
};

notice of_current_exception() {
  try {
    throw;
  } catch (const shape_error& failure) {
    return {notice::kind::shape, 0, failure.what()};
  } catch (const out_of_memory& failure) {
    return {notice::kind::memory, failure.bytes(), failure.what()};
  } catch (const std::bad_alloc& failure) {
    return {notice::kind::memory, SIZE_MAX, failure.what()};
  } catch (const cuda_error& failure) {
    return {notice::kind::cuda, static_cast<std::uint64_t>(failure.code()), failure.what()};
  } catch (const std::exception& failure) {
    return {notice::kind::other, 0, failure.what()};
  } catch (...) {
    return {notice::kind::other, 0, "it threw what is no std::exception"};
  }
}

std::exception_ptr as_exception(const notice& told, const std::string& text) {
  switch (told.thrown) {
  case notice::kind::shape:
    return std::make_exception_ptr(shape_error(text));
  case notice::kind::memory:
    return std::make_exception_ptr(out_of_memory(text, told.number));
  case notice::kind::cuda:
    return std::make_exception_ptr(cuda_error(text, static_cast<int>(told.number)));
  default:
    return std::make_exception_ptr(error(text));
  }
}

notice hear_from(int rank, notice mine, MPI_Comm comm) {
  MPI_Bcast(&mine, sizeof mine, MPI_BYTE, rank, comm);
  return mine;
}

/// FNV-1a. `std::hash` need not be the same in two processes.
index_t fingerprint(std::string_view work, std::size_t bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char letter : work) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
  }
  return static_cast<index_t>((hash ^ bytes) & INT64_MAX);
}

} // namespace

team::team(MPI_Comm comm, const char* name) : name_(name), work_(name) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) {
    throw error(message(name, "call it between MPI_Init and MPI_Finalize"));
  }
  if (comm == MPI_COMM_NULL) {
    throw error(message(name, "the communicator is MPI_COMM_NULL"));
  }
  int joins_two_groups = 0;
  check(MPI_Comm_test_inter(comm, &joins_two_groups), name);
  if (joins_two_groups != 0) {
    throw error(message(name, "the ranks of an intercommunicator have no one order; use MPI_Intercomm_merge"));
  }
  check(MPI_Comm_rank(comm, &rank_), name);
  check(MPI_Comm_size(comm, &size_), name);
  if (size_ > 1) {
    channel_ = channel_of(comm, name);
    ++channel_->depth;
  }
}

team::~team() {
  if (channel_ != nullptr && channel_->depth-- <= channel_->failure_depth) {
    channel_->failure = nullptr;
  }
}

void team::share_failure() {
  if (!channel_->failure) {
    vote(true, 0);
  }
}

void team::agree(std::size_t bytes) {
  if (!channel_->failure) {
    vote(false, bytes);
  }
  if (channel_->failure) {
    std::rethrow_exception(channel_->failure);
  }
}

void team::vote(bool failed, std::size_t bytes) {
  MPI_Comm comm = channel_->comm;
  const index_t mine = fingerprint(work_, bytes);
  std::array<index_t, 4> least{failed ? rank_ : size_, channel_->depth, mine, -mine};
  MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN, comm);
  const auto [first_failed, depth, lowest, minus_highest] = least;

  if (first_failed < size_) {
    const notice told = hear_from(static_cast<int>(first_failed), failed ? of_current_exception() : notice{}, comm);
    channel_->failure = failed
                            ? std::current_exception()
                            : as_exception(told, message(name_, "rank ", first_failed, " failed: ", told.text.data()));
  } else if (lowest != -minus_highest) {
    const auto work_of = [&](int rank) { return hear_from(rank, {notice::kind::shape, bytes, work_.c_str()}, comm); };
    index_t firsts = mine;
    MPI_Bcast(&firsts, 1, MPI_INT64_T, 0, comm);
    int other = mine != firsts ? rank_ : size_;
    MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, comm);
    const notice a = work_of(0);
    const notice b = work_of(other);
    const std::string difference = a.text != b.text
                                       ? std::string(", but rank ") + std::to_string(other) + " calls " + b.text.data()
                                       : " and sends " + std::to_string(a.number) + " bytes, but rank " +
                                             std::to_string(other) + " sends " + std::to_string(b.number);
    channel_->failure = as_exception(a, message(name_, "rank 0 calls ", a.text.data(), difference));
  }
  channel_->failure_depth = static_cast<int>(depth);
}

} // namespace sluice::mpi_detail
