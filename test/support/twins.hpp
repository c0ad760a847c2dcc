// Runs one of sluice's iterator forms and Thrust's of that name, and compares all that they leave.
#pragma once

#include "common.hpp"
#include "types.hpp"

#include <sluice/compat.hpp>

namespace test {

/// What a call may read and write. Their order, runs and ranges suit every algorithm.
template <class Vector> struct operands {
  Vector x; ///< With runs of equal elements.
  Vector y; ///< Equal to `x` at first.
  Vector sorted;
  Vector sorted_too;
  Vector places; ///< A permutation.
  Vector out;
  Vector out_too;

  auto all() { return std::array{&x, &y, &sorted, &sorted_too, &places, &out, &out_too}; }
};

inline operands<std::vector<int>> make_operands(std::size_t n) {
  const auto numbers = random_values<int>(n, -9, 9);
  operands<std::vector<int>> made{numbers,
                                  numbers,
                                  numbers,
                                  random_values<int>(n + 1, 0, 20),
                                  numbers,
                                  std::vector((2 * n) + 2, -99),
                                  std::vector((2 * n) + 2, -99)};
  for (std::size_t i = 1; i < n; ++i) {
    made.x[i] = numbers[i] % 3 != 0 || (i > n / 2 && i < n / 4 * 3) ? made.x[i - 1] : numbers[i];
    made.y[i] = i < n / 3 ? made.x[i] : numbers[i];
  }
  std::ranges::sort(made.sorted);
  std::ranges::sort(made.sorted_too);
  std::iota(made.places.begin(), made.places.end(), 0);
  std::ranges::shuffle(made.places, std::minstd_rand(static_cast<unsigned>(n)));
  return made;
}

/// A result as numbers. An iterator is the operand that it points into, and how far.
template <class Operands, class Result> std::vector<std::int64_t> numbers_for(Operands& given, const Result& result) {
  if constexpr (std::is_arithmetic_v<Result>) {
    return {static_cast<std::int64_t>(result)};
  } else if constexpr (requires { result.second; }) {
    auto both = numbers_for(given, result.first);
    std::ranges::copy(numbers_for(given, result.second), std::back_inserter(both));
    return both;
  } else {
    for (std::int64_t which = 0; auto* operand : given.all()) {
      if (operand->begin() <= result && result <= operand->end()) {
        return {operand->empty() ? 0 : which, result - operand->begin()};
      }
      ++which;
    }
    return {};
  }
}

/// The call's result, and then all the operands.
template <class Operands, class Call> std::vector<std::int64_t> outcome(Operands& given, Call call) {
  std::vector<std::int64_t> numbers;
  if constexpr (std::is_void_v<decltype(call(given))>) {
    call(given);
  } else {
    numbers = numbers_for(given, call(given));
  }
  using operand_type = decltype(*given.all()[0]);
  for (const auto* operand : given.all()) {
    if constexpr (sl::device_range<operand_type>) {
      std::ranges::copy(sl::to_host(*operand), std::back_inserter(numbers));
    } else {
      std::ranges::copy(*operand, std::back_inserter(numbers));
    }
  }
  return numbers;
}

template <class Ours, class Theirs> void check_twins(const char* call, Ours ours, Theirs theirs) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{1}, scaled(40'001, 1501)}) {
    BOOST_TEST_INFO_SCOPE(call << ", n = " << n);
    auto on_host = make_operands(n);
    auto on_host_again = on_host;
    operands<sl::device_vector<int>> on_device;
    for (std::size_t i = 0; i < on_host.all().size(); ++i) {
      // Spare capacity keeps the end of one operand from being the start of another.
      on_device.all()[i]->reserve(on_host.all()[i]->size() + 1);
      on_device.all()[i]->resize(on_host.all()[i]->size());
      sl::copy(*on_host.all()[i], *on_device.all()[i]);
    }
    const auto expected = outcome(on_host, theirs);
    BOOST_TEST(same(outcome(on_device, ours), expected));
    BOOST_TEST(same(outcome(on_host_again, ours), expected));
  }
}

} // namespace test

#define ALL(operand) v.operand.begin(), v.operand.end()
#define AT(operand) v.operand.begin()
#define CHECK_TWINS(name, ...)                                                                                         \
  test::check_twins(                                                                                                   \
      #name "(" #__VA_ARGS__ ")", [](auto& v) { return sl::name(__VA_ARGS__); },                                       \
      [](auto& v) { return thrust::name(__VA_ARGS__); })
