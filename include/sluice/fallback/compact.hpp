// Stores the survivors of a filtered view, through Thrust.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/waves.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Copies one run's survivors to its own part of the scratch, and counts them.
template <class In> struct sift_task {
  using T = typename In::value_type;

  In in;
  index_t wave_first;
  T* staged;
  index_t* counts;

  SLUICE_DEVICE void operator()(index_t task) const {
    const task_run run(task, wave_first, in.extent());
    T* mine = staged + (task * task_length::fold);
    index_t count = 0;
    for (index_t i = run.first; i < run.last; ++i) {
      if (const auto element = read(in, i)) {
        ::new (static_cast<void*>(mine + count++)) T(*element);
      }
    }
    counts[task] = count;
  }
};

template <class T, class Out> struct place_task {
  const T* staged;
  const index_t* ends;
  const index_t* written_before; ///< By earlier waves; null in the first.
  index_t* written_after;
  index_t tasks;
  Out out;

  SLUICE_DEVICE void operator()(index_t task) const {
    const index_t written = written_before == nullptr ? 0 : *written_before;
    if (task + 1 == tasks) {
      *written_after = written + ends[task];
    }
    const index_t first = written + (task == 0 ? 0 : ends[task - 1]);
    const index_t last = written + ends[task] < out.extent() ? written + ends[task] : out.extent();
    for (index_t i = first; i < last; ++i) {
      assign(out.element(i), staged[(task * task_length::fold) + (i - first)]);
    }
  }
};

struct add_counts {
  SLUICE_DEVICE index_t operator()(index_t a, index_t b) const { return a + b; }
};

/// A wave is read before any of it is written, so this works in place as it is.
template <class In, class Out>
void run_compact(by_thrust by, const In& in, const Out& out, bool /*in_place*/, index_t* count) {
  using T = typename In::value_type;
  trace(by.running, in.extent(), by.reason);
  const index_t wave = tasks_per_wave<T>(in.extent());
  const index_t wave_size = wave * task_length::fold;
  const auto staged = buffer<T>::scratch(by.running, wave_size);
  const auto counts = buffer<index_t>::scratch(by.running, wave + ceil_div(in.extent(), wave_size));
  const index_t* before = nullptr;
  for (index_t first = 0; first < in.extent(); first += wave_size) {
    const index_t tasks = std::min(wave, ceil_div(in.extent() - first, task_length::fold));
    index_t* after = first + wave_size < in.extent() ? counts.data() + wave + (first / wave_size) : count;
    parallel_for(by, tasks, sift_task<In>{in, first, staged.data(), counts.data()});
    scan_in_place(by, counts.data(), tasks, add_counts{});
    parallel_for(by, tasks, place_task<T, Out>{staged.data(), counts.data(), before, after, tasks, out});
    before = after;
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
