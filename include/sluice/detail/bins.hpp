// What the back ends of `reduce_by_index` are given.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/back_end.hpp>
#include <sluice/detail/fault.hpp>

#include <cuda/std/optional>

namespace SLUICE_NAMESPACE::detail {

/// An input element. A back end combines its value into bin `key`, if there is one.
template <class Key, class T> struct keyed {
  Key key;
  T value;
  SLUICE_RETURNED_IN_PLACE
};
template <class Key, class T> inline constexpr std::size_t widest_column<keyed<Key, T>> = widest_column<T>;

/// A key that the kernels need not test: a bin, or the number of bins for an element that is in none.
enum class checked_key : index_t {};

inline fault_reporter stray_keys(const call& running, index_t bins) {
  return running.reporter("the key {} is out of range: there are {} bins", bins);
}

/// Calls `use(element)` unless a filter has dropped it.
template <class T, class Use> SLUICE_DEVICE void if_present(const T& element, Use use) { use(element); }
template <class T, class Use> SLUICE_DEVICE void if_present(const cuda::std::optional<T>& element, Use use) {
  if (element) {
    use(*element);
  }
}

} // namespace SLUICE_NAMESPACE::detail
