// Folds of runs, as one scan whose state counts their ends. The kernels of runs describe the elements.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/views/sink.hpp>
#include <sluice/fallback/scan.hpp>
#include <sluice/views/as_matrix.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `Marks` wider than a byte count the ends.
template <scan_kind Kind, class Reducer, class Marks> struct restarting_scan {
  struct state {
    typename Reducer::state value;
    Marks marks; ///< Twice the ends before the last element, and one more if that is one.
  };
  using result = typename Reducer::result;

  Reducer inner;

  template <class Marked> [[nodiscard]] SLUICE_DEVICE state lift(const Marked& marked, index_t position) const {
    return {inner.lift(cuda::std::get<0>(marked), position), static_cast<bool>(cuda::std::get<1>(marked))};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    using Value = typename Reducer::state;
    const auto marks = sizeof(Marks) > 1 ? a.marks + (a.marks & 1U) + b.marks : b.marks | (a.marks != 0 ? 2U : 0U);
    return {(a.marks & 1U) != 0 || b.marks > 1 ? Value(b.value) : Value(inner(a.value, b.value)),
            static_cast<Marks>(marks)};
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t origin) const {
    return Kind == scan_kind::exclusive && (total.marks & 1U) != 0 ? inner.empty() : inner.finish(total.value, origin);
  }
  [[nodiscard]] SLUICE_FN result empty() const { return inner.empty(); }
};

template <scan_kind Kind, class In, class Reducer, class Out>
void run_scan_runs(by_thrust by, const In& in, const Reducer& reducer, const Out& out) {
  const shape one_row{1, in.extent()};
  run_scan<Kind>(by, reshape(in, one_row), restarting_scan<Kind, Reducer, std::uint8_t>{reducer},
                 reshape(out, one_row));
}

/// A scan whose results are its states.
template <class Scan> struct scan_states : unfinished<Scan> {
  [[nodiscard]] SLUICE_FN static auto empty() { return zero_value<typename Scan::state>(); } // It is inclusive.
};

/// At the last element of a run, writes that run's fold and the next run's key.
template <class Keys, class Out> struct write_run {
  Keys keys;
  Out out;
  index_t* count;

  template <class State> SLUICE_DEVICE void operator()(index_t i, const State& so_far) const {
    if (i == 0) {
      write_member<0>(out, 0, read(keys, i));
    }
    if (const auto run = static_cast<index_t>(so_far.marks / 2); (so_far.marks & 1U) != 0) {
      write_member<1>(out, run, so_far.value);
      if (i + 1 < keys.extent()) {
        write_member<0>(out, run + 1, read(keys, i + 1));
      } else {
        *count = run + 1;
      }
    }
  }
};

template <class In, class Keys, class Reducer, class Out>
void run_reduce_runs(by_thrust by, const In& in, const Keys& keys, const Reducer& reducer, const Out& out,
                     index_t* count) {
  using scan = restarting_scan<scan_kind::inclusive, Reducer, std::uint64_t>;
  const shape one_row{1, in.extent()};
  const sink_view<typename scan::state, write_run<Keys, Out>> sink({keys, out, count}, in.extent());
  run_scan<scan_kind::inclusive>(by, reshape(in, one_row), scan_states<scan>{{{reducer}}}, reshape(sink, one_row));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
