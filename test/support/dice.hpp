// What the property tests draw from: the compiler for types, and a seeded engine for sizes and values.
#pragma once

#include "common.hpp"

#include <limits>

namespace test {

/// One of `count` choices, for one decision in one chain.
constexpr unsigned choice(unsigned chain, unsigned decision, unsigned count) {
  std::minstd_rand::result_type state = (chain * 7919U) + (decision * 104'729U) + 1;
  for (int round = 0; round < 3; ++round) {
    state = (state ^ (state >> 7U)) * std::minstd_rand::multiplier % std::minstd_rand::modulus;
  }
  return state % count;
}

template <class Kind> constexpr Kind choice(unsigned chain, unsigned decision) {
  return static_cast<Kind>(choice(chain, decision, static_cast<unsigned>(Kind::count)));
}

struct dice {
  std::mt19937 engine;

  std::size_t below(std::size_t limit) { return limit == 0 ? 0 : engine() % limit; }

  /// Small numbers are as likely as large ones.
  std::size_t size(std::size_t limit) { return below(std::max<std::size_t>(limit >> below(std::bit_width(limit)), 3)); }

  template <class T> std::vector<T> values(std::size_t count, std::size_t limit = 50) {
    std::vector<T> drawn(count);
    std::ranges::generate(drawn, [&] { return static_cast<T>(below(limit)); });
    return drawn;
  }

  /// Most lie at an end of the type's range. Floats are multiples of one power of two, so doubles add them exactly.
  template <class T> std::vector<T> extremes(std::size_t count) {
    using limits = std::numeric_limits<T>;
    const T unit = std::floating_point<T> ? limits::max() - static_cast<T>(std::nextafter(limits::max(), T{})) : T{1};
    std::vector<T> drawn(count);
    std::ranges::generate(drawn, [&] {
      const auto step = static_cast<T>(unit * static_cast<T>(below(4)));
      return std::array<T, 4>{limits::max(), static_cast<T>(limits::max() - step),
                              static_cast<T>(limits::lowest() + step), step}
          .at(below(4));
    });
    return drawn;
  }
};

/// Calls `check(dice)` for some seeds, from SLUICE_PROPERTY_SEED in the environment on.
template <class Check> void for_each_seed(std::size_t count, unsigned chain, Check check) {
  const char* given = std::getenv("SLUICE_PROPERTY_SEED"); // NOLINT(concurrency-mt-unsafe)
  const std::size_t first = given == nullptr ? 1 : std::stoul(given);
  for (std::size_t seed = first; seed < first + count; ++seed) {
    BOOST_TEST_INFO_SCOPE("chain " << chain << ", SLUICE_PROPERTY_SEED=" << seed);
    dice random{std::mt19937((seed * 1000) + chain)};
    check(random);
  }
}

} // namespace test

// A chain is a type, so the compiler draws it: SLUICE_PROPERTY_CHAINS of them, from SLUICE_FIRST_CHAIN on.
#ifndef SLUICE_PROPERTY_CHAINS
#define SLUICE_PROPERTY_CHAINS 18
#endif
#ifndef SLUICE_FIRST_CHAIN
#define SLUICE_FIRST_CHAIN 0
#endif
