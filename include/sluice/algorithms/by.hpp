// Comparing elements by a key.
#pragma once

#include <sluice/detail/arguments.hpp>
#include <sluice/detail/order.hpp>

namespace SLUICE_NAMESPACE {

/// `by(key, less)` is the comparison of `key(a)` with `key(b)`, by default in `sort`'s order. A key that is a number or
/// a tuple of numbers, in that order or by `std::less` or `std::greater`, lets sorts and selections go by its digits.
/// An element's key may be asked for many times, and must be the same each time. A needle of a binary search may be an
/// element or a key.
template <detail::function_object Key, detail::function_object Less = detail::default_order>
[[nodiscard]] detail::keyed_order<Key, Less> by(Key key, Less less = {}) {
  return {std::move(key), std::move(less)};
}

} // namespace SLUICE_NAMESPACE
