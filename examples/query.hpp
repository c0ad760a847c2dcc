// TPC-H's queries 1, 3 and 6. Money is in integers, so the sums are exact. They overflow past a scale of about 100.
#pragma once

#include "query_tables.hpp"

#include <sluice/pipeline.hpp>

namespace query {

using cuda::std::get;
using cuda::std::tuple;
using sl::views::elements;
using sl::views::zip;

/// Less the discount, in hundredths of a cent.
SLUICE_FN inline std::int64_t net(cents price, percent discount) { return std::int64_t{price} * (100 - discount); }

// Query 1
//
//   select flag, status, sum(quantity), sum(price), sum(price * (1 - discount)), sum(price * (1 - discount) * (1 +
//   tax)),
//          avg(quantity), avg(price), avg(discount), count(*)
//   from items where shipped <= :latest group by flag, status

using summary = tuple<std::uint64_t, std::int64_t, std::int64_t, std::int64_t, double, double, double, std::size_t>;

inline constexpr int groups = 6;
SLUICE_FN inline int group_of(return_flag flag, line_status status) {
  return (2 * static_cast<int>(flag)) + static_cast<int>(status);
}

/// It reads each column once and stores no row.
inline sl::device_vector<summary> pricing_summary(const database& db, day latest) {
  enum column : std::uint8_t { shipped, flag, status, quantity, price, discount, tax };
  using item = tuple<day, return_flag, line_status, units, cents, percent, percent>;
  const auto where = [=] SLUICE_FN(item i) { return get<shipped>(i) <= latest; };
  const auto group = [] SLUICE_FN(item i) { return group_of(get<flag>(i), get<status>(i)); };
  const auto income = [] SLUICE_FN(item i) { return net(get<price>(i), get<discount>(i)); };
  const auto charge = [=] SLUICE_FN(item i) { return income(i) * (100 + get<tax>(i)); };

  const auto aggregates = sl::fanout(elements<quantity> | sl::sum,    //
                                     elements<price> | sl::sum,       //
                                     sl::transform(income) | sl::sum, //
                                     sl::transform(charge) | sl::sum, //
                                     elements<quantity> | sl::mean,   //
                                     elements<price> | sl::mean,      //
                                     elements<discount> | sl::mean,   //
                                     sl::count);
  const auto& l = db.items;
  return zip(l.shipped, l.flag, l.status, l.quantity, l.price, l.discount, l.tax) | sl::compact(where) |
         sl::per_bin(groups, group, aggregates);
}

// Query 3
//
//   select orders.key, placed, priority, sum(price * (1 - discount)) as revenue from customers, orders, items
//   where segment = :segment and customers.key = customer and orders.key = order and placed < :when and shipped > :when
//   group by orders.key, placed, priority order by revenue desc, placed limit 10

using order = tuple<id, day, std::uint8_t, id>; ///< Its key, date, priority and customer.

/// With fewer than ten orders to ship, the last may have no revenue.
inline std::vector<tuple<order, std::int64_t>> shipping_priority(const database& db, market segment, day when) {
  const auto& [c, o, l] = db;
  const auto in_segment = [=] SLUICE_FN(id, market its) { return its == segment; };
  const sl::hash_index buyers(zip(c.key, c.segment) | sl::compact(in_segment) | elements<0>);

  const auto placed_before = [=] SLUICE_FN(order row) { return get<1>(row) < when; };
  const auto customer_of = [] SLUICE_FN(order row) { return get<3>(row); };
  const auto theirs = zip(o.key, o.placed, o.priority, o.customer) | sl::compact(placed_before) |
                      sl::views::lookup(buyers, customer_of) | elements<0> | sl::to<sl::device_vector>();
  const sl::hash_index by_key(theirs | elements<0>);

  using item = tuple<id, day, cents, percent>;
  const auto shipped_after = [=] SLUICE_FN(item i) { return get<1>(i) > when; };
  const auto order_of = [] SLUICE_FN(item i) { return get<0>(i); };
  const auto position = [] SLUICE_FN(item, sl::index_t found) { return found; };
  const auto income = [] SLUICE_FN(item i, sl::index_t) { return net(get<2>(i), get<3>(i)); };
  const auto revenues = zip(l.order, l.shipped, l.price, l.discount) | sl::compact(shipped_after) |
                        sl::views::lookup(by_key, order_of) |
                        sl::per_bin(theirs.size(), position, sl::transform(income) | sl::sum);

  const auto rank = [] SLUICE_FN(order row, std::int64_t revenue) { return (revenue << 16) - get<1>(row); };
  const auto index = [] SLUICE_FN(sl::indexed<std::int64_t> found) { return found.index; };
  const auto best = zip(theirs, revenues) | sl::transform(rank) | sl::top_k(10) | sl::transform(index);
  return sl::to_host(zip(theirs, revenues) | sl::views::gather(best));
}

// Query 6
//
//   select sum(price * discount) from items
//   where shipped >= :from and shipped < :until and discount between :least and :most and quantity < :fewer_than

struct conditions {
  day from;
  day until;
  percent least;
  percent most;
  units fewer_than;
};

/// What the discounts cost, in hundredths of a cent. It is one kernel.
inline std::int64_t discounts_given(const database& db, conditions c) {
  const auto where = [=] SLUICE_FN(day shipped, percent discount, units quantity, cents) {
    return shipped >= c.from && shipped < c.until && discount >= c.least && discount <= c.most &&
           quantity < c.fewer_than;
  };
  const auto select = []
      SLUICE_FN(day, percent discount, units, cents price) { return std::int64_t{price} * discount; };
  const auto& l = db.items;
  return zip(l.shipped, l.discount, l.quantity, l.price) | sl::compact(where) | sl::transform(select) | sl::sum;
}

} // namespace query
