// Answers TPC-H's queries 1, 3 and 6, and checks each against plain loops. query.hpp holds the queries.
#include "example.hpp"

#include "query.hpp"

#include <array>
#include <map>

namespace query {
namespace {

using host_tables = tables<std::vector>;

double dollars(std::int64_t amount, double per_cent) { return static_cast<double>(amount) / per_cent / 100; }

void first(const host_tables& host, const database& db) {
  const auto latest = static_cast<day>(date(1998, 12, 1) - 90);
  const std::vector<summary> summaries = sl::to_host(pricing_summary(db, latest));

  struct totals {
    std::int64_t quantity, price, income, charge, discount, count;
  };
  std::array<totals, groups> expected{};
  const auto& l = host.items;
  for (std::size_t i = 0; i < l.order.size(); ++i) {
    if (l.shipped[i] <= latest) {
      totals& t = expected.at(group_of(l.flag[i], l.status[i]));
      t.quantity += l.quantity[i];
      t.price += l.price[i];
      t.income += net(l.price[i], l.discount[i]);
      t.charge += net(l.price[i], l.discount[i]) * (100 + l.tax[i]);
      t.discount += l.discount[i];
      ++t.count;
    }
  }

  std::printf("\nQuery 1\n%6s %9s %15s %15s %15s %8s %9s %8s %8s\n", "", "quantity", "price", "discounted", "charged",
              "quantity", "price", "discount", "count");
  for (int group = 0; group < groups; ++group) {
    const auto [quantity, price, income, charge, mean_quantity, mean_price, mean_discount, count] = summaries[group];
    const totals& t = expected.at(group);
    const auto mean = [&](std::int64_t sum) { return static_cast<double>(sum) / static_cast<double>(t.count); };
    const summary exact(t.quantity, t.price, t.income, t.charge, mean(t.quantity), mean(t.price), mean(t.discount),
                        t.count);
    example::check(t.count == 0 ? count == 0 : summaries[group] == exact, "query 1");
    if (count > 0) {
      std::printf("  %c %c  %9llu %15.2f %15.2f %15.2f %8.2f %9.2f %7.2f%% %8zu\n", "ANR"[group / 2], "FO"[group % 2],
                  static_cast<unsigned long long>(quantity), dollars(price, 1), dollars(income, 100),
                  dollars(charge, 100 * 100), mean_quantity, mean_price / 100, mean_discount, count);
    }
  }
}

void third(const host_tables& host, const database& db) {
  const day when = date(1995, 3, 15);
  const auto best = shipping_priority(db, market::building, when);

  const auto& [c, o, l] = host;
  std::map<id, tuple<order, std::int64_t>> by_key;
  for (std::size_t i = 0; i < o.key.size(); ++i) {
    if (o.placed[i] < when && c.segment[o.customer[i] - 1] == market::building) {
      by_key[o.key[i]] = {{o.key[i], o.placed[i], o.priority[i], o.customer[i]}, 0};
    }
  }
  for (std::size_t i = 0; i < l.order.size(); ++i) {
    if (l.shipped[i] > when && by_key.contains(l.order[i])) {
      get<1>(by_key[l.order[i]]) += net(l.price[i], l.discount[i]);
    }
  }
  std::vector<tuple<order, std::int64_t>> expected;
  std::ranges::transform(by_key, std::back_inserter(expected), [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(expected, {}, [](const auto& row) { return std::pair(-get<1>(row), get<1>(get<0>(row))); });
  expected.resize(10);
  example::check(best == expected, "query 3");

  std::printf("\nQuery 3\n%9s %12s %11s %9s\n", "order", "revenue", "placed", "priority");
  for (const auto& [row, revenue] : best) {
    const std::chrono::year_month_day placed{std::chrono::sys_days{std::chrono::days{get<1>(row)}}};
    std::printf("%9d %12.2f  %d-%02u-%02u %9d\n", get<0>(row), dollars(revenue, 100), static_cast<int>(placed.year()),
                static_cast<unsigned>(placed.month()), static_cast<unsigned>(placed.day()), get<2>(row));
  }
}

void sixth(const host_tables& host, const database& db) {
  const conditions c{.from = date(1994, 1, 1), .until = date(1995, 1, 1), .least = 5, .most = 7, .fewer_than = 24};
  const std::int64_t total = discounts_given(db, c);

  std::int64_t expected = 0;
  const auto& l = host.items;
  for (std::size_t i = 0; i < l.order.size(); ++i) {
    if (l.shipped[i] >= c.from && l.shipped[i] < c.until && std::abs(l.discount[i] - 6) <= 1 && l.quantity[i] < 24) {
      expected += std::int64_t{l.price[i]} * l.discount[i];
    }
  }
  example::check(total == expected, "query 6");
  std::printf("\nQuery 6\n  %.2f\n", dollars(total, 100));
}

} // namespace
} // namespace query

int main() {
  return example::run([] {
    const auto host = query::generate(1);
    const auto db = query::upload(host);
    std::printf("%zu customers, %zu orders, %zu items\n", db.customers.key.size(), db.orders.key.size(),
                db.items.order.size());
    query::first(host, db);
    query::third(host, db);
    query::sixth(host, db);
  });
}
