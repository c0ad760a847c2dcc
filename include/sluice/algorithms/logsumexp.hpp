// The logarithm of the sum of the exponentials, without overflow.
#pragma once

#include <sluice/detail/algorithms/statistic.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Real, class Sum = Real>
struct exponentials_reducer : statistic_reducer<exponentials_reducer<Real, Sum>> {
  /// The sum of exp(element - peak), where `peak` is the greatest element.
  struct state {
    Real peak;
    Sum sum;
  };
  using result = Real;

  [[nodiscard]] SLUICE_FN static state identity() { return {empty(), 0}; }
  template <class T> [[nodiscard]] SLUICE_DEVICE static state lift(const T& element, index_t /*position*/) {
    return {static_cast<Real>(as_operand(element)), 1};
  }

  /// Equal infinities have no difference. A NaN makes the sum one.
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    const Sum scale = cuda::std::exp(a.peak == b.peak ? Real{0} : -cuda::std::abs(a.peak - b.peak));
    return a.peak < b.peak ? state{b.peak, b.sum + (a.sum * scale)} : state{a.peak, a.sum + (b.sum * scale)};
  }
  [[nodiscard]] SLUICE_DEVICE static Real finish(const state& total, index_t /*origin*/) {
    return total.peak + cuda::std::log(static_cast<Real>(total.sum));
  }
  [[nodiscard]] SLUICE_FN static Real empty() { return -cuda::std::numeric_limits<Real>::infinity(); }
};

template <class T> using logsumexp_reducer = exponentials_reducer<real_t<T>>;

inline exponentials_reducer<float, double> widened_for(std::type_identity<long_sums> /*stored*/,
                                                       const exponentials_reducer<float>& /*reducer*/) {
  return {};
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct logsumexp_fn : statistic<logsumexp_fn, logsumexp_reducer> {
  static constexpr step_traits traits = reducing("logsumexp");
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `logsumexp(x)` is log(exp(x[0]) + exp(x[1]) + ...), in one pass and of the type of `mean`. Elements may be huge or
/// infinite. Of no elements it is minus infinity.
inline constexpr detail::algorithm<detail::logsumexp_fn> logsumexp{};

} // namespace SLUICE_NAMESPACE
