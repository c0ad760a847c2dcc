// The windows along each row of a matrix, by tasks that any back end can run. A task takes a short run of them. The
// middles of wide windows are themselves windows, over the totals of the runs.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/detail/sliding.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/tasks.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

template <class Reducer> inline constexpr int rolling_run = sizeof(typename Reducer::state) <= 16 ? 8 : 4;

/// Numbers the runs of all rows. With `down_first`, neighbours are in neighbouring rows, as in column-major memory.
class run_numbers {
public:
  run_numbers(shape runs, bool down_first)
      : count_(count_of(runs)), down_first_(down_first), by_minor_(down_first ? runs.rows : runs.cols) {}

  [[nodiscard]] index_t count() const { return count_; }
  [[nodiscard]] SLUICE_DEVICE cell run(index_t number) const {
    const cell parts = by_minor_.split(number);
    return down_first_ ? cell{parts.col, parts.row} : parts;
  }

private:
  index_t count_;
  bool down_first_;
  divider by_minor_;
};

/// A state for each run, in that order.
template <class State> struct run_states : view_base<run_states<State>, shape> {
  using value_type = State;
  using reference = State&;
  static constexpr view_traits traits{.pack_size = 1, .bytes = sizeof(State), .writable = true};

  State* states;
  cell strides;

  run_states(State* room, shape runs, bool down_first)
      : run_states::view_base(runs), states(room), strides(down_first ? cell{1, runs.rows} : cell{runs.cols, 1}) {}

  [[nodiscard]] SLUICE_DEVICE State& element(cell at) const {
    return states[(at.row * strides.row) + (at.col * strides.col)];
  }
  template <int N> [[nodiscard]] SLUICE_DEVICE pack<const State*, N> fetch(cell at, int /*count*/) const {
    pack<const State*, N> address;
    address.set(0, &element(at));
    return address;
  }
  [[nodiscard]] SLUICE_DEVICE static State evaluate(const State* address) { return *address; }
};

/// The states of a row's elements, from `first` on.
template <class In, class Reducer> struct states_along_row {
  const In& in;
  const Reducer& reducer;
  cell first;

  SLUICE_DEVICE typename Reducer::state operator()(index_t k) const {
    return reducer.lift(read(in, first + k), first.col + k);
  }
};

template <class In, class Reducer> struct total_of_run {
  In in;
  Reducer reducer;
  run_states<typename Reducer::state> totals;
  run_numbers numbers;

  SLUICE_DEVICE void operator()(index_t task) const {
    const cell run = numbers.run(task);
    const states_along_row<In, Reducer> state_at{in, reducer, {run.row, run.col * rolling_run<Reducer>}};
    replace(totals.element(run), folded_on(reducer, state_at(0), 1, rolling_run<Reducer>, state_at));
  }
};

template <class In, class Reducer, class Out> struct windows_of_run {
  using state = typename Reducer::state;
  static constexpr int length = rolling_run<Reducer>;

  In in;
  Reducer reducer;
  Out out;
  run_states<state> middles; ///< If there are any, each is the state of all the whole runs that some windows share.
  run_numbers numbers;
  index_t reach;

  SLUICE_DEVICE void operator()(index_t task) const {
    const cell run = numbers.run(task);
    const cell first{run.row, run.col * length};
    const index_t left = out.extent().cols - first.col;
    const int count = left < length ? static_cast<int>(left) : length;
    const states_along_row<In, Reducer> state_at{in, reducer, first};
    const auto put = [&](int k, const state& total) { store(first + k, reducer.finish(total, first.col + k)); };
    if (middles.states == nullptr) {
      slide_narrow<length>(reducer, reach, count, state_at, put);
    } else {
      const state most = reducer(state_at(length - 1), middles.element(run + 1));
      slide<length>(reducer, folded_on(reducer, most, reach - (reach % length), reach, state_at), reach, count,
                    state_at, put);
    }
  }

  SLUICE_DEVICE void store(cell at, const typename Reducer::result& result) const {
    if constexpr (std::same_as<Out, run_states<state>>) {
      replace(out.element(at), result);
    } else {
      assign(out.element(at), result);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `out` is not empty, and has `width - 1` columns fewer than `in`.
template <class By, class In, class Reducer, class Out>
void roll_by_runs(By by, const call& running, const In& in, const Reducer& reducer, index_t width, const Out& out,
                  bool down_first) {
  using state = typename Reducer::state;
  constexpr index_t length = rolling_run<Reducer>;
  const index_t rows = in.extent().rows;
  const index_t reach = width - 1;
  const index_t shared_runs = (reach / length) - 1;

  buffer<state> room;
  run_states<state> middles(nullptr, {}, down_first);
  if (shared_runs >= 3) { // Fewer cost less than the passes would.
    const shape runs{rows, in.extent().cols / length};
    const shape windows{rows, runs.cols - shared_runs + 1};
    room = buffer<state>::scratch(running, count_of(runs) + count_of(windows));
    const run_states<state> totals(room.data(), runs, down_first);
    middles = {room.data() + count_of(runs), windows, down_first};
    run_tasks(by, count_of(runs), total_of_run<In, Reducer>{in, reducer, totals, {runs, down_first}});
    roll_by_runs(by, running, totals, states_of(reducer), shared_runs, middles, down_first);
  }
  const run_numbers numbers({rows, ceil_div(out.extent().cols, length)}, down_first);
  run_tasks(by, numbers.count(), windows_of_run<In, Reducer, Out>{in, reducer, out, middles, numbers, reach});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
