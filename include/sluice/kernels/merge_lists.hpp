// Merges lists of the first k into one.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/detail/selection.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/lanes.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// A block loads as many lists as fit in shared memory, and merges them in pairs until one is left. If there are more,
// that one is the first of the next load.
template <class T, class Order, class Merges> struct merge_lists_kernel : merge_lists_tuning {
  using Entry = indexed<T>;
  static constexpr int threads =
      merge_lists_tuning::threads / (sizeof(T) > 16 && merge_lists_tuning::threads > 64 ? 2 : 1);

  struct shared {
    index_t seen[most_lists];
    slot<Entry> first; ///< Of `at_once` lists, and half as many again.
  };

  best_lists<T> lists;
  by_entry<Order> less;
  Merges merges;
  int at_once;
  small_divider per_list{static_cast<int>(lists.k)};

  SLUICE_DEVICE void operator()(shared& memory) const {
    const list_merge<T> job = merges[simt::block_index()];
    if (job.count == 0) {
      return;
    }
    const auto k = static_cast<int>(lists.k);
    Entry* loaded = &memory.first.value;
    const Entry* best = loaded;
    index_t seen = 0;
    for (index_t done = 0; done < job.count;) {
      const int carried = done > 0 ? 1 : 0;
      const int count = share_of(job.count - done, at_once - carried);
      if (best != loaded) {
        for_each(k, [&](int i) { replace(loaded[i], best[i]); });
      }
      for_each(count, [&](int i) { memory.seen[i] = lists.seen == nullptr ? 0 : lists.seen[job[done + i]]; });
      for (int list = warp_index(); list < count; list += threads / warp_size) {
        load(lists[job[done + list]].entries, loaded + ((carried + list) * k), seen + seen_in(memory, list));
      }
      simt::barrier();
      seen += seen_in(memory, count);
      best = merge_all(loaded, loaded + (at_once * k), carried + count);
      done += count;
      simt::barrier();
    }
    for_each(k, [&](int i) { replace(job.result.entries[i], best[i]); });
    if (job.result.seen != nullptr && simt::thread_index() == 0) {
      *job.result.seen = seen;
    }
  }

  /// A warp copies a list, and adds the survivors of the pieces before it to its indices.
  SLUICE_DEVICE void load(const Entry* from, Entry* to, index_t before) const {
    constexpr int turns = most_kept / warp_size;
    constexpr int in_flight = sizeof(Entry) <= 24 ? turns : 1;
    for (int first = lane_index(); first < lists.k; first += in_flight * warp_size) {
      slot<Entry> held[in_flight];
      SLUICE_UNROLL
      for (int turn = 0, i = first; turn < in_flight; ++turn, i += warp_size) {
        held[turn].set(from[i < lists.k ? i : first]);
      }
      SLUICE_UNROLL
      for (int turn = 0, i = first; turn < in_flight && i < lists.k; ++turn, i += warp_size) {
        held[turn].value.index += held[turn].value.index < 0 ? 0 : before;
        replace(to[i], held[turn].value);
      }
    }
  }

  SLUICE_DEVICE const Entry* merge_all(Entry* from, Entry* to, int count) const {
    const auto k = static_cast<int>(lists.k);
    for (; count > 1; count = (count + 1) / 2) {
      for_each((count + 1) / 2 * k, [&](int i) {
        const auto [pair, place] = per_list.split(i);
        const Entry* earlier = from + (2 * pair * k);
        replace(to[i], merged_entry(earlier, k, earlier + k, (2 * pair) + 1 < count ? k : 0, place, less));
      });
      to = std::exchange(from, to);
    }
    return from;
  }

  [[nodiscard]] SLUICE_DEVICE index_t seen_in(const shared& memory, int first_lists) const {
    index_t total = 0;
    for (int i = 0; lists.seen != nullptr && i < first_lists; ++i) {
      total += memory.seen[i];
    }
    return total;
  }

  /// The block shares the work, and then waits for all of it.
  template <class Visit> SLUICE_DEVICE static void for_each(int count, Visit visit) {
    for (int i = simt::thread_index(); i < count; i += threads) {
      visit(i);
    }
    simt::barrier();
  }
};

/// How many lists one merge should take.
template <class T> int lists_at_once(by_kernels /*by*/, const best_lists<T>& lists) {
  const std::size_t fit = (simt::shared_memory_limit() - 1024) / (lists.k * sizeof(indexed<T>));
  return static_cast<int>(std::min<std::size_t>(merge_lists_tuning::most_lists, ((2 * fit) - 1) / 3));
}

/// No merge is of more than `most` lists.
template <class T, class Order, class Merges>
void run_merge_lists(by_kernels by, const best_lists<T>& lists, const Order& order, const Merges& merges,
                     index_t most) {
  const auto at_once = static_cast<int>(std::clamp<index_t>(most, 2, lists_at_once(by, lists)));
  launch(by.running, merges.count(), merges.count(),
         merge_lists_kernel<T, Order, Merges>{{}, lists, {order}, merges, at_once},
         (at_once + ((at_once + 1) / 2)) * lists.k * sizeof(indexed<T>));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
