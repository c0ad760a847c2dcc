// The first k elements of each group, for a k of up to `most_kept`, in one pass.
#pragma once

#include <sluice/detail/algorithms/pieces.hpp>
#include <sluice/detail/algorithms/write.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/merge_lists.hpp>
#include <sluice/kernels/select.hpp>
#include <sluice/kernels/select_short.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

piece_limits limits_of_pieces(by_nothing /*by*/, const auto& /*in*/) { return {1, 1, 1}; }

template <class In>
inline constexpr bool blocks_select = In::traits.blocked || sizeof(element_t<In>) > largest_kernel_value;

/// Fills the lists of the groups that are short enough for several to share a warp. Returns the length of the longest
/// such, or -1 if it has done nothing, which it does if all groups are of one greater length.
template <class Call, class In, class Order, class Groups>
index_t keep_few_of_short([[maybe_unused]] const Call& running, [[maybe_unused]] const In& in,
                          [[maybe_unused]] const Order& order, [[maybe_unused]] const Groups& groups,
                          [[maybe_unused]] const best_lists<element_t<In>>& lists) {
#if SLUICE_HAS_KERNELS
  if constexpr (uses_kernels<Call, blocks_select<In>> && has_short_select<In> && !std::same_as<Groups, equal_groups>) {
    if (const index_t longest = longest_short_group<In, Order, Groups>(lists.k); groups.common_length() <= longest) {
      run_select_short(by_kernels{running}, in, order, groups, lists);
      return longest;
    }
  }
#endif
  return -1;
}

/// A warp that went down one of many columns would use little of each line that it loads. So bands of them are stored
/// as rows first. Returns false if there are too few, or they are too long.
template <class Call, class In, class Order>
bool try_turned_bands(const Call& running, const In& in, const Order& order, const best_lists<element_t<In>>& lists) {
  using T = element_t<In>;
  constexpr index_t band_bytes = index_t{128} << 20U;
  constexpr index_t least_rows = 16;
  const auto [rows, cols] = in.extent();
  const index_t band_rows = std::min(rows, band_bytes / (cols * index_t{sizeof(T)}) / least_rows * least_rows);
  if (band_rows < least_rows) {
    return false;
  }
  const auto room = buffer<T>::scratch(running, band_rows * cols);
  for (index_t first = 0; first < rows; first += band_rows) {
    const shape extent{std::min(band_rows, rows - first), cols};
    const auto band = reshape(memory_view(room.view()), extent);
    write(running, transposed(slice_rows(transposed(in), first, extent.rows)), band);
    keep_few(running, band, order, matrix_rows{extent}, lists.from(first));
  }
  return true;
}

/// Fills a list for each group, of which there is at least one. They are of one length.
template <class Call, class In, class Order, class Groups>
void keep_few(const Call& running, const In& in, const Order& order, const Groups& groups,
              const best_lists<element_t<In>>& lists) {
  using T = element_t<In>;
  const auto by = back_end<blocks_select<In>>(running);
  if constexpr (uses_kernels<Call, blocks_select<In>> && is_better_transposed<In> && !In::traits.filtered) {
    if (try_turned_bands(running, in, order, lists)) {
      return;
    }
  }
  if (keep_few_of_short(running, in, order, groups, lists) >= 0) {
    return;
  }
  const piece_limits limits = limits_of_pieces(by, in);
  const index_t length = groups.common_length();
  index_t each = std::max(ceil_div(length, limits.longest),
                          std::min(limits.at_once / groups.count(), ceil_div(length, limits.shortest)));
  const index_t even_length =
      round_up(ceil_div(length, each), std::min<index_t>(1024, limits.shortest)); // Whole batches.
  each = ceil_div(length, even_length);
  const auto room_for = [&](index_t count) {
    return list_room<T>(running, count > 1 ? groups.count() * count : 0, lists.k, In::traits.filtered);
  };
  list_room<T> room = room_for(each);
  run_select(by, in, order, even_pieces<T, Groups>{groups, divider(each), even_length, each > 1 ? room.lists() : lists},
             lists.k);
  while (each > 1) {
    const index_t fewer = ceil_div(each, lists_at_once(by, lists));
    const index_t at_once = ceil_div(each, fewer);
    list_room<T> next = room_for(fewer);
    run_merge_lists(by, room.lists(), order,
                    even_merges<T>{groups.count(), each, at_once, divider(ceil_div(each, at_once)),
                                   fewer > 1 ? next.lists() : lists},
                    at_once);
    room = std::move(next);
    each = ceil_div(each, at_once);
  }
}

template <class Call, class In, class Order>
void keep_few(const Call& running, const In& in, const Order& order, const ragged_groups& groups,
              const best_lists<element_t<In>>& lists) {
  using T = element_t<In>;
  const auto by = back_end<blocks_select<In>>(running);
  const index_t shortest = keep_few_of_short(running, in, order, groups, lists);
  const piece_limits limits = limits_of_pieces(by, in);
  const index_t length =
      std::clamp(round_up(ceil_div(in.extent(), limits.at_once), limits.shortest), limits.shortest, limits.longest);
  const index_t cells = in.extent() > length ? ceil_div(in.extent(), length) : 0;
  const list_room<T> room(running, 2 * cells, lists.k, In::traits.filtered);
  const ragged_cells<T> cut{groups, length, cells, room.lists(), lists};
  const auto per_warp = static_cast<int>(std::clamp<index_t>(groups.count() * length / 16 / (in.extent() + 1), 1, 32));
  run_select(by, in, order, ragged_pieces<T>{cut, true, shortest}, lists.k, per_warp);
  if (cells > 0) {
    run_select(by, in, order, ragged_pieces<T>{cut, false, shortest}, lists.k);
    run_merge_lists(by, room.lists(), order, ragged_merges<T>{cut}, cells);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
