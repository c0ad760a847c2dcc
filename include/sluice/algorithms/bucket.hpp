// The positions of some keys, grouped by key.
#ifndef SLUICE_ALGORITHMS_BUCKET_HPP
#define SLUICE_ALGORITHMS_BUCKET_HPP

#include <sluice/detail/algorithms/sort_records.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// A key that is out of range is reported, and goes after all the buckets.
template <class Key> struct checked_bucket {
  index_t buckets;
  fault_reporter report;

  SLUICE_DEVICE std::make_unsigned_t<decltype(+Key{})> operator()(Key key) const {
    const bool is_in_range = cuda::std::cmp_greater_equal(+key, 0) && cuda::std::cmp_less(+key, buckets);
    if (!is_in_range) {
      report(static_cast<index_t>(key));
    }
    return is_in_range ? +key : ~decltype(+key){0};
  }
};

template <class Records> struct bucket_start {
  using value_type = index_t;
  Records records;

  SLUICE_DEVICE index_t operator()(index_t bucket) const {
    return first_where(0, records.extent(),
                       [&](index_t i) { return read(records, i).key >= static_cast<std::uint64_t>(bucket); });
  }
};

struct bucket_fn {
  static constexpr step_traits traits{.name = "bucket", .reads_once = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <class Call, index_range Keys> static auto run(const Call& running, Keys& keys, std::integral auto buckets) {
    return with_sized(running, flat(as_view(keys)), [&](const auto& view) {
      std::pair result(
          device_vector<index_t>(running, view.size()),
          device_vector<index_t>(running, static_cast<std::size_t>(checked_length(traits.name, buckets)) + 1));
      fill(running, view, as_view(result.first), as_view(result.second));
      return result;
    });
  }

  template <class Call, index_range Keys, device_range Order, device_range Offsets>
  static std::size_t run(const Call& running, Keys& keys, Order& order, Offsets& offsets, std::integral auto buckets) {
    const auto starts = flat(as_destination(offsets));
    const index_t count = checked_length(traits.name, buckets);
    check_fits(traits.name, count + (count < INT64_MAX ? 1 : 0), starts.extent());
    return with_sized(running, flat(as_view(keys)), [&](const auto& view) {
      const auto positions = flat(as_destination(order));
      check_fits(traits.name, view.extent(), positions.extent());
      fill(running, view, positions, slice(starts, 0, count + 1));
      return view.size();
    });
  }

  template <class Call, index_range Keys, device_range Order, device_range Offsets>
  static std::size_t run(const Call& running, Keys& keys, Order& order, Offsets& offsets) {
    return run(running, keys, order, offsets, std::max<std::size_t>(offsets.size(), 1) - 1);
  }

  SLUICE_USAGE("sl::bucket(keys, n) or (keys, order, offsets), with keys that are integers")

private:
  template <class Call, class V, class Use> static auto with_sized(const Call& running, const V& view, Use use) {
    if constexpr (V::traits.filtered) {
      const auto survivors = to_vector(running, view);
      return then_settle(running, [&] { return use(as_view(survivors)); });
    } else {
      return use(view);
    }
  }

  template <class Call, class V, class Order, class Offsets>
  static void fill(const Call& running, const V& keys, const Order& order, const Offsets& offsets) {
    if (keys.extent() == 0) {
      write(running, everywhere(index_t{0}, offsets.extent()), offsets);
      return;
    }
    const index_t buckets = offsets.extent() - 1;
    const checked_bucket<element_t<V>> check{buckets, running.reporter("key {} is outside the {} buckets", buckets)};
    with_sorted_records(running, transform_view(keys, check), default_order{}, one_group{},
                        [&]<class Records>(const Records& records) {
                          write(running, transform_view(records, index_of_record{}), order);
                          write(running, search_each(bucket_start<Records>{records}, offsets.extent()), offsets);
                        });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `auto [order, offsets] = bucket(keys, n)` groups the positions of integers from 0 to n - 1. Those of key b are, in
/// rising order, the part of `order` from `offsets[b]` up to `offsets[b + 1]`. So `offsets` suits `per_segment`.
/// Any other key throws `shape_error`. It makes one counting pass for each byte in which the keys differ.
/// `bucket(keys, order, offsets)` writes to destinations, with one bucket fewer than there are offsets.
inline constexpr detail::algorithm<detail::bucket_fn> bucket{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback.hpp>
#endif
