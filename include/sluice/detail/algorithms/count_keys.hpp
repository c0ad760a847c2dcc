// A guess at how many different keys there are, from a random sample of the elements.
#pragma once

#include <sluice/algorithms/count_if.hpp>
#include <sluice/detail/bins.hpp>
#include <sluice/detail/views/key_table.hpp>

#include <cmath>

namespace SLUICE_NAMESPACE::detail {

/// How many keys were drawn at least once, twice and three times.
struct sightings {
  int at_least[3];

  friend SLUICE_FN sightings operator+(const sightings& a, const sightings& b) {
    return {{a.at_least[0] + b.at_least[0], a.at_least[1] + b.at_least[1], a.at_least[2] + b.at_least[2]}};
  }
};

/// Draws one element. With replacement, so that the order of the input does not matter.
template <class Keys> struct draw_key {
  using value_type = sightings;

  Keys keys;
  key_table<std::uint64_t, 1> hashes; ///< Each with the times that it was drawn, up to at least 3.

  SLUICE_DEVICE sightings operator()(index_t draw) const {
    const std::uint64_t random = scrambled(static_cast<std::uint64_t>(draw) + 1);
    sightings seen{};
    const auto note = [&](const element_t<Keys>& key) {
      const common_word count = hashes.note(hashes.insert(key_code<element_t<Keys>>::of(key).hash()));
      const std::uint64_t before = count.glance() < 3 ? count.increment() : 3;
      seen = {{before == 0 ? 1 : 0, before == 1 ? 1 : 0, before == 2 ? 1 : 0}};
    };
    if_present(read(keys, static_cast<index_t>(high_product(random, static_cast<std::uint64_t>(keys.extent())))), note);
    return seen;
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// By Chao's estimator, which is about right for keys that are equally common, and too low for skewed ones.
template <class Call, class Keys> index_t guess_key_count(const Call& running, const Keys& keys) {
  const auto size = static_cast<double>(keys.extent());
  const auto draws = static_cast<index_t>(8 * std::sqrt(size)); // Even if all keys differ, some 32 come twice.
  const table_size room{2 * draws};
  const auto memory = buffer<std::uint64_t>::scratch(running, key_table<std::uint64_t, 1>::words_for(room));
  running.set_bytes(memory.data(), 0, memory.size() * sizeof(std::uint64_t));

  const auto sample = search_each(draw_key<Keys>{keys, {memory.data(), room}}, draws);
  const sightings seen = reduce_to(running, plan_reduction(sample, fold_reducer<sightings, addition>{}));
  const double once = seen.at_least[0] - seen.at_least[1];
  const double twice = seen.at_least[1] - seen.at_least[2];
  const double most_unseen = once * size / static_cast<double>(draws);
  const double unseen = twice < 3 ? most_unseen : std::min(most_unseen, once * once / (2 * twice));
  return seen.at_least[0] + static_cast<index_t>(unseen);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
