// Combines each element's value into the bin that its key names, through Thrust.
#pragma once

#include <sluice/detail/bins.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <sluice/kernels/block/combine.hpp>
#else
#include <mutex>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `use(bin, value)` for each run of equal keys among the elements `first` to `last`.
template <class In, class Op, class Use, class Stray>
SLUICE_DEVICE void for_each_keyed_run(const In& in, index_t first, index_t last, index_t bins, Op& op, Use use,
                                      Stray note_stray) {
  using T = decltype(In::value_type::value);
  optional<typename In::value_type> run;
  for (index_t i = first; i < last; ++i) {
    if_present(read(in, i), [&](const typename In::value_type& element) {
      if (static_cast<std::uint64_t>(element.key) >= static_cast<std::uint64_t>(bins)) {
        note_stray(static_cast<index_t>(element.key));
      } else if (run && run->key == element.key) {
        replace(run->value, static_cast<T>(op(run->value, element.value)));
      } else {
        if (run) {
          use(static_cast<index_t>(run->key), run->value);
        }
        run.emplace(element);
      }
    });
  }
  if (run) {
    use(static_cast<index_t>(run->key), run->value);
  }
}

#if SLUICE_COMPILES_FOR_GPU

template <class In, class Out, class Op> struct combine_task {
  static constexpr index_t length = 256; // Long, so that fewer threads contend for a bin.
  In in;
  global_bins<Out, Op> bins;
  fault_reporter stray;

  SLUICE_DEVICE void operator()(index_t task) const {
    const index_t first = task * length;
    for_each_keyed_run(
        in, first, in.extent() - first < length ? in.extent() : first + length, bins.out.extent(), bins.op,
        [&](index_t bin, const auto& value) { bins.combine(bin, convert<typename Out::value_type>(value)); },
        [&](index_t key) { stray(key); });
  }
};

template <class In, class Out, class Op>
void run_reduce_by_index(by_thrust by, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  using task = combine_task<In, Out, Op>;
  trace(by.running, in.extent(), by.reason);
  auto* locks = static_cast<unsigned*>(by.running.borrow_workspace().zeroed);
  parallel_for(by, ceil_div(in.extent(), task::length), task{in, {out, op, locks}, stray});
}

#else

/// Each task folds a piece of the input into bins of its own, and then adds those to the destination under a lock.
/// With too many bins for that, one task does it all.
template <class In, class Out, class Op>
void reduce_by_index_on(index_t threads, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  using T = decltype(In::value_type::value);
  constexpr index_t length = 1 << 16;
  std::mutex lock;
  const auto note_stray = [&](index_t key) {
    const std::scoped_lock locked(lock);
    stray(key);
  };
  Op locked_op = op;
  const auto combine = [&](index_t bin, const T& value) {
    assign(out.element(bin), locked_op(read(out, bin), convert<typename Out::value_type>(value)));
  };
  const index_t tasks = ceil_div(in.extent(), length);
  run_on_threads(threads, out.extent() <= length / 4 ? tasks : 1, [&](index_t task) {
    Op own_op = op;
    if (out.extent() > length / 4) {
      for (index_t first = 0; first < in.extent(); first += length) {
        for_each_keyed_run(in, first, std::min(first + length, in.extent()), out.extent(), own_op, combine, note_stray);
      }
      return;
    }
    std::vector<optional<T>> own(out.size());
    const auto combine_own = [&](index_t bin, const T& value) {
      optional<T>& total = own[static_cast<std::size_t>(bin)];
      total.emplace(total ? static_cast<T>(own_op(*total, value)) : value);
    };
    for_each_keyed_run(in, task * length, std::min((task + 1) * length, in.extent()), out.extent(), own_op, combine_own,
                       note_stray);
    const std::scoped_lock locked(lock);
    for (index_t bin = 0; bin < out.extent(); ++bin) {
      if_present(own[static_cast<std::size_t>(bin)], [&](const T& total) { combine(bin, total); });
    }
  });
}

template <class In, class Out, class Op>
void run_reduce_by_index(by_thrust by, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  trace(by.running, in.extent(), by.reason);
  by.running.perform([=, threads = by.running.multiprocessors()] { reduce_by_index_on(threads, in, out, op, stray); });
}

#endif

} // namespace SLUICE_LAUNCH_NAMESPACE
