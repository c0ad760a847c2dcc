// One of Thrust's algorithms beside sluice's of that name, with the same arguments, on about 1 GiB of int32.
#pragma once

#include "data.hpp"

#include <sluice/compat.hpp>

#include <thrust/transform_reduce.h>

namespace bench {

inline constexpr int n = static_cast<int>(gibibyte / sizeof(int)) - 1002;
inline constexpr int half = n / 8 * 4;

struct odd {
  SLUICE_FN bool operator()(int v) const { return v % 2 != 0; }
};
struct flip {
  SLUICE_FN int operator()(int v) const { return v ^ 1; }
};
struct small {
  SLUICE_FN int operator()(int v) const { return v & 7; }
};
struct scattered {
  SLUICE_FN int operator()(sl::index_t i) const { return static_cast<int>(i * 1'000'003 % half); }
};
struct starts_run {
  SLUICE_FN int operator()(int v) const { return (v & 0xF00) == 0 ? 1 : 0; }
};
struct hash_at {
  const int* data;
  SLUICE_FN std::uint64_t operator()(int i) const {
    return random_at<std::uint64_t>{static_cast<unsigned>(data[i])}(i);
  }
};

/// `x` is random and from 0 to 7, `sorted` has runs of about 16, and `places` is a permutation of half the length.
struct operands {
  sl::device_vector<int> random = random_vector<int>(n);
  sl::device_vector<int> x = random | sl::transform(small{}) | sl::to<sl::device_vector>();
  sl::device_vector<int> sorted = random | sl::transform(starts_run{}) | sl::inclusive_scan(std::plus<>{});
  sl::device_vector<int> places = sl::views::iota(half) | sl::transform(scattered{}) | sl::to<sl::device_vector>();
  sl::device_vector<int> out = sl::device_vector<int>(n);
  std::vector<double> ratios_on_kernels;

  template <class Result> std::int64_t number_for(const Result& result) const {
    if constexpr (std::is_arithmetic_v<Result>) {
      return static_cast<std::int64_t>(result);
    } else if constexpr (std::is_pointer_v<Result>) {
      return reinterpret_cast<std::intptr_t>(result);
    } else if constexpr (requires { result.second; }) {
      return number_for(result.first) ^ (number_for(result.second) / 2);
    } else if constexpr (requires { result.get_iterator_tuple(); }) {
      return number_for(cuda::std::get<0>(result.get_iterator_tuple()));
    } else {
      return number_for(result.base());
    }
  }

  /// A call's result, and a hash of all that it may write.
  template <class Call> std::pair<std::int64_t, std::uint64_t> outcome(Call call) const {
    std::int64_t result = 0;
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
    } else {
      result = number_for(call());
    }
    const thrust::counting_iterator<int> zero(0);
    return {result, thrust::transform_reduce(thrust::device, zero, zero + n, hash_at{out.data()}, std::uint64_t{0},
                                             cuda::std::plus<>{})};
  }

  /// `out` starts as a copy of `start`.
  template <class Ours, class Theirs>
  double compare_twins(const std::string& work, const sl::device_vector<int>& start, Ours ours, Theirs theirs) {
    const auto restore = [&] { sl::copy(start, out); };
    const auto check = [&] {
      restore();
      const auto expected = outcome(theirs);
      restore();
      return outcome(ours) == expected;
    };
    return compare({work, ours, {{"Thrust", theirs}}, check, restore});
  }
};

#define TWINS(start, label, name, ...)                                                                                 \
  v.compare_twins(                                                                                                     \
      #name label, v.start, [&] { return sl::name(thrust::device, __VA_ARGS__); },                                     \
      [&] { return thrust::name(cached(), __VA_ARGS__); })

using maximum = cuda::maximum<>;

} // namespace bench
