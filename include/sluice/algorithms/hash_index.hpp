// Where each key first occurs, for device code to look up.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/views/lookup.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Key> struct note_position {
  first_positions<Key> positions;
  SLUICE_DEVICE void operator()(index_t position, const Key& key) const { positions.note(key, position); }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct hash_index_fn {
  static constexpr step_traits traits{.name = "hash_index", .reads_once = true};

  template <class Call, device_range Keys> static auto run(const Call& running, Keys& keys) {
    using Key = element_t<Keys>;
    if constexpr (filtered_range<Keys>) {
      const auto survivors = to_vector(running, keys);
      return then_settle(running, [&] { return run(running, survivors); });
    } else {
      const auto in = as_flat_view(keys);
      device_vector<std::uint64_t> memory(running, first_positions<Key>::words_for(running.name(), in.extent()));
      running.set_bytes(memory.data(), 0, memory.size() * sizeof(std::uint64_t));
      const first_positions<Key> positions(memory.data(), in.extent());
      write(running, in, sink_view<Key, note_position<Key>, 1>({positions}, in.extent()));
      return owned_index<Key>{hash_index_view<Key>(positions), shared_owner(std::move(memory))};
    }
  }

  SLUICE_USAGE("sl::hash_index index(keys)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// A hash table of some keys, which are as `per_key` has them. It never changes and does not need the keys afterwards.
/// Copies share it. It takes 20 bytes for each key of up to 32 bits, and 36 for one of 64. After a filter, positions
/// count the survivors.
template <detail::hashable Key> class hash_index {
public:
  using key_type = Key;

  template <device_range Keys>
    requires std::same_as<element_t<Keys>, Key>
  explicit hash_index(Keys&& keys) : hash_index(detail::no_policy{}, std::forward<Keys>(keys)) {}

  template <execution_policy Policy, device_range Keys>
    requires std::same_as<element_t<Keys>, Key>
  hash_index(Policy policy, Keys&& keys)
      : index_(detail::call_on_ranges<detail::hash_index_fn>(policy, std::forward<Keys>(keys))) {}

  /// For a function to capture. It is valid while the index or a copy lives.
  [[nodiscard]] hash_index_view<Key> view() const { return index_.view; }

  friend const detail::owned_index<Key>& with_its_memory(const hash_index& index) { return index.index_; }

private:
  detail::owned_index<Key> index_;
};

template <device_range Keys> hash_index(Keys&&) -> hash_index<element_t<Keys>>;
template <execution_policy Policy, device_range Keys> hash_index(Policy, Keys&&) -> hash_index<element_t<Keys>>;

} // namespace SLUICE_NAMESPACE
