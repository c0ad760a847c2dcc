// What the selections of the first k share. Groups are cut into pieces, each piece gives a list of its first k, and the
// lists of a group are merged.
#pragma once

#include <sluice/core/indexed.hpp>
#include <sluice/detail/merge_path.hpp>
#include <sluice/detail/sort_code.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The largest k that is selected in one pass.
inline constexpr int most_kept = 128;

/// Orders `indexed` elements by their value. The places that no element fills have the index -1, and come last.
template <class Less> struct by_entry {
  mutable Less less;

  template <class T> SLUICE_DEVICE bool operator()(const indexed<T>& a, const indexed<T>& b) const {
    if constexpr (ordered_as_numbers<T, Less>) { // With no branch, all four loads are in flight together.
      return (a.index >= 0) & ((b.index < 0) | less(a.value, b.value)); // NOLINT(*-bool-*)
    } else {
      return a.index < 0 || b.index < 0 ? a.index >= 0 : static_cast<bool>(less(a.value, b.value));
    }
  }
};

/// k entries in order. Behind a filter its indices count its own piece's survivors, of which there were `*seen`.
template <class T> struct best_list {
  indexed<T>* entries;
  index_t* seen; ///< It may be null.
};

template <class T> struct best_lists {
  indexed<T>* entries;
  index_t pitch; ///< In bytes.
  index_t k;
  index_t* seen = nullptr;

  SLUICE_FN best_list<T> operator[](index_t i) const {
    return {reinterpret_cast<indexed<T>*>(reinterpret_cast<char*>(entries) + (i * pitch)),
            seen == nullptr ? nullptr : seen + i};
  }
  [[nodiscard]] best_lists from(index_t first) const { return {(*this)[first].entries, pitch, k, (*this)[first].seen}; }
};

template <class T> struct list_piece {
  index_t origin; ///< Of its group.
  index_t first;
  index_t length; ///< Negative if there is nothing to do.
  best_list<T> list;
};

/// How a back end would have its pieces.
struct piece_limits {
  index_t shortest;
  index_t longest; ///< None may be longer.
  index_t at_once; ///< How many it works on together.
};

/// Some lists to be merged, in the order of their pieces.
template <class T> struct list_merge {
  index_t first;
  index_t second; ///< The others follow it at every `step`.
  index_t step;
  index_t count;
  best_list<T> result;

  SLUICE_DEVICE index_t operator[](index_t i) const { return i == 0 ? first : second + ((i - 1) * step); }
};

/// Entry i of two lists merged. Among equals the earlier list's come first.
template <class Entry, class Index, class Less>
SLUICE_DEVICE const Entry& merged_entry(const Entry* earlier, Index earlier_size, const Entry* later, Index later_size,
                                        Index i, const Less& less) {
  // Of the i entries before this one, `e` are from the earlier list.
  const auto e = first_where<Index>(i > later_size ? i - later_size : 0, i < earlier_size ? i : earlier_size,
                                    [&](Index taken) { return less(later[i - 1 - taken], earlier[taken]); });
  return e == earlier_size || (i - e < later_size && less(later[i - e], earlier[e])) ? later[i - e] : earlier[e];
}

/// Goes through `count` numbers in an order that is far from rising or falling, so that sorted elements beat the best
/// so far about as seldom as random ones do.
class scattered_order {
public:
  SLUICE_DEVICE explicit scattered_order(int count) : count_(count) {
    while (mask_ < count - 1) {
      mask_ = (2 * mask_) + 1;
    }
  }

  SLUICE_DEVICE int after(int number) const {
    const int step = (((mask_ + 1) * 79) / 128) | 1; // Near the golden ratio.
    for (number = (number + step) & mask_; number >= count_; number = (number + step) & mask_) {
    }
    return number;
  }

private:
  int count_;
  int mask_ = 0;
};

/// The first k so far, for one thread. Until it is finished, the list is a heap with the last of them on top.
template <class T, class Less> class best_heap {
public:
  SLUICE_DEVICE best_heap(indexed<T>* list, index_t k, const Less& less) : list_(list), k_(k), less_(less) {}

  SLUICE_DEVICE void offer(index_t index, const T& value) {
    if (size_ < k_) {
      const indexed<T> entry{index, value};
      index_t at = size_++;
      for (; at > 0 && precedes(list_[(at - 1) / 2], entry); at = (at - 1) / 2) {
        put(at, list_[(at - 1) / 2]);
      }
      put(at, entry);
    } else if (index < list_->index ? !less_(std::as_const(list_->value), value)
                                    : less_(value, std::as_const(list_->value))) {
      replace_top({index, value});
    }
  }

  SLUICE_DEVICE void finish() {
    for (index_t at = size_; at < k_; ++at) {
      put(at, no_element<T>());
    }
    while (--size_ > 0) {
      const indexed<T> moved = list_[size_];
      put(size_, list_[0]);
      replace_top(moved);
    }
  }

private:
  SLUICE_DEVICE bool precedes(const indexed<T>& a, const indexed<T>& b) {
    return a.index < b.index ? !less_(b.value, a.value) : less_(a.value, b.value);
  }
  SLUICE_DEVICE void put(index_t at, const indexed<T>& entry) {
    ::new (static_cast<void*>(list_ + at)) indexed<T>(entry);
  }

  SLUICE_DEVICE void replace_top(const indexed<T>& entry) {
    index_t at = 0;
    for (index_t child = 1; child < size_; at = child, child = (2 * at) + 1) {
      child += child + 1 < size_ && precedes(list_[child], list_[child + 1]) ? 1 : 0;
      if (!precedes(entry, list_[child])) {
        break;
      }
      put(at, list_[child]);
    }
    put(at, entry);
  }

  indexed<T>* list_;
  index_t k_;
  index_t size_ = 0;
  Less less_;
};

/// What is known of the code of some rank, after some of its digits.
template <class Code> struct radix_cut {
  Code prefix;       ///< Those digits, with zeros after them.
  index_t rank;      ///< Among the codes that start so, from 0.
  index_t count = 0; ///< Of those.
};

/// One digit of a selection by radix, and the cuts so far. The counts of a cut that shares its prefix with an earlier
/// one are kept in that one's place.
template <class Code> struct radix_step {
  static constexpr int first_bits = 13;
  static constexpr int later_bits = 10;
  static constexpr int most_cuts = 15;

  const radix_cut<Code>* cuts; ///< Null at the first digit.
  int count;
  int shift;
  int bits;

  [[nodiscard]] SLUICE_DEVICE Code prefix(int cut) const { return cuts == nullptr ? 0 : cuts[cut].prefix; }
  [[nodiscard]] SLUICE_FN index_t counters() const { return index_t{cuts == nullptr ? 1 : count} << bits; }

  [[nodiscard]] SLUICE_DEVICE int place_of(int cut) const {
    int place = 0;
    while (prefix(place) != prefix(cut)) {
      ++place;
    }
    return place;
  }
};

} // namespace SLUICE_NAMESPACE::detail
