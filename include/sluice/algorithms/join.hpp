// Every pair of equal keys from two ranges.
#pragma once

#include <sluice/algorithms/expand.hpp>
#include <sluice/algorithms/hash_index.hpp>
#include <sluice/detail/algorithms/group_by_key.hpp>

namespace SLUICE_NAMESPACE::detail {

// A key's group is its first position on the right.

template <class T, class Key> struct group_of_key : whole_element {
  hash_index_view<Key> index;
  SLUICE_DEVICE index_t operator()(const T& key) const { return index.find(key); }
};

struct starts_group {
  SLUICE_DEVICE bool operator()(index_t position, index_t group) const { return position == group; }
};

struct has_group {
  SLUICE_DEVICE bool operator()(index_t /*position*/, index_t group) const { return group >= 0; }
};

/// The right's positions in order of their groups, and the part of that order which each group has.
struct right_side {
  const index_t* order;
  interval<>* parts;
};

struct note_ends_of_groups {
  span<const index_t> sorted;
  interval<>* parts;

  SLUICE_DEVICE void operator()(index_t i, index_t group) const {
    if (i == 0 || sorted[i - 1] != group) {
      parts[group].first = i;
    }
    if (i + 1 == static_cast<index_t>(sorted.size()) || sorted[i + 1] != group) {
      parts[group].last = i + 1;
    }
  }
};

struct size_of_group {
  right_side right;
  SLUICE_DEVICE index_t operator()(index_t group) const {
    return group < 0 ? 0 : right.parts[group].last - right.parts[group].first;
  }
};

/// Each element on the left has a segment of the pairs.
struct pair_at_place {
  using value_type = cuda::std::tuple<index_t, index_t>;

  const index_t* groups;
  right_side right;

  SLUICE_DEVICE value_type operator()(const segment_place& place) const {
    return {place.segment, right.order[right.parts[groups[place.segment]].first + place.position]};
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct join_fn {
  static constexpr step_traits traits{.name = "join", .binds_a_range = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (device_range<Args> && ...);
  using pairs = std::pair<device_vector<index_t>, device_vector<index_t>>;

  template <class Call, device_range Left, device_range Right>
  static pairs run(const Call& running, Left& left, Right& right) {
    must_wait<Call>();
    if constexpr (!is_key<element_t<Left>>() || !is_key<element_t<Right>>()) {
      return {};
    } else if constexpr (filtered_range<Right>) {
      const auto survivors = to_vector(running, right);
      return then_settle(running, [&] { return run(running, left, survivors); });
    } else {
      auto [of_left, of_right] = groups(running, left, right);
      const auto numbered = [](const auto& all) { return zip_views(traits.name, iota_fn{}(all.size()), as_view(all)); };
      if (const auto each = numbered(of_right); count_if_fn::run(running, each, starts_group{}) < of_right.size()) {
        return with_repeats(running, of_left, of_right);
      }
      const auto each = numbered(of_left);
      pairs found = room_for(running, count_if_fn::run(running, each, has_group{}));
      store(running, filter_view(each, has_group{}), views::zip(found.first, found.second));
      return found;
    }
  }

  SLUICE_USAGE("sl::join(a, b), with two device ranges of keys")

private:
  static pairs room_for(const call& running, std::size_t count) {
    return {device_vector<index_t>(running, count), device_vector<index_t>(running, count)};
  }

  template <class Call, class Left, class Right> static pairs groups(const Call& running, Left& left, Right& right) {
    const auto index = hash_index_fn::run(running, right);
    const auto of = [&]<class Keys>(Keys& keys) {
      const transform_view each(as_view(keys), group_of_key<element_t<Keys>, element_t<Right>>{{}, index.view});
      return to_vector(running, each);
    };
    return then_settle(running, [&] { return pairs(of(left), of(right)); });
  }

  /// It sorts `of_right`.
  template <class Call>
  static pairs with_repeats(const Call& running, const device_vector<index_t>& of_left,
                            device_vector<index_t>& of_right) {
    const index_t size = extent_of(of_right);
    const auto order = buffer<index_t>::scratch(running, size);
    write(running, iota_fn{}(size), memory_view(order.view()));
    if constexpr (Call::uses_fallback) { // CUB's sort is in a header that a join does not ask for.
      merge_sort(running, views::zip(of_right.view(), order.view()), by_first<default_order>{}, one_group{});
    } else {
      sort_adjacent(running, of_right.view(), default_order{}, order.view());
    }
    const auto parts = buffer<interval<>>::scratch(running, size);
    write(running, as_view(of_right),
          sink_view<index_t, note_ends_of_groups, 1>({of_right.view(), parts.data()}, size));

    const right_side right{order.data(), parts.data()};
    const auto ends = buffer<index_t>::scratch(running, extent_of(of_left) + 1);
    const index_t count = add_up_counts(running, transform_view(as_view(of_left), size_of_group{right}), ends.view());
    if (count < 0) {
      throw out_of_memory(message(traits.name, "there are too many pairs to count"), SIZE_MAX);
    }
    pairs found = room_for(running, static_cast<std::size_t>(count));
    const segment_offsets<memory_view<span<index_t>>> offsets{memory_view(ends.view()), extent_of(of_left)};
    with_places(running, offsets, count, pair_at_place{of_left.data(), right},
                [&](const auto& each) { write(running, each, views::zip(found.first, found.second)); });
    running.wait();
    return found;
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `auto [left, right] = join(a, b)` gives two vectors of `index_t`, with `a[left[i]]` equal to `b[right[i]]`, for
/// every such pair. They are ordered by left and then by right. Keys are as `per_key` has them, and `b` is the side
/// that is hashed. It counts the pairs first, and throws `out_of_memory` if they do not fit.
inline constexpr detail::algorithm<detail::join_fn> join{};

} // namespace SLUICE_NAMESPACE
