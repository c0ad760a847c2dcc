// Long folds that stay accurate, and give the same bits on any number of threads.
#pragma once

#include <sluice/detail/pack.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Elements are folded from left to right only within a block of this many, which starts at a multiple of it.
inline constexpr index_t fold_block = 256;

/// Room for states, which need have no default constructor.
template <class State, index_t Count> class state_array {
public:
  /// To zero a strip's worth would cost as much as a short fold.
  state_array() {
    if constexpr (Count == 1) { // g++ cannot see that it is set before it is read, and warns.
      std::memset(bytes_, 0, sizeof bytes_);
    }
  }

  const State& operator[](index_t k) const { return reinterpret_cast<const State*>(bytes_)[k]; }
  void set(index_t k, const State& state) {
    ::new (static_cast<void*>(reinterpret_cast<State*>(bytes_) + k)) State(state);
  }

private:
  alignas(State) std::byte bytes_[Count * sizeof(State)];
};

/// The fold of all the blocks so far, in each of up to `Width` rows. Blocks are grouped as the digits of their count
/// are, so no float is added to one that holds very many more elements.
template <class State, index_t Width = 1> class carry {
public:
  [[nodiscard]] bool empty() const { return blocks_ == 0; }
  void clear() { blocks_ = 0; }

  const State& operator[](index_t row) const { return totals_[row]; }

  /// Takes one more block of each row, whose fold is `block[row]`.
  template <class Block, class Op> void add(const Block& block, index_t rows, const Op& op) {
    for (index_t row = 0; row < rows; ++row) {
      State total = block[row];
      bool is_kept = false;
      for (int level = 0; level < levels; ++level) {
        if (digit(blocks_, level) != 0) {
          replace<State>(total, op(groups_[level][row], total));
        }
        if (!is_kept && digit(blocks_ + 1, level) != 0) {
          groups_[level].set(row, total);
          is_kept = true;
        }
      }
      totals_.set(row, total);
    }
    ++blocks_;
  }

private:
  static constexpr int levels = 3;
  static constexpr int digit_bits = 8;

  static std::uint64_t digit(std::uint64_t count, int level) {
    const std::uint64_t from_there = count >> static_cast<unsigned>(level * digit_bits);
    return level + 1 == levels ? from_there : from_there % (1U << unsigned{digit_bits});
  }

  std::uint64_t blocks_ = 0;
  state_array<State, Width> groups_[levels];
  state_array<State, Width> totals_;
};

} // namespace SLUICE_LAUNCH_NAMESPACE
