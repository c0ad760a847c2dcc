// The query, in the manner of TPC-H's sixth:
//
//   select sum(price * discount) from line_items
//   where shipped >= :from and shipped < :until and discount between :least and :most and quantity < :fewer_than
#pragma once

#include <sluice/pipeline.hpp>

namespace query {

namespace sl = sluice;

using day = std::int16_t; ///< Counted from 1970.
using percent = std::uint8_t;
using units = std::uint8_t;
using cents = std::int32_t;

/// A table as columns, each as narrow as its values allow, because the query runs as fast as they can be read.
template <template <class...> class Column> struct line_items {
  Column<day> shipped;
  Column<percent> discount;
  Column<units> quantity;
  Column<cents> price;
};

struct conditions {
  day from;
  day until;
  percent least;
  percent most;
  units fewer_than;
};

/// What the discounts cost, in hundredths of a cent. It is one kernel, which reads each column once and stores no row.
inline std::int64_t discounts_given(const line_items<sl::device_vector>& items, conditions c) {
  const auto where = [=] SLUICE_FN(day shipped, percent discount, units quantity, cents) {
    return shipped >= c.from && shipped < c.until && discount >= c.least && discount <= c.most &&
           quantity < c.fewer_than;
  };
  const auto select = []
      SLUICE_FN(day, percent discount, units, cents price) { return std::int64_t{price} * discount; };
  return sl::views::zip(items.shipped, items.discount, items.quantity, items.price) | sl::compact(where) |
         sl::transform(select) | sl::sum;
}

} // namespace query
