// The elements in a random order.
#pragma once

#include <sluice/detail/algorithms/adjacent.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/fallback/stand_in.hpp>

#include <thrust/random.h>
#include <thrust/shuffle.h>
#include <thrust/swap.h>

#include <bit>

namespace SLUICE_NAMESPACE::detail {

/// Thrust's engine, which has 31 bits of state, with the rest of a seed mixed into each number.
struct salted_engine {
  using result_type = std::uint32_t;

  thrust::default_random_engine engine;
  std::uint64_t salt;

  static constexpr result_type min = 0;
  static constexpr result_type max = INT32_MAX;

  SLUICE_FN result_type operator()() {
    salt = (salt ^ (salt >> 29U)) * 0x9E3779B97F4A7C15U;
    return engine() ^ static_cast<result_type>(salt >> 33U);
  }
};

/// Thrust's shuffle is a Feistel network, and over all of its domain that is an even permutation. So where the length
/// fills the domain, a coin decides whether two elements change places.
template <class Policy, class It, class Engine>
void toss_for_parity(const Policy& policy, It first, index_t size, Engine& engine) {
  constexpr index_t least_domain = 16;
  if (size >= least_domain && std::has_single_bit(static_cast<std::uint64_t>(size)) &&
      (static_cast<std::uint64_t>(engine()) * 0x9E3779B97F4A7C15U) >> 63U != 0) {
    thrust::swap_ranges(policy, first, first + 1, first + 1);
  }
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct shuffle_fn : thrust_forms<shuffle_fn> {
  static constexpr const char* name = "shuffle";

  template <class Policy, iterator_like It, class Engine>
  static void twin(const Policy& policy, It first, It last, Engine& engine) {
    thrust::shuffle(policy, first, last, engine);
    toss_for_parity(policy, first, last - first, engine);
  }

  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <class Call, device_range R, random_engine Engine>
  static void run(const Call& running, R& range, Engine& engine) {
    shuffle(running, range, {thrust::default_random_engine(static_cast<std::uint32_t>(engine())), 0});
  }

  template <class Call, device_range R> static void run(const Call& running, R& range, std::uint64_t seed) {
    constexpr std::uint64_t states = thrust::default_random_engine::max - 1;
    thrust::default_random_engine engine(static_cast<std::uint32_t>(seed % states) + 1);
    shuffle(running, range, {thrust::default_random_engine(engine()), seed / states});
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::shuffle(x, seed), or (x, engine) with one of Thrust's random engines");
  }

private:
  template <class Call, class R> static void shuffle(const Call& running, R& range, salted_engine seeded) {
    with_adjacent_elements(running, as_destination(range), [&](auto elements) {
      if (elements.empty()) {
        return;
      }
      trace(running, extent_of(elements), "Thrust's own is as fast");
      queue_through_thrust(running, [elements, seeded](const auto& policy) {
        auto* const first = for_cub(elements.data());
        salted_engine engine = seeded;
        twin(policy, first, first + elements.size(), engine);
      });
    });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `shuffle(x, seed)` or `shuffle(x, engine)` permutes `x`, the same way on the GPU and the CPU. All 64 bits of a seed
/// count. It takes scratch as large as `x`.
inline constexpr detail::algorithm<detail::shuffle_fn> shuffle{};

} // namespace SLUICE_NAMESPACE
