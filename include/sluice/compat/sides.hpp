// Decides from a call's iterators whether it runs on the host or on the device.
#pragma once

#include <sluice/compat/iterator_system.hpp>
#include <sluice/detail/arguments.hpp>

#include <thrust/detail/execution_policy.h>
#include <thrust/iterator/detail/any_system_tag.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

#include <iterator>

namespace SLUICE_NAMESPACE::detail {

template <class It>
concept bare_pointer = iterator_like<It> && std::is_pointer_v<std::decay_t<It>>;

/// Such as Thrust's counting iterator, which reads no memory.
template <class It>
concept anywhere_iterator =
    iterator_like<It> && std::same_as<thrust::iterator_system_t<std::decay_t<It>>, thrust::any_system_tag>;

template <class It>
concept device_side_iterator =
    iterator_like<It> && !anywhere_iterator<It> &&
    std::convertible_to<thrust::iterator_system_t<std::decay_t<It>>, thrust::device_system_tag>;

template <class It>
concept own_memory_iterator = requires(It it) { requires std::is_pointer_v<decltype(it.position())>; };

template <class It>
concept own_view_iterator = requires(It it) { it.next(index_t{}); };

template <class It>
concept fancy_iterator =
    iterator_like<It> && !own_memory_iterator<It> && !own_view_iterator<It> && !thrust::is_contiguous_iterator_v<It>;

/// A bare pointer, or one of Thrust's adaptors, which may be over bare pointers.
template <class It>
concept may_be_either_side =
    bare_pointer<It> ||
    (!thrust::is_contiguous_iterator_v<std::decay_t<It>> &&
     (requires { typename std::decay_t<It>::base_type; } || requires(It it) { it.get_iterator_tuple(); }));

/// What `thrust::device` and its like become. As in Thrust, every iterator is then taken for a device one.
struct thrusts_device_policy : policy<false> {};

/// What may be on either side is taken for device memory only when a policy is given.
template <class It, class Policy>
concept host_side_iterator =
    iterator_like<It> && !anywhere_iterator<It> && !device_side_iterator<It> &&
    !std::same_as<Policy, thrusts_device_policy> && !(may_be_either_side<It> && given_policy<Policy>);

/// A pointer that is a value to fill with or to look for, in a range of pointers that starts at `First`.
template <class Arg, class First, class... Rest>
inline constexpr bool is_element_of =
    bare_pointer<Arg> && std::is_pointer_v<typename std::iterator_traits<std::decay_t<First>>::value_type> &&
    std::is_convertible_v<Arg, typename std::iterator_traits<std::decay_t<First>>::value_type>;

/// `thrust::device`, or `thrust::cuda::par` with or without a stream. The others run on the host.
template <class P>
concept thrust_device_policy = thrust_policy<P> && std::same_as<typename P::tag_type, thrust::device_system_tag>;

template <class P>
concept names_a_stream = requires(const P& policy) { stream_handle{get_stream(policy)}; };

template <thrust_device_policy P> thrusts_device_policy own_policy(const P& given) {
  if constexpr (names_a_stream<P>) {
    return {on(stream_handle{get_stream(given)})};
  } else {
    return {};
  }
}

/// How an iterator form takes an argument: by value, but for a random engine, which has to advance.
template <class Arg> using passed_t = std::conditional_t<random_engine<Arg>, Arg&, std::decay_t<Arg>>;

} // namespace SLUICE_NAMESPACE::detail
