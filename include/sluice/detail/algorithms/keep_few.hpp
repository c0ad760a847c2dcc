// The first k elements of each group, for a k of up to `most_kept`, in one pass.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/groups.hpp>
#include <sluice/memory/buffer.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/merge_lists.hpp>
#include <sluice/kernels/select.hpp>
#include <sluice/kernels/select_short.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

piece_limits limits_of_pieces(by_nothing /*by*/, const auto& /*in*/) { return {1, 1, 1}; }

/// Scratch for some lists.
template <class T> class list_room {
public:
  list_room(const call& running, index_t count, index_t k, bool counts_seen)
      : entries_(buffer<indexed<T>>::scratch(running, count * k)),
        seen_(buffer<index_t>::scratch(running, counts_seen ? count : 0)), k_(k) {}

  [[nodiscard]] span<indexed<T>> entries() const { return entries_.view(); }
  [[nodiscard]] best_lists<T> lists() const {
    return {entries_.data(), k_ * index_t{sizeof(indexed<T>)}, k_, seen_.size() > 0 ? seen_.data() : nullptr};
  }

private:
  buffer<indexed<T>> entries_;
  buffer<index_t> seen_;
  index_t k_;
};

/// Each group in the same number of pieces.
template <class T, class Groups> struct even_pieces {
  Groups groups;
  divider per_group;
  index_t length;
  best_lists<T> lists;

  [[nodiscard]] SLUICE_FN index_t count() const { return groups.count() * per_group.divisor(); }
  SLUICE_DEVICE static auto at(index_t origin, index_t i) { return Groups::at(origin, i); }

  SLUICE_DEVICE list_piece<T> operator[](index_t i) const {
    const auto [group, number] = per_group.divisor() == 1 ? cell{i, 0} : per_group.split(i);
    const group_place place = groups[group];
    return {place.origin, number * length, clamped(place.length - (number * length), index_t{0}, length), lists[i]};
  }
};

/// Each `at_once` of a group's lists.
template <class T> struct even_merges {
  index_t groups;
  index_t lists_each;
  index_t at_once;
  divider results_each;
  best_lists<T> results;

  [[nodiscard]] index_t count() const { return groups * results_each.divisor(); }

  SLUICE_DEVICE list_merge<T> operator[](index_t i) const {
    const auto [group, number] = results_each.split(i);
    const index_t first = (group * lists_each) + (number * at_once);
    return {first, first + 1, 1, clamped(lists_each - (number * at_once), index_t{0}, at_once), results[i]};
  }
};

// The host does not know which segments are long. So all the elements are cut into cells, which are as long as a piece.
// At most one long segment starts in a cell, and at most one later piece of a segment. Each cell has a list for both.
template <class T> struct ragged_cells {
  ragged_groups groups;
  index_t length;
  index_t cells;
  best_lists<T> parts;
  best_lists<T> results;

  [[nodiscard]] SLUICE_DEVICE group_place segment_holding(index_t i, index_t& number) const {
    number = i < groups.offsets[groups.count()] ? groups.holding(i) : -1;
    return number >= 0 ? groups[number] : group_place{i, 0};
  }
};

/// The first piece of each segment that has over `shortest` elements, or else the later piece in each cell.
template <class T> struct ragged_pieces : ragged_cells<T> {
  bool firsts;
  index_t shortest;

  [[nodiscard]] SLUICE_FN index_t count() const { return firsts ? this->groups.count() : this->cells; }
  SLUICE_DEVICE static index_t at(index_t origin, index_t i) { return origin + i; }

  SLUICE_DEVICE list_piece<T> operator[](index_t i) const {
    const index_t most = this->length;
    if (firsts) {
      const auto [origin, all] = this->groups[i];
      return all > most ? list_piece<T>{origin, 0, most, this->parts[(2 * (origin / most)) + 1]}
                        : list_piece<T>{origin, 0, all > shortest ? all : -1, this->results[i]};
    }
    index_t segment = 0;
    const auto [origin, all] = this->segment_holding(i * most, segment);
    const index_t first = (i - (origin / most)) * most;
    return {origin, first, first > 0 && first < all ? clamped(all - first, index_t{0}, most) : -1, this->parts[2 * i]};
  }
};

/// The lists of the long segment that starts in each cell.
template <class T> struct ragged_merges : ragged_cells<T> {
  [[nodiscard]] index_t count() const { return this->cells; }

  SLUICE_DEVICE list_merge<T> operator[](index_t i) const {
    const index_t most = this->length;
    index_t segment = 0;
    const auto [origin, all] = this->segment_holding(((i + 1) * most) - 1, segment);
    const bool starts_here = all > most && origin >= i * most;
    return {(2 * i) + 1, 2 * (i + 1), 2, starts_here ? ceil_div(all, most) : 0,
            this->results[starts_here ? segment : 0]};
  }
};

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
