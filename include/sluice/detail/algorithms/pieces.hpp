// How groups are cut into pieces for a selection, and which of their lists are then merged.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/groups.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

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

} // namespace SLUICE_LAUNCH_NAMESPACE
