// Inputs that are hard to sort, and the STL's answers for them.
#pragma once

#include "common.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>
#include <span>

namespace test {

/// Sluice's default order, written again.
struct nans_last {
  template <class T> bool operator()(const T& a, const T& b) const {
    if constexpr (std::floating_point<T>) {
      return !std::isnan(a) && (std::isnan(b) || a < b);
    } else {
      return a < b;
    }
  }
};

struct nans_first {
  template <class T> bool operator()(const T& a, const T& b) const { return nans_last{}(b, a); }
};

/// Many are equal. Among them are both zeros, infinities, the least numbers, and NaNs of both signs that all differ.
template <class T> std::vector<T> awkward_floats(std::size_t count) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using limits = std::numeric_limits<T>;
  std::mt19937 random(count);
  std::vector<T> values(count);
  for (T& value : values) {
    const T nan = std::bit_cast<T>(std::bit_cast<Bits>(limits::quiet_NaN()) + static_cast<Bits>(random() % 1000));
    const std::array special{T{0}, nan, limits::infinity(), limits::denorm_min(), limits::max()};
    value = random() % 8 == 0 ? special.at(random() % special.size()) : static_cast<T>(random() % (count + 1)) / 7;
    value = random() % 2 == 0 ? value : -value;
  }
  return values;
}

/// Where each element of the stable sort is.
template <class R, class Less = nans_last> std::vector<sl::index_t> stable_order(const R& values, Less less = {}) {
  std::vector<sl::index_t> order(std::size(values));
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](sl::index_t a, sl::index_t b) { return less(values[a], values[b]); });
  return order;
}

template <class T, class Less = nans_last> std::vector<T> stably_sorted(std::vector<T> values, Less less = {}) {
  std::stable_sort(values.begin(), values.end(), less);
  return values;
}

/// Tells NaNs and zeros apart. The elements have no padding.
template <class Actual, class T> bool same_bytes(const Actual& actual, const std::vector<T>& expected) {
  const std::vector<T> got = sl::to_host(actual);
  return std::ranges::equal(std::as_bytes(std::span(got)), std::as_bytes(std::span(expected)));
}

/// Segments from element 2 on, which leave some out at the end too. Each is shorter than `longest`.
inline std::vector<int> random_offsets(int elements, int longest) {
  std::minstd_rand random(longest);
  std::vector<int> offsets{2};
  for (int end = 2; (end += static_cast<int>(random() % longest)) < elements;) {
    offsets.push_back(end);
  }
  return offsets;
}

/// Mostly short segments, with a few of every length among them.
inline std::vector<int> skewed_offsets(int elements) {
  std::minstd_rand random(elements);
  std::vector<int> offsets{2};
  for (int end = 2; end < elements - 1; offsets.push_back(end)) {
    end = std::min(elements - 1,
                   end + static_cast<int>(random() % (random() % 30 == 0 ? elements >> (2 + (random() % 8)) : 40)));
  }
  return offsets;
}

} // namespace test
