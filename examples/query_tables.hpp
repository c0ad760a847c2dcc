// The columns of TPC-H's tables that queries 1, 3 and 6 read, drawn from its distributions.
#pragma once

#include <sluice/memory.hpp>

#include <chrono>
#include <random>

namespace query {

namespace sl = sluice;

// Each column is as narrow as its values allow, because a query runs as fast as they can be read.
using id = std::int32_t;
using day = std::int16_t; ///< Counted from 1970.
using percent = std::uint8_t;
using units = std::uint8_t;
using cents = std::int32_t;
enum class market : std::uint8_t { automobile, building, furniture, machinery, household };
enum class return_flag : std::uint8_t { accepted, none, returned };
enum class line_status : std::uint8_t { filled, open };

template <template <class...> class Column> struct tables {
  struct {
    Column<id> key;
    Column<market> segment;
  } customers;

  struct {
    Column<id> key;
    Column<id> customer;
    Column<day> placed;
    Column<std::uint8_t> priority;
  } orders;

  struct {
    Column<id> order;
    Column<day> shipped;
    Column<return_flag> flag;
    Column<line_status> status;
    Column<units> quantity;
    Column<cents> price;
    Column<percent> discount;
    Column<percent> tax;
  } items;
};

inline day date(int year, int month, int day_of_month) {
  const std::chrono::sys_days days = std::chrono::year(year) / month / day_of_month;
  return static_cast<day>(days.time_since_epoch().count());
}

/// Each unit of `scale` is about six million items. The distributions are dbgen's, but the random numbers are not.
inline tables<std::vector> generate(double scale) {
  std::mt19937 engine(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(engine() % (high - low + 1)); };
  const auto scaled = [&](int rows) { return static_cast<int>(rows * scale); };
  const day today = date(1995, 6, 17);
  const day first_day = date(1992, 1, 1);
  const day last_day = date(1998, 12, 31);
  tables<std::vector> all;
  auto& [customers, orders, items] = all;

  for (id key = 1; key <= scaled(150'000); ++key) {
    customers.key.push_back(key);
    customers.segment.push_back(static_cast<market>(between(0, 4)));
  }
  for (int order = 0; order < scaled(1'500'000); ++order) {
    const int buyer = between(0, scaled(100'000) - 1);
    orders.key.push_back((order / 8 * 32) + (order % 8) + 1); // Eight of every 32 keys are in use.
    orders.customer.push_back(buyer + (buyer / 2) + 1);       // Every third customer has no orders.
    orders.placed.push_back(static_cast<day>(between(first_day, last_day - 151)));
    orders.priority.push_back(0);

    for (int lines = between(1, 7); lines > 0; --lines) {
      const int part = between(1, scaled(200'000));
      const int shipped = orders.placed.back() + between(1, 121);
      const bool received = shipped + between(1, 30) <= today;
      items.order.push_back(orders.key.back());
      items.shipped.push_back(static_cast<day>(shipped));
      items.flag.push_back(received ? static_cast<return_flag>(2 * between(0, 1)) : return_flag::none);
      items.status.push_back(shipped > today ? line_status::open : line_status::filled);
      items.quantity.push_back(static_cast<units>(between(1, 50)));
      items.price.push_back(items.quantity.back() * (90'000 + (part / 10 % 20'001) + (100 * (part % 1000))));
      items.discount.push_back(static_cast<percent>(between(0, 10)));
      items.tax.push_back(static_cast<percent>(between(0, 8)));
    }
  }
  return all;
}

using database = tables<sl::device_vector>;

inline database upload(const tables<std::vector>& host) {
  const auto up = [](const auto& column) { return sl::device_vector(column); };
  const auto& [c, o, l] = host;
  return {
      {up(c.key), up(c.segment)},
      {up(o.key), up(o.customer), up(o.placed), up(o.priority)},
      {up(l.order), up(l.shipped), up(l.flag), up(l.status), up(l.quantity), up(l.price), up(l.discount), up(l.tax)}};
}

} // namespace query
