// Which passes a radix sort makes, and between which copies. The device decides, so that the host need not wait.
#pragma once

#include <sluice/detail/sort_code.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_NAMESPACE::detail {

inline constexpr int most_digits = 32;

/// What the first kernels learn of the codes. It starts as zeros.
struct radix_findings {
  unsigned varying; ///< A bit for each digit that is not the same throughout every row.
  unsigned near_pairs[most_digits +
                      1]; ///< Of a sample: how many differ in no digit from that place up, and in the one below.
  unsigned long long long_runs;
};

/// The elements start in `source` and end in `home`, which may be the same.
template <class View> struct sort_copies {
  View source;
  View home;
  View spare;
  bool in_place;
};

/// A sort is a series of moves: a pass for each digit, from the lowest, and then perhaps one that finishes runs.
class radix_route {
public:
  /// With `may_cut`, low digits get no pass if few elements agree in all the others.
  SLUICE_DEVICE radix_route(const radix_findings& found, int digits, bool may_cut, bool in_place)
      : passed_(found.varying == 0 && !in_place ? 1 : found.varying), in_place_(in_place) {
    int cut = 0;
    for (unsigned pairs = found.near_pairs[0]; may_cut && cut + 1 < digits; ++cut) {
      pairs += found.near_pairs[cut + 1];
      if (pairs > finish_runs_tuning::mean_length) {
        break;
      }
    }
    if (const unsigned below = (1U << cut) - 1; simt::popcount(passed_ & below) > 2) {
      cut_ = cut;
      passed_ &= ~below;
    }
  }

  [[nodiscard]] SLUICE_DEVICE int passes() const { return simt::popcount(passed_); }
  [[nodiscard]] SLUICE_DEVICE int moves() const { return passes() + (cut_ > 0 ? 1 : 0); }

  /// How many of the low digits are left to the finish.
  [[nodiscard]] SLUICE_DEVICE int cut() const { return cut_; }

  [[nodiscard]] SLUICE_DEVICE int digit_for(int pass) const {
    unsigned left = passed_;
    for (; pass > 0; --pass) {
      left &= left - 1;
    }
    return simt::highest_bit(left & ~(left - 1));
  }

  [[nodiscard]] SLUICE_DEVICE bool writes_spare(int move) const {
    return ((in_place_ ? move : moves() - move) & 1) == 0;
  }

  template <class View> [[nodiscard]] SLUICE_DEVICE View to(const sort_copies<View>& copies, int move) const {
    return writes_spare(move) ? copies.spare : copies.home;
  }
  template <class View> [[nodiscard]] SLUICE_DEVICE View from(const sort_copies<View>& copies, int move) const {
    return move == 0 ? copies.source : to(copies, move - 1);
  }

private:
  unsigned passed_;
  int cut_ = 0;
  bool in_place_;
};

template <class Order> inline constexpr bool calls_a_key = false;
template <class F, class Less> inline constexpr bool calls_a_key<keyed_order<F, Less>> = true;
template <class Less> inline constexpr bool calls_a_key<by_first<Less>> = calls_a_key<Less>;

/// What all the kernels of one sort are given.
template <class View, class Order> struct radix_job {
  using view_type = View;
  using value_type = typename View::value_type;
  using code_type = code_for<value_type, Order>;
  static constexpr int digits = (code_bits<value_type, Order> + 7) / 8;
  static constexpr bool is_wide = digits > 4;
  /// If a user's key changed from call to call, the counts would lead outside the elements.
  static constexpr bool has_steady_codes = !calls_a_key<Order>;

  sort_copies<View> copies;
  Order order;
  shape extent; ///< Each row is sorted.
  radix_findings* found;

  [[nodiscard]] SLUICE_FN bool may_cut() const { return is_wide && extent.rows == 1; }
  [[nodiscard]] SLUICE_DEVICE radix_route route() const { return {*found, digits, may_cut(), copies.in_place}; }
  [[nodiscard]] SLUICE_DEVICE code_type code(const value_type& element) const { return code_of(order, element); }
};

} // namespace SLUICE_NAMESPACE::detail
