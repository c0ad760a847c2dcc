// half and bfloat16, without their headers. A build may switch off their operators and conversions, as PyTorch's does.
#pragma once

#include <sluice/core/config.hpp>

#include <concepts>

// NOLINTBEGIN(*-reserved-identifier): CUDA's own types
struct __half;
struct __nv_bfloat16;
// NOLINTEND(*-reserved-identifier)

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept short_float = std::same_as<T, __half> || std::same_as<T, __nv_bfloat16>;

/// A half or bfloat16 as a float, and anything else as it is. Mixed with other numbers, their operators are ambiguous.
template <class T> SLUICE_FN const T& as_operand(const T& value) { return value; } // NOLINT(*-return-const-ref-*)
template <short_float T> SLUICE_FN float as_operand(const T& value) {
  if constexpr (std::same_as<T, __half>) {
    return __half2float(value);
  } else {
    return __bfloat162float(value);
  }
}

} // namespace SLUICE_NAMESPACE::detail
