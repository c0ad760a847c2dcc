// The iterator form of `copy`, which alone takes host and device iterators together.
#pragma once

#include <sluice/compat/forms.hpp>

#include <algorithm>

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_OWN_FORM(copy, .ending = gives::in_output) {
  template <class Call, class It, class O> static O cross(const Call& running, It first, It last, O out) {
    if constexpr (device_side_iterator<It>) {
      auto from = range_from(first, last - first);
      return with_stored(running, from, [&](auto memory) { return A::copy_out(running, memory, out); });
    } else if constexpr (std::forward_iterator<It>) {
      auto from = std::ranges::subrange(first, last);
      auto to = range_from(out, std::distance(first, last));
      return after(out, A::run(running, from, to));
    } else {
      must_wait<Call>();
      const std::vector<std::iter_value_t<It>> read_once(first, last);
      return cross(running, read_once.begin(), read_once.end(), out);
    }
  }

  template <class It, iterator_like O> static O on_host(It first, It last, O out) {
    return std::copy(first, last, out);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
