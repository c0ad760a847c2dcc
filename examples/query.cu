// Answers a filtered aggregate over four columns in one pass, as in TPC-H query 6. query.hpp holds the query.
#include "example.hpp"

#include "query.hpp"
#include <chrono>

namespace query {
namespace {

day new_year(int year) {
  const std::chrono::sys_days date = std::chrono::year(year) / 1 / 1;
  return static_cast<day>(date.time_since_epoch().count());
}

/// With TPC-H's ranges of values.
line_items<std::vector> generate(std::size_t rows) {
  std::mt19937 engine(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(engine() % (high - low + 1)); };
  line_items<std::vector> items;
  for (std::size_t i = 0; i < rows; ++i) {
    items.shipped.push_back(static_cast<day>(between(new_year(1992), new_year(1999) - 1)));
    items.discount.push_back(static_cast<percent>(between(0, 10)));
    items.quantity.push_back(static_cast<units>(between(1, 50)));
    items.price.push_back(items.quantity.back() * between(90'000, 210'000));
  }
  return items;
}

void report(std::size_t rows) {
  const line_items<std::vector> host = generate(rows);
  const line_items<sl::device_vector> items{
      sl::device_vector<day>(host.shipped), sl::device_vector<percent>(host.discount),
      sl::device_vector<units>(host.quantity), sl::device_vector<cents>(host.price)};

  std::printf("Of %zu line items, discounts of 5%% to 7%% on fewer than 24 units cost:\n", rows);
  for (int year = 1993; year <= 1997; ++year) {
    const conditions c{.from = new_year(year), .until = new_year(year + 1), .least = 5, .most = 7, .fewer_than = 24};
    const std::int64_t total = discounts_given(items, c);

    std::int64_t expected = 0;
    std::size_t matches = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      if (host.shipped[i] >= c.from && host.shipped[i] < c.until && std::abs(host.discount[i] - 6) <= 1 &&
          host.quantity[i] < 24) {
        expected += std::int64_t{host.price[i]} * host.discount[i];
        ++matches;
      }
    }
    example::check(total == expected, "the total for " + std::to_string(year));
    std::printf("  %d  $%.2f, on %zu items\n", year, static_cast<double>(total) / 1e4, matches);
  }
}

} // namespace
} // namespace query

int main() {
  return example::run([] { query::report(6'001'215); }); // The rows at TPC-H's scale factor 1.
}
