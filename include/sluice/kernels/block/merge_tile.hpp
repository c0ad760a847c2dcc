// A tile of a merge sort in shared memory, and the run of it that each thread holds in registers.
#pragma once

#include <sluice/detail/merge_path.hpp>
#include <sluice/kernels/block/packs.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class View, class Tuning> class merge_tile {
  using T = typename View::value_type;

public:
  /// Odd, so that the threads' runs start in different banks.
  static constexpr int per_thread =
      std::min<int>(Tuning::most_per_thread, ((Tuning::thread_bytes / sizeof(T)) - 1) | 1U);
  static constexpr int size = Tuning::threads * per_thread;

  struct shared {
    slot<T> elements[size + 1]; ///< A merge reads one ahead.
  };

  SLUICE_DEVICE explicit merge_tile(shared& memory) : elements_(memory.elements) {}

  /// Where this thread's run starts.
  SLUICE_DEVICE static int mine() { return simt::thread_index() * per_thread; }

  /// Fills the tile with `count` elements: `from_a` of them from position `a` on, and the rest from `b` on.
  SLUICE_DEVICE void load(const View& in, int count, index_t a, int from_a, index_t b) {
    const index_t in_a = a + simt::thread_index();
    const index_t in_b = b - from_a + simt::thread_index();
    side_by_side(count,
                 [&](int k, int i) { run_[k].set(read(in, (i < from_a ? in_a : in_b) + (k * Tuning::threads))); });
    side_by_side(count, [&](int k, int i) { elements_[i] = run_[k]; });
    simt::barrier();
  }

  /// Sorts this thread's run by swapping neighbours, which keeps it stable. Bit k of `joined` says that its elements k
  /// and k + 1 are in one group.
  template <class Less> SLUICE_DEVICE void sort_mine(unsigned joined, Less& less) {
    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      run_[k] = elements_[mine() + k];
    }
    SLUICE_UNROLL
    for (int round = 0; round < per_thread; ++round) {
      SLUICE_UNROLL
      for (int k = round % 2; k + 1 < per_thread; k += 2) {
        const slot<T> left = run_[k];
        const slot<T> right = run_[k + 1];
        if (((joined >> k) & 1U) != 0 && less(right.value, left.value)) {
          run_[k] = right;
          run_[k + 1] = left;
        }
      }
    }
  }

  /// Takes this thread's run of the result of a merge within the tile. Without `Grouped`, the job starts at or before
  /// it.
  template <bool Grouped, class Less> SLUICE_DEVICE void merge_mine(const merge_job<int>& job, Less& less) {
    int a = job.next_earlier(mine(), [&](int later, int earlier) {
      return less(std::as_const(elements_[later].value), std::as_const(elements_[earlier].value));
    });
    int b = job.next_later(mine(), a);
    slot<T> earlier = elements_[a];
    slot<T> later = elements_[b];
    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const bool takes_later = a >= job.middle || (b < job.last && (!Grouped || a >= job.first) &&
                                                   less(std::as_const(later.value), std::as_const(earlier.value)));
      const slot<T> next = elements_[(takes_later ? b : a) + 1];
      if (takes_later) {
        run_[k] = later;
        later = next;
        ++b;
      } else {
        run_[k] = earlier;
        earlier = next;
        ++a;
      }
    }
  }

  /// Puts every thread's run back in the tile. Every thread calls it.
  SLUICE_DEVICE void publish() {
    simt::barrier();
    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      elements_[mine() + k] = run_[k];
    }
    simt::barrier();
  }

  SLUICE_DEVICE void store(const View& out, index_t first, int count) const {
    side_by_side(count, [&](int k, int i) {
      store_one(out, first + simt::thread_index() + (k * Tuning::threads), elements_[i].value);
    });
  }

private:
  /// Calls `visit(k, i)` for the k-th of this thread's elements i, where neighbouring threads have neighbouring ones.
  template <class Visit> SLUICE_DEVICE static void side_by_side(int count, Visit visit) {
    const int left = count - simt::thread_index();
    SLUICE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (k * Tuning::threads < left) {
        visit(k, (k * Tuning::threads) + simt::thread_index());
      }
    }
  }

  slot<T>* elements_;
  slot<T> run_[per_thread];
};

} // namespace SLUICE_NAMESPACE::detail
