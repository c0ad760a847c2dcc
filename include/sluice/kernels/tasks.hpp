// A thread for each of some tasks that share nothing.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/kernels/simt.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Task> struct tasks_kernel : map_tuning {
  struct shared {};

  Task task;
  index_t count;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    if (const index_t number = (simt::block_index() * threads) + simt::thread_index(); number < count) {
      task(number);
    }
  }
};

/// Calls `task(i)` for each i below `count`, which is not 0.
template <class Task> void run_tasks(by_kernels by, index_t count, const Task& task) {
  launch(by.running, count, ceil_div(count, map_tuning::threads), tasks_kernel<Task>{{}, task, count});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
