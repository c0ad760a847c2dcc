// The query example on 10^8 items, beside what one would write with Thrust, CUB and kernels of one's own.
#include "by_hand.hpp"
#include "data.hpp"

#include "../examples/query.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

using namespace query;

/// The sum of `term(i)` over the items.
template <class Term> std::int64_t add_items(const database& db, Term term) {
  const thrust::counting_iterator<int> first(0);
  return thrust::transform_reduce(cached(), first, first + std::ssize(db.items.order), term, std::int64_t{0},
                                  std::plus<>{});
}

template <class... Columns> contender reading(const Columns&... columns) {
  return limit(((columns.size() * sizeof(typename Columns::value_type)) + ...), 0);
}

void query_1(const database& db) {
  const auto& l = db.items;
  const auto latest = static_cast<day>(date(1998, 12, 1) - 90);
  const sl::span shipped = l.shipped.view();
  const sl::span flag = l.flag.view();
  const sl::span status = l.status.view();
  const sl::span price = l.price.view();
  const sl::span discount = l.discount.view();
  const sl::span tax = l.tax.view();

  std::vector<std::int64_t> charges;
  charges.reserve(groups);
  for (int group = 0; group < groups; ++group) {
    charges.push_back(add_items(db, [=] SLUICE_FN(int i) -> std::int64_t {
      const bool kept = shipped[i] <= latest && group_of(flag[i], status[i]) == group;
      return kept ? net(price[i], discount[i]) * (100 + tax[i]) : 0;
    }));
  }
  sl::device_vector<summary> ours;
  compare({"query 1",
           [&] { ours = pricing_summary(db, latest); },
           {reading(l.shipped, l.flag, l.status, l.quantity, l.price, l.discount, l.tax)},
           [&] { return sl::to_host(ours | elements<3>) == charges; }});
}

/// Keys that are not zero, by linear probing in a power of two of slots.
struct id_table {
  id* slots;
  int bits;

  [[nodiscard]] __device__ unsigned home(id key) const {
    return (static_cast<unsigned>(key) * 0x9E37'79B9U) >> (32 - bits);
  }
  [[nodiscard]] __device__ unsigned after(unsigned slot) const { return (slot + 1) & ((1U << bits) - 1); }

  /// Each key is inserted once.
  __device__ unsigned insert(id key) const { // NOLINT(*-use-nodiscard)
    unsigned slot = home(key);
    while (atomicCAS(slots + slot, 0, key) != 0) {
      slot = after(slot);
    }
    return slot;
  }

  [[nodiscard]] __device__ int find(id key) const {
    for (unsigned slot = home(key); slots[slot] != 0; slot = after(slot)) {
      if (slots[slot] == key) {
        return static_cast<int>(slot);
      }
    }
    return -1;
  }
};

/// By hand, the sizes are known beforehand, and nothing is allocated.
void query_3(const database& db) {
  const day when = date(1995, 3, 15);
  const auto bits_for = [](std::size_t keys) { return static_cast<int>(std::bit_width(2 * keys)); };
  const int buyer_bits = bits_for(db.customers.key.size() / 5);
  const int order_bits = bits_for(db.orders.key.size() / 10);
  const int places = 1 << order_bits;
  sl::device_vector<id> buyer_slots(std::size_t{1} << buyer_bits);
  sl::device_vector<id> order_slots(places);
  sl::device_vector<unsigned long long> all_ranks(places);
  sl::device_vector<unsigned long long> taken(places);
  sl::device_vector<unsigned long long> sorted(places);
  sl::device_vector<int> counted(1);
  const id_table buyers{buyer_slots.data(), buyer_bits};
  const id_table orders{order_slots.data(), order_bits};
  unsigned long long* const ranks = all_ranks.data(); // The revenue, over 16 bits that fall with the date.

  const sl::span customer_key = db.customers.key.view();
  const sl::span segment = db.customers.segment.view();
  const contender note_buyers = by_hand(customer_key.size(), [=] __device__(int i) {
    if (segment[i] == market::building) {
      buyers.insert(customer_key[i]);
    }
  });
  const sl::span order_key = db.orders.key.view();
  const sl::span customer = db.orders.customer.view();
  const sl::span placed = db.orders.placed.view();
  const contender note_orders = by_hand(order_key.size(), [=] __device__(int i) {
    if (placed[i] < when && buyers.find(customer[i]) >= 0) {
      ranks[orders.insert(order_key[i])] = INT16_MAX - placed[i];
    }
  });
  const sl::span item_order = db.items.order.view();
  const sl::span shipped = db.items.shipped.view();
  const sl::span price = db.items.price.view();
  const sl::span discount = db.items.discount.view();
  const contender add_revenues = by_hand(item_order.size(), [=] __device__(int i) {
    if (const int slot = shipped[i] > when ? orders.find(item_order[i]) : -1; slot >= 0) {
      atomicAdd(ranks + slot, static_cast<unsigned long long>(net(price[i], discount[i])) << 16U);
    }
  });
  const auto has_revenue = [] SLUICE_FN(unsigned long long rank) { return rank >> 16U != 0; };
  const contender select = cub_call([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, ranks, taken.data(), counted.data(), places, has_revenue);
  });
  int count = places;
  const contender sort = cub_call([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeysDescending(scratch, bytes, taken.data(), sorted.data(), count, 0, 50);
  });

