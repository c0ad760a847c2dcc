// What happens before and after any algorithm's own work.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/core/checked.hpp>
#include <sluice/core/closure.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class R>
concept has_bare_data = own_range<R> && requires(const R& range) { static_cast<const void*>(range.data()); };

/// A kernel that touched host memory would end the process's use of the GPU. Only each range's start is tested.
template <class Arg> void refuse_host_memory([[maybe_unused]] const call& running, [[maybe_unused]] const Arg& arg) {
#ifndef SLUICE_HOST
  if constexpr (lazy_view<Arg>) {
    arg.touches([&](const auto& region) {
      if (region.rows > 0 && region.row_bytes > 0) {
        running.require_device_memory(region.start);
      }
    });
  } else if constexpr (has_bare_data<Arg>) {
    if (!arg.empty()) {
      running.require_device_memory(arg.data());
    }
  }
#endif
}

template <class... Args> void refuse_host_memory(const call& running, const Args&... args) {
  (refuse_host_memory(running, args), ...);
}

/// Of an iterator form's arguments, only the first two are known to bound a range.
template <class First, class Last, class... Rest>
void refuse_host_pointers([[maybe_unused]] const call& running, [[maybe_unused]] const First& first,
                          [[maybe_unused]] const Last& last, const Rest&... /*rest*/) {
#ifndef SLUICE_HOST
  if constexpr (std::same_as<First, Last> && std::is_pointer_v<First>) {
    if (first < last) {
      running.require_device_memory(first);
    }
  }
#endif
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
