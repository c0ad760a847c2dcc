// Decides from a call's iterators whether it runs on the host or on the device.
#pragma once

#include <sluice/core/policy.hpp>

#include <thrust/iterator/detail/any_system_tag.h>
#include <thrust/iterator/iterator_traits.h>

#include <iterator>

namespace SLUICE_NAMESPACE::detail {

template <class I>
concept iterator_like = requires { typename std::iterator_traits<std::decay_t<I>>::iterator_category; };

template <class I>
concept bare_pointer = iterator_like<I> && std::is_pointer_v<std::decay_t<I>>;

/// Such as Thrust's counting iterator, which reads no memory.
template <class I>
concept anywhere_iterator =
    iterator_like<I> && std::same_as<thrust::iterator_system_t<std::decay_t<I>>, thrust::any_system_tag>;

template <class I>
concept device_side_iterator =
    iterator_like<I> && !anywhere_iterator<I> &&
    std::convertible_to<thrust::iterator_system_t<std::decay_t<I>>, thrust::device_system_tag>;

/// A bare pointer is taken for device memory only when a policy is given.
template <class I, class Policy>
concept host_side_iterator =
    iterator_like<I> && !anywhere_iterator<I> && !device_side_iterator<I> && !(bare_pointer<I> && given_policy<Policy>);

} // namespace SLUICE_NAMESPACE::detail
