// A call in words, which the ranks compare, and an error shows if they differ.
#pragma once

#include <sluice/detail/accumulator.hpp>

#include <array>
#include <charconv>
#include <string>

namespace SLUICE_NAMESPACE::detail {

/// Only numbers are compared. A function object may hold addresses, which differ between ranks.
template <class Arg> std::string describe_argument([[maybe_unused]] const Arg& arg) {
  if constexpr (std::is_arithmetic_v<Arg>) {
    std::array<char, 64> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), +arg).ptr};
  } else {
    return "...";
  }
}

template <class T> const char* describe_kind() {
  if constexpr (std::integral<T>) {
    return std::is_signed_v<T> ? "integers" : "unsigned integers";
  } else {
    return has_nan<T> ? "floats" : "elements";
  }
}

/// Such as "top_k(10) of 4-byte floats".
template <class T, class... Args> std::string describe_call(const char* name, const Args&... args) {
  std::string listed;
  ((listed += (listed.empty() ? "" : ", ") + describe_argument(args)), ...);
  return name + ("(" + listed + ") of ") + std::to_string(sizeof(T)) + "-byte " + describe_kind<T>();
}

} // namespace SLUICE_NAMESPACE::detail
