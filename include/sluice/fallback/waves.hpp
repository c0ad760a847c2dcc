// What compaction and scans share: they go through the input in waves that fit a small scratch buffer.
#pragma once

#include <sluice/detail/pack.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// How many tasks a wave has: enough to fill the machine, and otherwise under 1% of the input.
template <class Staged> index_t tasks_per_wave(index_t size) {
  constexpr index_t least_bytes = SLUICE_COMPILES_FOR_GPU ? 32 << 20 : 1 << 20;
  const index_t elements = std::max(size / 128, least_bytes / static_cast<index_t>(sizeof(Staged)));
  return ceil_div(std::min(size, elements), task_length::fold);
}

/// The elements `first` to `last` that one task of a wave takes.
struct task_run {
  index_t first;
  index_t last;

  SLUICE_DEVICE task_run(index_t task, index_t wave_first, index_t end)
      : first(wave_first + (task * task_length::fold)),
        last(end - first < task_length::fold ? end : first + task_length::fold) {}
};

template <class T, class Op> struct scan_runs_task {
  T* values;
  index_t size;
  T* totals;
  Op op;

  SLUICE_DEVICE void operator()(index_t task) const {
    const task_run run(task, 0, size);
    for (index_t i = run.first + 1; i < run.last; ++i) {
      replace<T>(values[i], op(values[i - 1], values[i]));
    }
    ::new (static_cast<void*>(totals + task)) T(values[run.last - 1]);
  }
};

template <class T, class Op> struct add_totals_task {
  T* values;
  const T* totals;
  Op op;

  SLUICE_DEVICE void operator()(index_t i) const {
    T& value = values[task_length::fold + i];
    replace<T>(value, op(totals[i / task_length::fold], value));
  }
};

/// An inclusive scan of the tasks' totals, in a grouping that depends on their number alone.
template <class T, class Op> void scan_in_place(by_thrust by, T* values, index_t size, const Op& op) {
  const index_t tasks = ceil_div(size, task_length::fold);
  const auto totals = buffer<T>::scratch(by.running, tasks);
  parallel_for(by, tasks, scan_runs_task<T, Op>{values, size, totals.data(), op});
  if (tasks > 1) {
    scan_in_place(by, totals.data(), tasks, op);
    parallel_for(by, size - task_length::fold, add_totals_task<T, Op>{values, totals.data(), op});
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