  std::vector<unsigned long long> theirs;
  const auto hash_join = [&] {
    require(cudaMemsetAsync(buyers.slots, 0, buyer_slots.size() * sizeof(id)));
    require(cudaMemsetAsync(orders.slots, 0, order_slots.size() * sizeof(id)));
    require(cudaMemsetAsync(ranks, 0, all_ranks.size() * sizeof *ranks));
    for (const contender& step : {note_buyers, note_orders, add_revenues, select}) {
      step.run();
    }
    count = counted[0].get();
    sort.run();
    theirs = sl::to_host(sorted.subspan(0, 10));
  };
  std::vector<tuple<order, std::int64_t>> ours;
  const auto same_revenue = [](const auto& row, unsigned long long rank) {
    return std::cmp_equal(get<1>(row), rank >> 16U);
  };
  compare({"query 3",
           [&] { ours = shipping_priority(db, market::building, when); },
           {{"by hand", hash_join}},
           [&] { return std::ranges::equal(ours, theirs, same_revenue); }});
}

/// It keeps 2% of the rows. Thrust's version reads a column only if the conditions before it hold.
void query_6(const database& db) {
  const auto& l = db.items;
  const conditions c{.from = date(1994, 1, 1), .until = date(1995, 1, 1), .least = 5, .most = 7, .fewer_than = 24};
  const sl::span shipped = l.shipped.view();
  const sl::span discount = l.discount.view();
  const sl::span quantity = l.quantity.view();
  const sl::span price = l.price.view();
  const auto term = [=] SLUICE_FN(int i) -> std::int64_t {
    const bool kept = shipped[i] >= c.from && shipped[i] < c.until && discount[i] >= c.least && discount[i] <= c.most &&
                      quantity[i] < c.fewer_than;
    return kept ? std::int64_t{price[i]} * discount[i] : 0;
  };
  std::int64_t ours = 0;
  std::int64_t theirs = 0;
  compare({"query 6",
           [&] { ours = discounts_given(db, c); },
           {{"Thrust", [&] { theirs = add_items(db, term); }}, reading(l.shipped, l.discount, l.quantity, l.price)},
           [&] { return ours == theirs && ours > 0; }});
}

const suite queries_suite("queries", [] {
  const database db = upload(generate(100.0 / 6));
  query_1(db);
  query_3(db);
  query_6(db);
});

} // namespace
} // namespace bench
