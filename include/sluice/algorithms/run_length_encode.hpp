// Each run of equal elements as a value and a length.
#pragma once

#include <sluice/algorithms/reduce_by_key.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct run_length_encode_fn {
  static constexpr step_traits traits{.name = "run_length_encode"};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class Call, device_range In, device_range... Out>
    requires(sizeof...(Out) == 0 || sizeof...(Out) == 2)
  static auto run(const Call& running, In& in, Out&... out) {
    const auto elements = as_flat_view(in);
    const auto ones = everywhere(1U, elements.extent());
    return reduce_by_key_fn::run(running, elements, ones, out...);
  }

  SLUICE_USAGE("sl::run_length_encode(x) or (x, values, lengths)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `run_length_encode(x, values, lengths)` writes the value and the length of each run of equal elements, in one pass,
/// and returns the number of runs. Without destinations it returns a pair of new vectors.
inline constexpr detail::algorithm<detail::run_length_encode_fn> run_length_encode{};

} // namespace SLUICE_NAMESPACE
