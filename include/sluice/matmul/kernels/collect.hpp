// The consumer that keeps the elements of a product which pass their row's bar. store.hpp says what a consumer
// provides.
#pragma once

#include <sluice/matmul/candidates.hpp>
#include <sluice/matmul/kernels/fragment.hpp>
#include <sluice/matmul/kernels/plan.hpp>

namespace SLUICE_NAMESPACE::detail {

// Few elements pass. So a thread tests several with one branch, and queues those that pass in its local memory. Every
// few tiles it adds them to their rows, which waits for memory.
template <class T, class Element, class Less> struct collect_sink {
  static constexpr bool stores = false;
  static constexpr bool into_memory = false;
  static constexpr int most_waiting = 8;
  static constexpr std::uint32_t most_rows = 16; ///< Of a thread.

  struct queued {
    slot<T> value;
    std::uint32_t place; ///< Its column in the sample times `most_rows`, plus the thread's row.
  };

  template <class Fragment> struct carry {
    static_assert(Fragment::rows <= most_rows);
    queued queue[most_waiting + (Fragment::rows * Fragment::cols)];
    int count = 0;
  };

  Element element;
  mutable Less less;
  candidate_rows<T> kept;
  index_t first_row;
  shape extent;

  template <class Fragment>
  SLUICE_DEVICE void take(carry<Fragment>& so_far, const Fragment& sums, const work_item& /*item*/, cell first) const {
    const room left(extent, first);
    int count = so_far.count;
    if (Fragment::all_real(left) && kept.round.bits == 0 && !kept.round.is_first()) {
      take_whole<false>(sums, first, so_far.queue, count);
    } else if (Fragment::all_real(left)) {
      take_whole<true>(sums, first, so_far.queue, count);
    } else if (left.rows > 0) {
      take_edge(sums, first, left, so_far.queue, count);
    }
    if (simt::ballot(count > most_waiting) != 0) {
      add<Fragment>(first.row, so_far.queue, std::exchange(count, 0));
    }
    so_far.count = count;
  }

  template <class Fragment>
  SLUICE_DEVICE void end(carry<Fragment>& so_far, const work_item& /*item*/, index_t row) const {
    add<Fragment>(row, so_far.queue, so_far.count);
  }

private:
  template <class Fragment> SLUICE_DEVICE static std::uint32_t place_of(cell first, int r, int c) {
    return (static_cast<std::uint32_t>(first.col) * most_rows) + (Fragment::col_offset(c) * most_rows) + r;
  }

  /// Without `Sampled` each column is a constant away from the first, which makes the loads in users' code cheap.
  template <bool Sampled, class Fragment, class Acc>
  SLUICE_DEVICE T value_at(cell first, int r, int c, const Acc& sum) const {
    const cell at = Fragment::cell_of(first, r, c);
    return element(first_row + at.row, Sampled ? kept.round.col(static_cast<std::uint32_t>(at.col)) : at.col, sum);
  }

  template <bool Sampled, class Fragment>
  SLUICE_DEVICE void take_whole(const Fragment& sums, cell first, queued* queue, int& count) const {
    constexpr int rows = Fragment::rows;
    // The elements of a slab are all evaluated before any branch, so that the loads in users' code overlap.
    constexpr int slab = std::clamp(values_in<T>(256) / rows, 1, Fragment::cols);
    constexpr int per_branch = std::min(8, slab);
    static_assert(Fragment::cols % slab == 0 && slab % per_branch == 0);
    const bool keeps_all = Sampled && kept.round.is_first();
    slot<candidate<T>> bars[rows];
    for_each_row<Fragment>([&](int r) {
      bars[r].set(keeps_all ? zero_value<candidate<T>>() : kept.bar(first.row + (r * Fragment::row_step)));
    });
    SLUICE_UNROLL
    for (int start = 0; start < Fragment::cols; start += slab) {
      queued found[rows][slab];
      SLUICE_UNROLL
      for (int i = 0; i < rows * slab; ++i) {
        const int r = i % rows;
        const int c = start + (i / rows);
        found[r][i / rows].value.set(value_at<Sampled, Fragment>(first, r, c, sums(r, c)));
        found[r][i / rows].place = place_of<Fragment>(first, r, c);
      }
      SLUICE_UNROLL
      for (int i = 0; i < rows * slab; i += per_branch) {
        const int r = i / slab;
        if (keeps_all) {
          SLUICE_UNROLL
          for (int k = i % slab; k < (i % slab) + per_branch; ++k) {
            const cell at = Fragment::cell_of(first, r, start + k);
            put(at.row, at.col, found[r][k]);
          }
        } else {
          const bool ties_pass = kept.round.col(static_cast<std::uint32_t>(first.col)) < bars[r].value.index;
          queue_passing<per_branch>(found[r] + (i % slab), bars[r].value.key, ties_pass, queue, count);
        }
      }
    }
  }

  template <int N>
  SLUICE_DEVICE void queue_passing(const queued* some, const T& bar, bool ties_pass, queued* queue, int& count) const {
    const auto any_of = [&](auto passes) {
      bool any = false;
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        any |= static_cast<bool>(passes(some[k].value.value));
      }
      return any;
    };
    const auto reaches = [&](const T& value) { return !less(bar, value); };
    if (any_of(reaches) && (ties_pass || any_of([&](const T& value) { return less(value, bar); }))) {
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        if (reaches(some[k].value.value)) {
          queue[count++] = some[k];
        }
      }
    }
  }

  template <class Fragment>
  SLUICE_DEVICE void take_edge(const Fragment& sums, cell first, room left, queued* queue, int& count) const {
    sums.visit_edge(left.cols, [&](int r, int c, const auto* run) {
      SLUICE_UNROLL
      for (int k = 0; k < Fragment::run; ++k) {
        if (Fragment::is_real(left, r, c + k)) {
          const cell at = Fragment::cell_of(first, r, c + k);
          queued found{{}, place_of<Fragment>(first, r, c + k)};
          found.value.set(value_at<true, Fragment>(first, r, c + k, run[k].value));
          if (kept.round.is_first()) {
            put(at.row, at.col, found);
          } else if (!less(kept.bar(at.row).key, std::as_const(found.value.value))) {
            queue[count++] = found;
          }
        }
      }
    });
  }

  /// It asks for each row's room once, and for all rows together.
  template <class Fragment> SLUICE_DEVICE void add(index_t top_row, queued* queue, int count) const {
    const auto row_of = [&](std::uint32_t place) { return top_row + ((place % most_rows) * Fragment::row_step); };
    unsigned next[Fragment::rows]{};
    int passed = 0;
    SLUICE_DO_NOT_UNROLL
    for (int i = 0; i < count; ++i) {
      const queued each = queue[i];
      const candidate<T> found = candidate_of(each);
      if (by_value_then_col<Less>{less}(found, candidate<T>(kept.bar(row_of(each.place)))) &&
          !kept.round.was_taken(found.index)) {
        queue[passed++] = each;
        for_each_row<Fragment>([&](std::uint32_t r) { next[r] += r == each.place % most_rows ? 1 : 0; });
      }
    }
    for_each_row<Fragment>([&](int r) {
      if (next[r] > 0) {
        next[r] = simt::atomic_add(kept.added + row_of(r), next[r]);
      }
    });
    SLUICE_DO_NOT_UNROLL
    for (int i = 0; i < passed; ++i) {
      const queued each = queue[i];
      index_t to = kept.k;
      for_each_row<Fragment>([&](std::uint32_t r) { to += r == each.place % most_rows ? next[r]++ : 0; });
      if (to < kept.room) {
        put(row_of(each.place), to, each);
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE candidate<T> candidate_of(const queued& found) const {
    return {found.value.value, kept.round.col(found.place / most_rows)};
  }
  SLUICE_DEVICE void put(index_t row, index_t to, const queued& found) const {
    replace(kept.all[(row * kept.room) + to], candidate_of(found));
  }

  template <class Fragment, class Visit> SLUICE_DEVICE static void for_each_row(Visit visit) {
    SLUICE_UNROLL
    for (int r = 0; r < Fragment::rows; ++r) {
      visit(r);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Sink> struct collecting {
  using sink = Sink;

  Sink ready;

  template <class Product> static product_plan plan(const Product& p, kernel_costs kernel) {
    return planner(p, 0, kernel).in_runs(runs_for(p.extent(), kernel.tile));
  }

  template <class Product, class Launch>
  void run(const call& /*running*/, const Product& /*p*/, cuts /*cut*/, Launch launch_tiles) const {
    launch_tiles(ready);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
