// The elements of a product that may be among the first k of their row.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/groups.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> using candidate = sort_record<T, std::uint32_t>;

/// Candidates gather in any order, so their column settles ties.
template <class Less> struct by_value_then_col {
  mutable Less less;

  template <class Candidate> SLUICE_DEVICE bool operator()(const Candidate& a, const Candidate& b) const {
    return a.index < b.index ? !less(b.key, a.key) : static_cast<bool>(less(a.key, b.key));
  }
};

template <class T, class Less>
  requires coded<decltype(T::key), Less>
struct coding<T, by_value_then_col<Less>> {
  static constexpr int bits = code_bits<decltype(T::key), Less> + 32;
  SLUICE_DEVICE static auto of(const by_value_then_col<Less>& order, const T& each) {
    return joined<bits, 32>(code_of(order.less, each.key), each.index);
  }
};

/// A product's columns are gone through in rounds. The first takes one from each run of `1 << first_bits`, and each
/// later one a sample that is 16 times as dense, until the last takes all.
struct sample_round {
  static constexpr int step_bits = 4;
  static constexpr index_t most_cols = index_t{1} << 28U;

  std::uint32_t all_cols;
  int first_bits;
  int bits;

  [[nodiscard]] SLUICE_FN bool is_first() const { return bits == first_bits; }
  [[nodiscard]] SLUICE_FN index_t cols() const { return cols_for(bits); }
  [[nodiscard]] SLUICE_DEVICE std::uint32_t col(std::uint32_t number) const { return sampled_from_run(number, bits); }

  [[nodiscard]] SLUICE_DEVICE bool was_taken(std::uint32_t col) const {
    bool taken = false;
    for (int earlier = bits + step_bits; earlier <= first_bits; earlier += step_bits) {
      taken = taken || (col >> earlier < cols_for(earlier) && sampled_from_run(col >> earlier, earlier) == col);
    }
    return taken;
  }

  /// A large sample leaves out its last few columns, to be made of whole tiles.
  [[nodiscard]] SLUICE_FN std::uint32_t cols_for(int run_bits) const {
    const std::uint32_t runs = all_cols >> run_bits;
    return run_bits > 0 && runs >= 2048 ? runs & ~255U : runs;
  }
};

/// Room for each row's candidates in one round. After the first round a row starts with its first k so far, and the
/// last of those is the bar that others must pass.
template <class T> struct candidate_rows {
  candidate<T>* all;
  unsigned* added; ///< For each row. Those beyond the room are counted too.
  index_t rows;
  index_t room;
  index_t k;
  sample_round round;

  [[nodiscard]] SLUICE_DEVICE const candidate<T>& bar(index_t row) const { return all[(row * room) + k - 1]; }

  // As groups of a flat view.
  [[nodiscard]] SLUICE_FN index_t count() const { return rows; }
  SLUICE_DEVICE static index_t at(index_t origin, index_t i) { return origin + i; }
  SLUICE_DEVICE group_place operator[](index_t row) const {
    return {row * room, round.is_first() ? round.cols() : clamped(k + added[row], k, room)};
  }
};

} // namespace SLUICE_NAMESPACE::detail
