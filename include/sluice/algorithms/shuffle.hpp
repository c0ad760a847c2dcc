// The elements in a random order.
#ifndef SLUICE_ALGORITHMS_SHUFFLE_HPP
#define SLUICE_ALGORITHMS_SHUFFLE_HPP

#include <sluice/detail/algorithms/adjacent.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct shuffle_fn {
  static constexpr step_traits traits{.name = "shuffle"};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <class Call, device_range R, class Seed>
    requires random_engine<Seed> || std::convertible_to<Seed, std::uint64_t>
  static void run(const Call& running, R& range, Seed& seed) {
    if constexpr (has_part<part::shuffling, Call>) {
      with_adjacent_elements(running, as_destination(range),
                             [&](auto elements) { run_shuffle(running, elements, seed); });
    }
  }

  SLUICE_USAGE("sl::shuffle(x, seed), or (x, engine) with one of Thrust's random engines")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `shuffle(x, seed)` or `shuffle(x, engine)` permutes `x`, the same way on the GPU and the CPU. All 64 bits of a seed
/// count. It takes scratch as large as `x`.
inline constexpr detail::algorithm<detail::shuffle_fn> shuffle{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/shuffling.hpp>
#endif
