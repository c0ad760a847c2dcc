// Tells Thrust that sluice's iterators are on the device.
#pragma once

#include <sluice/detail/parts.hpp>

#include <thrust/iterator/iterator_traits.h>

#include <concepts>

namespace SLUICE_NAMESPACE::detail {

struct device_iterator_tag;

void provided(part_tag<part::iterator_system>);

} // namespace SLUICE_NAMESPACE::detail

template <class It>
  requires std::same_as<typename It::iterator_category, sluice::detail::device_iterator_tag>
struct thrust::iterator_system<It> {
  using type = thrust::device_system_tag;
};
