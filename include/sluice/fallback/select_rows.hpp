// Finds the first k elements of each row, for a large k, through Thrust.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/fallback/parallel_for.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Finds a row's k-th code a digit at a time, and keeps the lesser codes and the first of the equal ones.
template <class In, class Order> struct select_row_task {
  using T = typename In::value_type;
  using Code = code_for<T, Order>;
  static constexpr int digit_bits = SLUICE_COMPILES_FOR_GPU ? 4 : 8;
  static constexpr Code digits = 1 << digit_bits;

  In in;
  Order order;
  index_t k;
  indexed<T>* out;

  SLUICE_DEVICE void operator()(index_t row) const {
    radix_cut<Code> cut{0, k - 1};
    for (int shift = code_bits<T, Order> - digit_bits; shift >= 0; shift -= digit_bits) {
      int counts[digits]{};
      for (index_t col = 0; col < in.extent().cols; ++col) {
        if (const Code digit = (code_of(order, read(in, cell{row, col})) ^ cut.prefix) >> shift; digit < digits) {
          ++counts[digit];
        }
      }
      Code digit = 0;
      for (; digit + 1 < digits && counts[digit] <= cut.rank; ++digit) {
        cut.rank -= counts[digit];
      }
      cut.prefix |= digit << shift;
    }
    for (index_t col = 0, taken = 0; col < in.extent().cols && taken < k; ++col) {
      const T value = read(in, cell{row, col});
      if (code_of(order, value) < cut.prefix || (code_of(order, value) == cut.prefix && cut.rank-- >= 0)) {
        out[(row * k) + taken++] = {col, value};
      }
    }
  }
};

template <class In, class Order>
void run_select_rows(by_thrust by, const In& in, const Order& order, index_t k, indexed<typename In::value_type>* out) {
  trace(by.running, count_of(in.extent()), by.reason);
  parallel_for(by, in.extent().rows, select_row_task<In, Order>{in, order, k, out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
