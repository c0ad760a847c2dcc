// What happens before and after any algorithm's own work.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/detail/checked.hpp>
#include <sluice/core/closure.hpp>
#include <sluice/detail/region.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A kernel that touched host memory would end the process's use of the GPU. Only each range's start is tested.
void refuse_host_memory(const call& running, const regions& given);

/// Makes `get()` wait for this call on each `device_value` that it may write through a view.
void note_writes(const call& running, const regions& given);

/// What an algorithm does with the ranges that it is given.
struct range_use {
  bool takes_host_memory;
  bool reads_once;
};

/// Refuses ranges that cannot be used, alone or together, before anything is queued.
inline void admit(const call& running, const regions& given, range_use use) {
  if (!use.takes_host_memory) {
    refuse_host_memory(running, given);
  }
  given.refuse_clashes_with_tee(running.name(), use.reads_once);
  note_writes(running, given);
}

template <class It>
concept own_memory_iterator = requires(It it) { requires std::is_pointer_v<decltype(it.position())>; };

/// The same for an iterator form, of whose arguments only the first two are known to bound a range.
template <class First, class Last, class... Rest>
void admit_iterators(const call& running, range_use use, const First& first, const Last& last, const Rest&... rest) {
  if constexpr (std::same_as<First, Last> && std::is_pointer_v<First>) {
    if (first < last && !use.takes_host_memory) {
      refuse_host_memory(running, {{region(first, 1, 1, 0)}});
    }
  }
  if (!running.waits()) {
    regions starts;
    const auto add = [&]<class Arg>([[maybe_unused]] const Arg& arg) {
      if constexpr (own_memory_iterator<Arg>) {
        starts({arg.position(), 1, 1, 0});
      } else if constexpr (std::is_pointer_v<Arg> && std::is_object_v<std::remove_pointer_t<Arg>>) {
        starts({arg, 1, 1, 0});
      }
    };
    add(first);
    (add(rest), ...);
    note_writes(running, starts);
  }
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Stores a device range and returns the count written. algorithms/into.hpp defines it.
template <class Call, class From, class To> auto store_view(const Call& running, From& from, To& to);

/// Puts a count that the host knows where `async(stream, result)` asks. algorithms/into.hpp defines it.
template <class Call> void store_count(const Call& running, std::size_t count);

/// Returns `work()` once the call has settled, so that what the caller owns may then be dropped.
template <class Work> auto then_settle(const call& running, Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    running.settle();
  } else {
    auto result = work();
    running.settle();
    return result;
  }
}

/// An asynchronous call keeps the temporary host containers that it was given. A graph also keeps those on the
/// device, and whatever its views own.
template <class Arg> void keep_temporary(const call& running, Arg&& arg) {
  using T = std::remove_cvref_t<Arg>;
  static_assert(!(host_range<T> && !std::ranges::borrowed_range<Arg> && std::is_trivially_copyable_v<T> &&
                  std::ranges::contiguous_range<T>),
                "sluice: this temporary array would be gone before an async copy reads it; give it a name");
  if constexpr (lazy_view<T> || (any_range<T> && !std::is_reference_v<Arg>)) {
    if ((host_range<T> && !std::ranges::borrowed_range<T>) || running.is_captured()) {
      running.keep(std::make_shared<T>(std::forward<Arg>(arg)));
    }
  }
}

template <class Policy, class Work, class... Args>
auto run_as_call(const char* name, Policy policy, Work work, Args&&... args) {
  call_for<Policy> running(name, policy);
  const auto finish = [&] {
    if constexpr (Policy::is_async) {
      (keep_temporary(running, std::forward<Args>(args)), ...);
    }
    running.settle();
  };
  using Result = decltype(work(running));
  try {
    if constexpr (std::is_void_v<Result>) {
      work(running);
      finish();
    } else {
      Result result = work(running);
      if constexpr (std::same_as<Result, std::size_t> && !std::is_void_v<typename Policy::result_type>) {
        store_count(running, result);
      }
      finish();
      return result;
    }
  } catch (const index_error& failure) { // On the CPU, it comes from code that does not know what runs it.
    throw index_error(name, failure.cause);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
