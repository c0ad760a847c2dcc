// A random permutation, by Thrust.
#pragma once

#include <sluice/detail/arguments.hpp>
#include <sluice/fallback/stand_in.hpp>
#include <sluice/fallback/through_thrust.hpp>
#include <sluice/memory/span.hpp>

#include <thrust/random.h>
#include <thrust/shuffle.h>
#include <thrust/swap.h>

#include <bit>

namespace SLUICE_LAUNCH_NAMESPACE {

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

template <random_engine Engine> salted_engine seeded_by(Engine& engine) {
  return {thrust::default_random_engine(static_cast<std::uint32_t>(engine())), 0};
}
inline salted_engine seeded_by(std::uint64_t seed) {
  constexpr std::uint64_t states = thrust::default_random_engine::max - 1;
  thrust::default_random_engine engine(static_cast<std::uint32_t>(seed % states) + 1);
  return {thrust::default_random_engine(engine()), seed / states};
}

template <class Policy, iterator_like It, class Engine>
void thrust_shuffle(const Policy& policy, It first, It last, Engine& engine) {
  thrust::shuffle(policy, first, last, engine);
  toss_for_parity(policy, first, last - first, engine);
}

template <class T, class Seed> void run_shuffle(const call& running, span<T> elements, Seed& seed) {
  const salted_engine seeded = seeded_by(seed);
  if (elements.empty()) {
    return;
  }
  trace(running, static_cast<index_t>(elements.size()), "Thrust's own is as fast");
  queue_through_thrust(running, [elements, seeded](const auto& policy) {
    auto* const first = for_cub(elements.data());
    salted_engine engine = seeded;
    thrust_shuffle(policy, first, first + elements.size(), engine);
  });
}

void provided(part_tag<part::shuffling>);

} // namespace SLUICE_LAUNCH_NAMESPACE
