// Finds the first k elements of each piece of a view, by any order, in one pass.
#pragma once

#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/best_so_far.hpp>
#include <sluice/kernels/warp/staged_batch.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In>
inline constexpr int selected_per_lane =
    std::min(32, values_in<char[std::max<std::size_t>(In::traits.bytes, sizeof(typename In::value_type))]>(
                     select_tuning::thread_bytes));

// A warp takes a piece, a batch at a time. It has a bar, which k elements are known to reach, and keeps only those that
// pass it. When it has no more room it sorts what it has kept, and the k-th is the next bar.
template <class In, class Order, class Pieces> struct select_kernel : select_tuning {
  using T = typename In::value_type;
  using kept_type = best_so_far<T, Order>;
  static constexpr int per_lane = selected_per_lane<In>;
  static constexpr bool has_codes = kept_type::has_codes;
  static constexpr bool are_numbers = ordered_as_numbers<T, Order>;
  using Code = code_for<T, Order>;
  using Bar = std::conditional_t<has_codes && !are_numbers, Code, T>;
  using batch = staged_batch<In, per_lane>;
  static constexpr int threads = sizeof(T) > 32 ? 2 * warp_size : select_tuning::threads;
  static constexpr int resident_blocks =
      std::min(select_tuning::resident_blocks, sizeof(T) > 4 || code_bits<T, Order> > 32 ? 4 : 32);
  static constexpr int warps = threads / warp_size;
  static constexpr bool filtered = In::traits.filtered;

  struct of_warp {
    typename batch::shared current;
    kept_type kept;
    int survivors[filtered ? most_batches : 1]; ///< Of each batch.
  };
  struct shared {
    of_warp each[warps];
  };

  struct progress {
    int kept = 0;
    partial<Bar> bar;
    int ties_until = 0; ///< In batches before this one, an element that equals the bar passes it.
  };

  In in;
  mutable Order less;
  Pieces pieces;
  int k;
  int per_warp; ///< Pieces. There are several where most may need no work.

  SLUICE_DEVICE void operator()(shared& memory) const {
    const int warp = uniform_warp_index();
    const index_t first = ((simt::block_index() * warps) + warp) * per_warp;
    const int lane = lane_index();
    unsigned left = simt::ballot(lane < per_warp && first + lane < pieces.count() && pieces[first + lane].length >= 0);
    for (; left != 0; left &= ~(1U << simt::highest_bit(left))) {
      select(memory.each[warp], pieces[first + simt::highest_bit(left)]);
      simt::warp_barrier();
    }
  }

  SLUICE_DEVICE void select(of_warp& memory, const list_piece<T>& piece) const {
    const auto length = from_lane(static_cast<int>(piece.length), 0);
    const int batches = (length + batch::size - 1) / batch::size;
    const scattered_order order(batches);
    progress so_far;
    SLUICE_DO_NOT_UNROLL
    for (int left = batches, number = 0; left > 0; --left, number = order.after(number)) {
      const int offset = number * batch::size;
      const batch held(memory.current, in, pieces.at(piece.origin, piece.first + offset),
                       share_of(length - offset, batch::size));
      if constexpr (filtered) {
        if (const int survivors = simt::warp_sum(simt::popcount(held.present)); lane_index() == 0) {
          memory.survivors[number] = survivors;
        }
      }
      take(memory, so_far, held, number, left == 1);
    }
    write_list(memory, so_far.kept, piece, batches);
  }

  [[nodiscard]] SLUICE_DEVICE Bar bar_of(const T& element) const {
    if constexpr (has_codes && !are_numbers) {
      return code_of(less, element);
    } else {
      return element;
    }
  }

  [[nodiscard]] SLUICE_DEVICE unsigned passing(const batch& held, unsigned set, const Bar& bar, bool ties_pass) const {
    if constexpr (has_codes && !are_numbers) {
      return held.those(set, [&](const T& element) {
        return ties_pass ? code_of(less, element) <= bar : code_of(less, element) < bar;
      });
    } else {
      const unsigned asked = are_numbers ? ~0U : set; // Any bits are a number, which saves a branch.
      return set & (ties_pass ? held.those(asked, [&](const T& element) { return !less(bar, element); })
                              : held.those(asked, [&](const T& element) { return less(element, bar); }));
    }
  }

  /// After the `last` batch, what is kept is in order.
  SLUICE_DEVICE void take(of_warp& memory, progress& so_far, const batch& held, int number, bool last) const {
    kept_type& kept = memory.kept;
    unsigned waiting = held.present;
    SLUICE_DO_NOT_UNROLL
    for (bool may_raise = has_codes;; may_raise = false) {
      if (so_far.bar.any) {
        waiting = passing(held, waiting, *so_far.bar, number < so_far.ties_until);
      }
      const int count = simt::warp_sum(simt::popcount(waiting));
      if (may_raise && count > (2 * k) + warp_size) {
        k <= 24 || per_lane < 8 ? raise<1>(so_far, held, waiting, number) : raise<4>(so_far, held, waiting, number);
        continue;
      }
      const bool fits = so_far.kept + count <= kept_type::capacity;
      const unsigned taken = fits ? waiting : batch::earliest(waiting, kept_type::capacity - so_far.kept);
      if (count > 0) {
        so_far.kept = append(memory, so_far.kept, held, taken, number);
      }
      if (fits && !last) {
        return;
      }
      kept.prune(so_far.kept, k, less);
      so_far.kept = share_of(so_far.kept, k);
      if (fits) {
        return;
      }
      waiting &= ~taken;
      if (so_far.kept == k) {
        so_far.bar.held.set(bar_of(kept.values[k - 1].value));
        so_far.bar.any = true;
        so_far.ties_until = static_cast<int>(kept.tags[k - 1] / batch::size);
      }
    }
  }

  /// A tag is a position in the piece. Behind a filter, it counts only the survivors within the batch.
  /// Returns the new count.
  SLUICE_DEVICE static int append(of_warp& memory, int count, const batch& held, unsigned taken, int number) {
    kept_type& kept = memory.kept;
    const int start = number * batch::size;
    const warp_rank rank = rank_in_warp(simt::popcount(taken));
    for (int to = count + rank.before; taken != 0; ++to, taken &= ~(1U << simt::highest_bit(taken))) {
      const unsigned offset = batch::offset_of(simt::highest_bit(taken));
      kept.values[to] = memory.current.elements[offset];
      kept.tags[to] = start + offset;
    }
    if constexpr (filtered) {
      simt::warp_barrier();
      for (int done = 0; done < rank.total; done += warp_size) {
        const int at = count + done + lane_index();
        const int turns = share_of(rank.total - done, warp_size);
        const unsigned offset = lane_index() < turns ? kept.tags[at] - start : 0;
        for (int turn = 0; turn < turns; ++turn) {
          if (const int before = held.present_before(simt::shuffle_word(offset, turn)); lane_index() == turn) {
            kept.tags[at] = start + before;
          }
        }
      }
    }
    return count + rank.total;
  }

  /// Where many elements pass, each lane finds the best of each `Ways`-th of its own. The k-th of those is a bar.
  template <int Ways>
  SLUICE_DEVICE void raise(progress& so_far, const batch& held, unsigned waiting, int number) const {
    if constexpr (has_codes) {
      constexpr Code none = ~Code{0};
      sorting_network<Ways, Code> network;
      SLUICE_UNROLL
      for (slot<Code>& best : network.held) {
        best.set(none);
      }
      held.for_each(are_numbers ? ~0U : waiting, [&](int e, const T& element) {
        slot<Code>& best = network.held[e % Ways];
        if (const Code code = code_of(less, element); (waiting >> e & 1U) != 0) {
          best.set(code < best.value ? code : best.value);
        }
      });
      network.sort();
      const Code bar = from_lane(network.held[Ways - 1].value, (k - 1) / Ways);
      if (k <= Ways * warp_size && bar != none) {
        if constexpr (are_numbers) {
          so_far.bar.held.set(number_of<T, Order>(bar));
        } else {
          so_far.bar.held.set(bar);
        }
        so_far.bar.any = true;
        so_far.ties_until = number + 1;
      }
    }
  }

  SLUICE_DEVICE void write_list(const of_warp& memory, int count, const list_piece<T>& piece, int batches) const {
    const auto survivors_in = [&](int first_batches) {
      index_t total = 0;
      for (int number = 0; number < first_batches; ++number) {
        total += memory.survivors[number];
      }
      return total;
    };
    for (int i = lane_index(); i < k; i += warp_size) {
      slot<indexed<T>> entry;
      entry.set(no_element<T>());
      if (i < count) {
        const unsigned tag = memory.kept.tags[i];
        const index_t index = filtered ? survivors_in(tag / batch::size) + (tag % batch::size) : piece.first + tag;
        entry.set({index, memory.kept.values[i].value});
      }
      store_at(piece.list.entries + i, entry.value);
    }
    if (filtered && piece.list.seen != nullptr && lane_index() == 0) {
      *piece.list.seen = survivors_in(batches);
    }
  }
};

template <class In> piece_limits limits_of_pieces(by_kernels by, const In& /*in*/) {
  constexpr index_t batch = warp_size * selected_per_lane<In>;
  const index_t warps = select_tuning::resident_blocks * select_tuning::threads / warp_size;
  return {batch * select_tuning::least_batches, batch * select_tuning::most_batches,
          by.running.multiprocessors() * warps};
}

/// Fills the list of each piece.
template <class In, class Order, class Pieces>
void run_select(by_kernels by, const In& in, const Order& order, const Pieces& pieces, index_t k, int per_warp = 1) {
  using kernel = select_kernel<In, Order, Pieces>;
  launch(by.running, count_of(in.extent()), ceil_div(pieces.count(), kernel::warps * per_warp),
         kernel{{}, in, order, pieces, static_cast<int>(k), per_warp});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
