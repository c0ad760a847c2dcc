// What the merge sorts share: the groups that are sorted apart, and how a merge is shared out evenly.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/detail/interval.hpp>
#include <sluice/detail/segments.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What is kept when two sorted ranges are merged.
enum class merge_kind : std::uint8_t { all, set_union, intersection, difference, symmetric_difference };

template <class Index> SLUICE_DEVICE Index clamped(Index value, Index least, Index most) {
  return value < least ? least : (value > most ? most : value); // NOLINT(*-nested-conditional-operator)
}

// A sort's `Groups` provide `around(i)`, the group that element i lies in, and `common_length()`, which is 0 unless
// all groups are known to be of one length. No element leaves its group, and no function may see one that they do not
// `cover`. Groups of up to `sorted_length()` elements are sorted already, and a part of the elements `is_sorted` if it
// holds only such.

struct unsorted_groups {
  SLUICE_DEVICE static bool covers(index_t /*i*/) { return true; }
  SLUICE_DEVICE static index_t sorted_length() { return 0; }
  SLUICE_DEVICE static bool is_sorted(interval<> /*part*/) { return false; }
};

struct one_group : unsorted_groups {
  SLUICE_DEVICE static interval<> around(index_t /*i*/) { return {0, INT64_MAX}; }
  static index_t common_length() { return 0; }
};

/// Two adjacent sorted runs, which meet at `middle`. Only the group that lies across that point has anything to
/// merge. It is what `first` and `last` bound, and the elements beyond them stay where they are.
template <class Index> struct merge_job {
  Index first;
  Index middle;
  Index last;

  /// Where the earlier run may have got to when the merge comes to write `position`.
  [[nodiscard]] SLUICE_DEVICE interval<Index> candidates(Index position) const {
    const Index most = position < middle ? position : middle;
    const Index least = position - (last - middle);
    if (position <= first || position >= last) {
      return {most, most};
    }
    return {least > first ? least : first, most};
  }

  /// The one that it has got to: the element that is next in line. `overtakes(b, a)` says whether the later run's
  /// element b goes before the earlier one's element a.
  template <class Overtakes> [[nodiscard]] SLUICE_DEVICE Index next_earlier(Index position, Overtakes overtakes) const {
    const interval<Index> among = candidates(position);
    return first_where<Index>(among.first, among.last,
                              [&](Index a) { return overtakes(next_later(position, a) - 1, a); });
  }

  /// The same in the later run, given that.
  [[nodiscard]] SLUICE_DEVICE Index next_later(Index position, Index earlier) const {
    return middle + (position - earlier);
  }
};

/// One pass of a merge sort, which joins each two sorted runs of `run` elements.
template <class Groups> struct merge_pass {
  Groups groups;
  index_t size;
  index_t run;
  bool is_first;

  /// The merge of the two runs that start at `start`.
  [[nodiscard]] SLUICE_DEVICE merge_job<index_t> job(index_t start) const { return job(start, run); }

  /// Whether `part` needs no writing, where it lies within the run that starts at `start`, or the one after. Passes go
  /// to and fro between two copies, which are the same wherever neither this pass nor the one before moves anything.
  [[nodiscard]] SLUICE_DEVICE bool passes_over(interval<> part, index_t start) const {
    const auto moves = [&](const merge_job<index_t>& merge) {
      return merge.first < merge.middle && part.first < merge.last && part.last > merge.first;
    };
    if constexpr (std::same_as<Groups, one_group>) {
      return false;
    } else {
      if (is_first) {
        return groups.is_sorted({part.first, part.last < size ? part.last : size});
      }
      return !moves(job(start)) && !moves(job(part.first < start + run ? start : start + run, run / 2));
    }
  }

  [[nodiscard]] merge_pass next() const { return {groups, size, 2 * run, false}; }

private:
  [[nodiscard]] SLUICE_DEVICE merge_job<index_t> job(index_t start, index_t length) const {
    const index_t middle = start + length;
    if (middle >= size) {
      return {size, size, size};
    }
    const interval<> group = groups.around(middle);
    if (group.last - group.first <= groups.sorted_length()) {
      return {middle, middle, middle};
    }
    const index_t end = middle + length < size ? middle + length : size;
    return {group.first > start ? group.first : start, middle, group.last < end ? group.last : end};
  }
};

/// How many passes it takes to sort `size` elements that lie in sorted runs of `run`.
inline int merge_passes(index_t size, index_t run) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>((size - 1) / run)));
}

} // namespace SLUICE_NAMESPACE::detail
