// Plain answers for lifted algorithms, a group at a time.
#pragma once

#include "common.hpp"
#include "types.hpp"

#include <span>

namespace test {

using group = std::span<const int>;

/// `f(group)` for the values between each two offsets.
template <class F> auto each_group(const std::vector<int>& values, const std::vector<int>& offsets, F f) {
  std::vector<decltype(f(group()))> results;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    results.push_back(f(group(values).subspan(offsets[s], offsets[s + 1] - offsets[s])));
  }
  return results;
}

template <class T> std::vector<T> joined(const std::vector<std::vector<T>>& groups) {
  std::vector<T> all;
  for (const auto& each : groups) {
    all.insert(all.end(), each.begin(), each.end());
  }
  return all;
}

inline std::int64_t sum_of(group g) { return std::accumulate(g.begin(), g.end(), std::int64_t{0}); }

inline sl::indexed<int> argmax_of(group g) {
  const auto best = std::ranges::max_element(g);
  return g.empty() ? sl::indexed<int>{-1, 0} : sl::indexed<int>{best - g.begin(), *best};
}

inline constexpr affine start{5, 11};

/// Filters, transforms and folds with an operator that shows any swap.
inline const auto compose_odd = sl::compact(is_odd{}) | sl::transform(to_affine{}) | sl::reduce(start, then{});

inline affine odd_composed(group g) {
  return std::accumulate(g.begin(), g.end(), start,
                         [](affine f, int v) { return v % 2 != 0 ? then{}(f, to_affine{}(v)) : f; });
}

inline const auto compose_before = sl::transform(to_affine{}) | sl::exclusive_scan(start, then{});

inline std::vector<affine> composed_before(group g) {
  std::vector<affine> results(g.size());
  std::transform_exclusive_scan(g.begin(), g.end(), results.begin(), start, then{}, to_affine{});
  return results;
}

inline const auto running_sum_of_odd = sl::compact(is_odd{}) | sl::inclusive_scan;

inline std::vector<std::int64_t> running_odd_sums(group g) {
  std::vector<std::int64_t> results(g.size());
  std::transform_inclusive_scan(g.begin(), g.end(), results.begin(), std::plus<>{},
                                [](int v) { return std::int64_t{v % 2 != 0 ? v : 0}; });
  return results;
}

inline const auto minus_sum = sl::reduce_then(sl::sum, std::minus<>{});

inline std::vector<std::int64_t> each_minus_sum(group g) {
  std::vector<std::int64_t> results(g.size());
  std::ranges::transform(g, results.begin(), [sum = sum_of(g)](int v) { return v - sum; });
  return results;
}

inline std::vector<int> each_minus_greatest(group g) {
  std::vector<int> results(g.size());
  std::ranges::transform(g, results.begin(), [greatest = std::ranges::max(g)](int v) { return v - greatest; });
  return results;
}

} // namespace test
