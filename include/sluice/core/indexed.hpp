// An element with its index.
#pragma once

#include <sluice/core/config.hpp>

namespace sluice {

/// What `argmin` and `argmax` return. The index is -1 when there was no element.
template <class T> struct indexed {
  index_t index;
  T value;

  SLUICE_FN friend constexpr bool operator==(const indexed& a, const indexed& b) {
    return a.index == b.index && a.value == b.value;
  }
};

} // namespace sluice
