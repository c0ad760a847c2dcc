// Deals short groups out to the lanes of a warp, so that each lane has adjacent elements of one group.
#pragma once

#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/groups.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/network.hpp>
#include <sluice/kernels/warp/rank.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A lane's part of a group.
struct alignas(16) chunk {
  index_t origin;
  int first;
  int count;
};

/// The same in memory, which saves working out an address for each element.
template <class T> struct alignas(16) stored_chunk {
  T* elements;
  int count;
};

template <class View> inline constexpr bool has_stored_chunks = false;
template <class T> inline constexpr bool has_stored_chunks<memory_view<span<T>>> = true;
template <class T> inline constexpr bool has_stored_chunks<memory_view<pitched_view<T>>> = true;

/// A group takes a lane for each `N` of its elements, and a batch is as many groups as the warp has lanes for.
/// Their elements pass through shared memory as `Staged`, so that the lanes load and store side by side.
template <int N, class Staged, class Groups> struct chunked_groups {
  static constexpr int stride = N + 1; // So that the lanes' chunks start in different banks.

  struct shared {
    chunk chunks[warp_size];
    stored_chunk<void> in_memory[warp_size];
    slot<Staged> staged[warp_size * stride];
  };

  Groups groups;
  index_t per_warp;
  int longest; ///< Longer groups are passed over.

  chunked_groups(const Groups& given, index_t elements, int most_elements = N * warp_size)
      : groups(given), longest(most_elements) {
    const index_t lanes = std::clamp<index_t>(ceil_div(elements / given.count(), N), 1, warp_size);
    per_warp = warp_size / lanes * (given.common_length() > 0 ? 1 : short_groups_tuning::segment_batches);
  }

  [[nodiscard]] index_t blocks() const {
    return ceil_div(groups.count(), per_warp * (short_groups_tuning::threads / warp_size));
  }

  /// Calls `use(group, team)` for each of this warp's batches, and `pass_over(place)` in one lane for each long group.
  /// A lane that is left over has an empty chunk of group -1.
  template <class Use, class PassOver>
  SLUICE_DEVICE void for_each_batch(shared& memory, Use use, PassOver pass_over) const {
    const int lane = lane_index();
    index_t next =
        ((simt::block_index() * (short_groups_tuning::threads / warp_size)) + uniform_warp_index()) * per_warp;
    for (const index_t end = clamped(next + per_warp, next, groups.count()); next < end;) {
      const group_place own = next + lane < end ? groups[next + lane] : group_place{0, -1};
      const int length = own.length > longest ? -1 : static_cast<int>(own.length);
      const int lanes = length > 0 ? (length + N - 1) / N : length + 1;
      const int last_lane = rank_in_warp(lanes).before + lanes;
      const int taken = simt::popcount(simt::ballot(last_lane <= warp_size));
      if (lane < taken && own.length > longest) {
        pass_over(own);
      }
      int owner = 0; // The lane that has read the place of this lane's group.
      SLUICE_UNROLL
      for (int step = warp_size / 2; step > 0; step /= 2) {
        owner += from_lane(last_lane, owner + step - 1) <= lane ? step : 0;
      }
      const int size = from_lane(lanes, owner);
      const int rank = lane - (from_lane(last_lane, owner) - size);
      const bool works = owner < taken && rank < size;
      const int count = share_of(from_lane(length, owner) - (rank * N), N);
      memory.chunks[lane] = {from_lane(own.origin, owner), rank * N, works ? count : 0};
      if (simt::ballot(works) != 0) {
        simt::warp_barrier();
        use(works ? next + owner : -1, works ? lane_team{rank, size} : lane_team{0, 1});
      }
      simt::warp_barrier();
      next += taken;
    }
  }

  /// Stages `convert(element)` for the whole batch.
  template <class In, class Convert> SLUICE_DEVICE static void load(shared& memory, const In& in, Convert convert) {
    locate(memory, in);
    if constexpr (has_stored_chunks<In> && std::same_as<Convert, as_is> && sizeof(Staged) == alignof(Staged) &&
                  sizeof(Staged) >= 4) {
      SLUICE_DO_NOT_UNROLL
      for (int first = 0; first < N; first += at_once) {
        for_each_element<at_once, In>(memory, first, [&](int k, const Staged* at) {
          simt::start_copy_to_shared<sizeof(Staged)>(memory.staged + place_of(first + k), at);
        });
      }
      simt::finish_copies_to_shared();
    } else {
      load_through_registers(memory, in, convert);
    }
    simt::warp_barrier();
  }

  /// Writes what is staged, as `T`s, for the whole batch.
  template <class T, class Out> SLUICE_DEVICE static void store(shared& memory, const Out& out) {
    locate(memory, out);
    SLUICE_DO_NOT_UNROLL
    for (int first = 0; first < N; first += at_once) {
      for_each_element<at_once, Out>(memory, first, [&](int k, auto at) {
        const auto result = static_cast<T>(memory.staged[place_of(first + k)].value);
        if constexpr (has_stored_chunks<Out>) {
          replace(*at, convert<element_t<Out>>(result));
        } else {
          store_one(out, at, result);
        }
      });
    }
  }

private:
  static constexpr int chunks_across = warp_size / N;
  static constexpr int at_once = std::min(N, 8);

  template <class In, class Convert>
  SLUICE_DEVICE static void load_through_registers(shared& memory, const In& in, Convert convert) {
    constexpr int in_flight = std::min({N, has_stored_chunks<In> ? 16 : 8, values_in<char[In::traits.bytes]>(128)});
    SLUICE_DO_NOT_UNROLL
    for (int first = 0; first < N; first += in_flight) {
      fetched_from<In, 1> fetched[in_flight];
      unsigned real = 0;
      for_each_element<in_flight, In>(memory, first, [&](int k, auto at) {
        if constexpr (has_stored_chunks<In>) {
          fetched[k].set(0, *at);
        } else {
          fetched[k] = in.template fetch<1>(at, 1);
        }
        real |= 1U << k;
      });
      SLUICE_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if ((real >> k & 1U) != 0) {
          memory.staged[place_of(first + k)].set(convert(in.evaluate(fetched[k][0])));
        }
      }
    }
  }

  SLUICE_DEVICE static int place_of(int turn) {
    return (((turn * chunks_across) + (lane_index() / N)) * stride) + (lane_index() % N);
  }

  template <class View> SLUICE_DEVICE static void locate(shared& memory, [[maybe_unused]] const View& view) {
    if constexpr (has_stored_chunks<View>) {
      const chunk own = memory.chunks[lane_index()];
      const void* first = own.count > 0 ? &view.element(Groups::at(own.origin, own.first)) : nullptr;
      memory.in_memory[lane_index()] = {const_cast<void*>(first), own.count};
    }
    simt::warp_barrier();
  }

  /// Calls `visit(k, where)` with the address or the position of this lane's element in each of some turns.
  template <int Turns, class View, class Visit>
  SLUICE_DEVICE static void for_each_element(const shared& memory, int first, Visit visit) {
    const int i = lane_index() % N;
    SLUICE_UNROLL
    for (int k = 0, number = (first * chunks_across) + (lane_index() / N); k < Turns; ++k, number += chunks_across) {
      if constexpr (has_stored_chunks<View>) {
        const auto each = from_bytes<stored_chunk<element_t<View>>>(simt::load_shared<4>(memory.in_memory + number));
        if (i < each.count) {
          visit(k, simt::in_global_memory(each.elements + i));
        }
      } else if (const chunk each = memory.chunks[number]; i < each.count) {
        visit(k, Groups::at(each.origin, each.first + i));
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
