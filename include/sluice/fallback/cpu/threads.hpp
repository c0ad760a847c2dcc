// Tasks shared out among the CPU's threads.
#pragma once

#include <sluice/detail/shape.hpp>

#include <algorithm>
#include <exception>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `run(work, share)` for each share, and passes on the first exception. One parallel region serves every type
/// of work, which is much quicker to compile than one for each.
inline void run_shares(index_t shares, const void* work, void (*run)(const void*, index_t)) {
  if (shares == 1) {
    run(work, 0);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for
  for (index_t share = 0; share < shares; ++share) {
    try {
      run(work, share);
    } catch (...) {
#pragma omp critical(sluice_failure)
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

template <class Task> struct shared_tasks {
  const Task& task;
  index_t count;
  index_t per_share;

  /// A user's function may change its own members, so each thread has a copy. With everything inlined, nothing can
  /// point to that copy, so its pointers stay in registers across stores and its loops vectorise.
  [[gnu::flatten]] static void run(const void* work, index_t share) {
    const auto& all = *static_cast<const shared_tasks*>(work);
    Task mine = all.task; // NOLINT(*-copy-initialization)
    const index_t last = std::min(all.count, (share + 1) * all.per_share);
    for (index_t i = share * all.per_share; i < last; ++i) {
      mine(i);
    }
  }
};

/// Calls `task(i)` for each i below `count`, in any order.
template <class Task> void run_on_threads(index_t threads, index_t count, const Task& task) {
  if (const index_t shares = std::min(count, threads); shares > 0) {
    const shared_tasks<Task> work{task, count, ceil_div(count, shares)};
    run_shares(shares, &work, shared_tasks<Task>::run);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
