// The first k of each piece, and the merges of their lists, as tasks.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Order, class Pieces> struct select_task {
  using T = typename In::value_type;
  static constexpr index_t run = 512;

  In in;
  Order less;
  Pieces pieces;
  index_t k;

  SLUICE_DEVICE void operator()(index_t task) const {
    const list_piece<T> piece = pieces[task];
    if (piece.length < 0) {
      return;
    }
    best_heap<T, Order> best(piece.list.entries, k, less);
    const auto runs = static_cast<int>(ceil_div(piece.length, run));
    const scattered_order order(runs);
    index_t seen = 0;
    for (int left = runs, number = 0; left > 0;
         --left, number = In::traits.filtered ? number + 1 : order.after(number)) {
      const index_t end = piece.first + clamped((number + 1) * run, index_t{0}, piece.length);
      for (index_t i = piece.first + (number * run); i < end; ++i) {
        if_kept(in, in.template fetch<1>(pieces.at(piece.origin, i), 1)[0],
                [&](const T& element) { best.offer(In::traits.filtered ? seen++ : i, element); });
      }
    }
    best.finish();
    if (In::traits.filtered && piece.list.seen != nullptr) {
      *piece.list.seen = seen;
    }
  }
};

template <class T, class Order, class Merges> struct merge_lists_task {
  best_lists<T> lists;
  Order less;
  Merges merges;

  SLUICE_DEVICE void operator()(index_t task) const {
    const list_merge<T> job = merges[task];
    if (job.count == 0) {
      return;
    }
    best_heap<T, Order> best(job.result.entries, lists.k, less);
    index_t seen = 0;
    for (index_t number = 0; number < job.count; ++number) {
      const best_list<T> list = lists[job[number]];
      for (index_t i = 0; i < lists.k && list.entries[i].index >= 0; ++i) {
        best.offer(seen + list.entries[i].index, list.entries[i].value);
      }
      seen += list.seen == nullptr ? 0 : *list.seen;
    }
    best.finish();
    if (job.result.seen != nullptr) {
      *job.result.seen = seen;
    }
  }
};

template <class In> piece_limits limits_of_pieces(by_thrust by, const In& /*in*/) {
  return {SLUICE_COMPILES_FOR_GPU ? 1 << 11 : 1 << 15, 1 << 24,
          index_t{by.running.multiprocessors()} * (SLUICE_COMPILES_FOR_GPU ? 128 : 4)};
}

template <class T> int lists_at_once(by_thrust /*by*/, const best_lists<T>& /*lists*/) { return 16; }

template <class In, class Order, class Pieces>
void run_select(by_thrust by, const In& in, const Order& order, const Pieces& pieces, index_t k, int /*per_warp*/ = 1) {
  trace(by.running, count_of(in.extent()), by.reason);
  parallel_for(by, pieces.count(), select_task<In, Order, Pieces>{in, order, pieces, k});
}

template <class T, class Order, class Merges>
void run_merge_lists(by_thrust by, const best_lists<T>& lists, const Order& order, const Merges& merges,
                     index_t /*most*/) {
  trace(by.running, merges.count(), by.reason);
  parallel_for(by, merges.count(), merge_lists_task<T, Order, Merges>{lists, order, merges});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
