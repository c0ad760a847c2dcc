// The elements in a random order.
#pragma once

#include <sluice/algorithms/adjacent.hpp>
#include <sluice/algorithms/thrust_forms.hpp>
#include <sluice/fallback/stand_in.hpp>

#include <thrust/random.h>
#include <thrust/shuffle.h>

namespace SLUICE_LAUNCH_NAMESPACE {

struct shuffle_fn : thrust_forms<shuffle_fn> {
  SLUICE_THRUST_TWIN(shuffle)
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <class Call, device_range R, random_engine Engine>
  static void run(const Call& running, R& range, Engine& engine) {
    with_adjacent_elements(running, as_destination(range), [&](auto elements) {
      if (elements.empty()) {
        return;
      }
      trace(running, extent_of(elements), "Thrust's own is as fast");
      const auto seed = static_cast<std::uint32_t>(engine());
      queue_through_thrust(running, [elements, seed](const auto& policy) {
        auto* const first = for_cub(elements.data());
        thrust::shuffle(policy, first, first + elements.size(), thrust::default_random_engine(seed));
      });
    });
  }

  template <class Call, device_range R> static void run(const Call& running, R& range, std::uint64_t seed) {
    thrust::default_random_engine engine(static_cast<std::uint32_t>(seed % (thrust::default_random_engine::max - 1)) +
                                         1);
    run(running, range, engine);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::shuffle(x, seed), or (x, engine) with one of Thrust's random engines");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `shuffle(x, seed)` or `shuffle(x, engine)` permutes `x`, the same way on the GPU and the CPU.
/// It takes scratch as large as `x`.
inline constexpr detail::algorithm<detail::shuffle_fn> shuffle{};

} // namespace SLUICE_NAMESPACE
