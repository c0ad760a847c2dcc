// Finds the k greatest elements of each row, through Thrust.
#pragma once

#include <sluice/core/indexed.hpp>
#include <sluice/detail/radix.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Finds a row's k-th greatest key a digit at a time, and keeps the greater keys and the first of the equal ones.
template <class In> struct select_task {
  using T = typename In::value_type;
  using Key = radix_key_t<T>;
  static constexpr int digit_bits = SLUICE_COMPILES_FOR_GPU ? 4 : 8;
  static constexpr Key digits = 1 << digit_bits;

  In in;
  index_t k;
  indexed<T>* out;

  SLUICE_DEVICE void operator()(index_t row) const {
    radix_cut<Key> cut{0, k};
    for (int shift = (8 * sizeof(T)) - digit_bits; shift >= 0; shift -= digit_bits) {
      int counts[digits]{};
      for (index_t col = 0; col < in.extent().cols; ++col) {
        if (const Key digit = (radix_key(read(in, cell{row, col})) ^ cut.prefix) >> shift; digit < digits) {
          ++counts[digit];
        }
      }
      Key digit = digits - 1;
      for (; digit > 0 && counts[digit] < cut.wanted; --digit) {
        cut.wanted -= counts[digit];
      }
      cut.prefix |= digit << shift;
    }
    for (index_t col = 0, taken = 0; col < in.extent().cols && taken < k; ++col) {
      const T value = read(in, cell{row, col});
      if (radix_key(value) > cut.prefix || (radix_key(value) == cut.prefix && cut.wanted-- > 0)) {
        out[(row * k) + taken++] = {col, value};
      }
    }
  }
};

template <class In> void run_select_rows(by_thrust by, const In& in, index_t k, indexed<typename In::value_type>* out) {
  trace(by.running, count_of(in.extent()), by.reason);
  parallel_for(by, in.extent().rows, select_task<In>{in, k, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
