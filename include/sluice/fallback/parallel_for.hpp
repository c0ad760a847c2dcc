// Tasks run by Thrust, or on the CPU by OpenMP. Most of the fallback is made of these, because Thrust's own reduce,
// scans and copy_if reorder operands, evaluate elements twice or lose float precision.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/fallback/through_thrust.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#else
#include <sluice/fallback/cpu/threads.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// How many adjacent elements one task takes.
struct task_length {
  /// A GPU thread takes one, so that a warp reads side by side. A core takes enough to vectorise.
  static constexpr index_t map = SLUICE_COMPILES_FOR_GPU ? 1 : 8192;

  /// Short enough that float sums stay accurate, and on a GPU, that a warp's runs stay in the cache.
  static constexpr index_t fold = SLUICE_COMPILES_FOR_GPU ? 16 : 256;
};

#if SLUICE_COMPILES_FOR_GPU

/// Calls `task(i)` for each i below `count`, in any order.
template <class Task> void parallel_for(by_thrust by, index_t count, const Task& task) {
  through_thrust(by.running, [&](const auto& policy) {
    thrust::for_each_n(policy, thrust::counting_iterator<index_t>(0), count, task);
  });
}

#else

/// Calls `task(i)` for each i below `count`, in any order. A graph may keep a copy of `task`, to call later.
template <class Task> void parallel_for(by_thrust by, index_t count, const Task& task) {
  by.running.perform([threads = by.running.multiprocessors(), count, task] { run_on_threads(threads, count, task); });
}

#endif

/// The same as an operation of its own, which the kernels have too.
template <class Task> void run_tasks(by_thrust by, index_t count, const Task& task) {
  trace(by.running, count, by.reason);
  parallel_for(by, count, task);
}

/// Cuts each row of a matrix into pieces of at most `length` elements, one for each task.
class row_pieces {
public:
  struct piece {
    cell at;
    index_t count;
    index_t number; ///< Within its row.
  };

  /// With `down_first`, neighbouring tasks take neighbouring rows, which suits column-major memory.
  row_pieces(shape extent, index_t length, bool down_first)
      : extent_(extent), length_(length), per_row_(ceil_div(extent.cols, length)), down_first_(down_first),
        minor_(down_first ? extent.rows : per_row_) {}

  [[nodiscard]] index_t per_row() const { return per_row_; }
  [[nodiscard]] index_t count() const { return extent_.rows * per_row_; }

  SLUICE_DEVICE piece operator[](index_t task) const {
    const cell split = minor_.split(task);
    const index_t number = down_first_ ? split.row : split.col;
    const index_t left = extent_.cols - (number * length_);
    return {{down_first_ ? split.col : split.row, number * length_}, left < length_ ? left : length_, number};
  }

private:
  shape extent_;
  index_t length_;
  index_t per_row_;
  bool down_first_;
  divider minor_;
};

} // namespace SLUICE_LAUNCH_NAMESPACE
