// Scans a view, or each of its rows, through Thrust.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/detail/views/flatten.hpp>
#include <sluice/fallback/waves.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `restarting`, with its own copy of the reducer.
template <class Reducer> struct join_rows {
  Reducer reducer;

  template <class State> SLUICE_DEVICE State operator()(const State& a, const State& b) const {
    return restarting<Reducer>{reducer}(a, b);
  }
};

/// A wave of the elements of a matrix, row by row. Its `totals` start with that of all earlier waves.
template <class Reducer> struct scan_wave {
  using state = typename Reducer::state;

  Reducer reducer;
  divider by_cols;
  index_t first;
  state* staged;
  since_restart<state>* totals;
};

/// Scans one run into the scratch.
template <class In, class Reducer> struct scan_run_task : scan_wave<Reducer> {
  In in;

  SLUICE_DEVICE void operator()(index_t task) const {
    using state = typename Reducer::state;
    const task_run run(task, this->first, in.extent());
    state* next = this->staged + (run.first - this->first);
    index_t col = this->by_cols.split(run.first).col;
    bool restarted = false;
    for (index_t i = run.first; i < run.last; ++i, ++next) {
      const state own = this->reducer.lift(read(in, i), col);
      restarted = restarted || col == 0;
      ::new (static_cast<void*>(next)) state(col == 0 || i == run.first ? own : this->reducer(next[-1], own));
      col = col + 1 == this->by_cols.divisor() ? 0 : col + 1;
    }
    ::new (static_cast<void*>(this->totals + task + 1)) since_restart<state>{next[-1], restarted};
  }
};

/// Writes one run, with what its row holds before it put in front.
template <scan_kind Kind, class Out, class Reducer> struct write_run_task : scan_wave<Reducer> {
  Out out;

  SLUICE_DEVICE void operator()(index_t task) const {
    const Reducer& reducer = this->reducer;
    const task_run run(task, this->first, out.extent());
    const auto& before = this->totals[task].value;
    index_t col = this->by_cols.split(run.first).col;
    for (index_t i = run.first; i < run.last; ++i) {
      const index_t last = Kind == scan_kind::inclusive ? i : i - 1;
      if (last < i - col) {
        assign(out.element(i), reducer.empty());
      } else if (last < run.first) {
        assign(out.element(i), reducer.finish(before, 0));
      } else {
        const auto& within = this->staged[last - this->first];
        assign(out.element(i), reducer.finish(i - col < run.first ? reducer(before, within) : within, 0));
      }
      col = col + 1 == this->by_cols.divisor() ? 0 : col + 1;
    }
  }
};

/// A wave is read before any of it is written, so this works in place.
template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  using state = typename Reducer::state;
  const index_t size = count_of(in.extent());
  trace(by.running, size, by.reason);
  const index_t most_tasks = tasks_per_wave<state>(size);
  const auto staged = buffer<state>::scratch(by.running, most_tasks * task_length::fold);
  const auto totals = buffer<since_restart<state>>::scratch(by.running, most_tasks + 1);
  for (index_t first = 0; first < size; first += most_tasks * task_length::fold) {
    const index_t tasks = std::min(most_tasks, ceil_div(size - first, task_length::fold));
    const scan_wave<Reducer> wave{reducer, divider(in.extent().cols), first, staged.data(), totals.data()};
    const index_t carried = first == 0 ? 0 : 1;
    by.running.copy(totals.data(), totals.data() + most_tasks, sizeof(since_restart<state>) * carried);
    parallel_for(by, tasks, scan_run_task<decltype(flat(in)), Reducer>{wave, flat(in)});
    scan_in_place(by, totals.data() + 1 - carried, tasks + carried, join_rows<Reducer>{reducer});
    parallel_for(by, tasks, write_run_task<Kind, decltype(flat(out)), Reducer>{wave, flat(out)});
  }
}

template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_rows(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  run_scan<Kind>(by, in, reducer, out);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
