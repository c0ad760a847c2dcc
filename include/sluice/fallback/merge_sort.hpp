// A stable sort by any comparison, as passes of tasks. Thrust's own is not used: on a GPU it can read its partitions
// before they are written (NVIDIA/cccl#5297), and on the CPU a comparison that throws ends the program.
#pragma once

#include <sluice/detail/merge_path.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes one stretch of a pass's result, which may be a part of one merge or the whole of several.
template <class View, class Less, class Groups> struct merge_task {
  static constexpr index_t length = SLUICE_COMPILES_FOR_GPU ? 8 : 4096;

  View in;
  View out;
  mutable Less less;
  merge_pass<Groups> pass;

  SLUICE_DEVICE void operator()(index_t task) const {
    const index_t end = clamped((task + 1) * length, index_t{0}, pass.size);
    for (index_t first = task * length; first < end; first += 2 * pass.run) {
      const index_t start = first & -(2 * pass.run);
      const interval<> part{first, clamped(start + (2 * pass.run), first, end)};
      if (pass.run < length || !pass.passes_over(part, start)) {
        merge(pass.job(start), part);
      }
    }
  }

  SLUICE_DEVICE void merge(const merge_job<index_t>& job, interval<> part) const {
    const auto overtakes = [&](index_t b, index_t a) {
      const auto& later = in.element(b);
      const auto& earlier = in.element(a);
      return static_cast<bool>(less(later, earlier));
    };
    index_t a = job.next_earlier(part.first, overtakes);
    index_t b = job.next_later(part.first, a);
    index_t i = part.first;
    const auto copy = [&](index_t& from, index_t until) {
      for (; from < until && i < part.last; ++from, ++i) {
        assign(out.element(i), in.element(from));
      }
    };
    copy(a, job.first);
    for (; i < part.last && a < job.middle && b < job.last; ++i) {
      const auto later = static_cast<index_t>(overtakes(b, a)); // No branch on it could be predicted.
      assign(out.element(i), in.element(a + ((b - a) & -later)));
      b += later;
      a += 1 - later;
    }
    copy(a, job.middle);
    copy(b, pass.size);
  }
};

/// Sorts each group of `elements`, which is not empty. `spare` is as long.
template <class View, class Less, class Groups>
void run_merge_sort(by_thrust by, const View& elements, const View& spare, const Less& less, const Groups& groups) {
  using task = merge_task<View, Less, Groups>;
  const index_t size = elements.extent();
  trace(by.running, size, by.reason);
  bool at_home = true;
  const auto come_home = [&] {
    if (!at_home) {
      run_map(by, spare, elements);
    }
  };
  try {
    for (merge_pass<Groups> pass{groups, size, 1, true}; pass.run < size; pass = pass.next(), at_home = !at_home) {
      parallel_for(by, ceil_div(size, task::length),
                   at_home ? task{elements, spare, less, pass} : task{spare, elements, less, pass});
    }
  } catch (...) { // What the pass was reading still holds every element.
    come_home();
    throw;
  }
  come_home();
}

} // namespace SLUICE_LAUNCH_NAMESPACE
