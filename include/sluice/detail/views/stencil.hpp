// The elements whose partner in another range satisfies a predicate.
#pragma once

#include <sluice/detail/functions.hpp>
#include <sluice/views/elements.hpp>
#include <sluice/views/filter.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Keep> struct test_second : whole_element {
  Keep keep;

  template <class Pair> SLUICE_DEVICE bool operator()(const Pair& pair) {
    return static_cast<bool>(call_on(keep, cuda::std::get<1>(pair)));
  }
};

template <device_range R, device_range Stencil, class Keep>
auto stencilled(const char* who, R&& range, Stencil&& stencil, const Keep& keep) {
  if constexpr (view_t<Stencil>::traits.peeks) {
    return stencilled(who, std::forward<R>(range), transform_view(as_view(stencil), truth_of<Keep>{{}, keep}), as_is{});
  } else {
    auto pairs = zip_views(who, as_sized_view(std::forward<R>(range)), as_sized_view(std::forward<Stencil>(stencil)));
    return transform_view(filter_view(std::move(pairs), test_second<Keep>{{}, keep}), get_member<0>{});
  }
}

} // namespace SLUICE_NAMESPACE::detail
