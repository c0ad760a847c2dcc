// Random lifted chains of several running steps, against the STL on each group alone.
#include <sluice/sluice.hpp>

#include "support/dice.hpp"

namespace {
namespace chains {

using test::choice;
using test::dice;
using test::same;
namespace views = sl::views;
using group = std::vector<std::int64_t>;

enum class grouping : std::uint8_t { rows, cols, segments, count };
enum class link : std::uint8_t { scan, sort, reduce_then, transform, scan_of_filter, count };
enum class ending : std::uint8_t { sum, finished_sum, transposed, zipped, fanout, count };

using element_types = std::tuple<std::int8_t, int, unsigned>;

struct scramble {
  template <class T> SLUICE_FN std::int64_t operator()(T v) const {
    return (static_cast<std::int64_t>(v) % 1009 * 7) - 99;
  }
};
struct not_of_three {
  template <class T> SLUICE_FN bool operator()(T v) const { return v % 3 != 0; }
};
struct less_total {
  template <class T, class Total> SLUICE_FN std::int64_t operator()(T v, Total total) const {
    return static_cast<std::int64_t>(v) - (static_cast<std::int64_t>(total) % 1000);
  }
};
struct with_negation {
  template <class T> SLUICE_FN cuda::std::tuple<std::int64_t, std::int64_t> operator()(T v) const {
    return {v, -static_cast<std::int64_t>(v)};
  }
};

std::int64_t total_of(const group& g) { return std::accumulate(g.begin(), g.end(), std::int64_t{0}); }

template <link Link> auto step_for() {
  if constexpr (Link == link::scan) {
    return sl::inclusive_scan;
  } else if constexpr (Link == link::sort) {
    return sl::sort(std::greater<>{});
  } else if constexpr (Link == link::reduce_then) {
    return sl::reduce_then(sl::sum, less_total{});
  } else if constexpr (Link == link::transform) {
    return sl::transform(scramble{});
  } else {
    return sl::compact(not_of_three{}) | sl::inclusive_scan;
  }
}

void apply(link chosen, group& g) {
  if (chosen == link::scan_of_filter) {
    std::erase_if(g, std::not_fn(not_of_three{}));
  }
  if (chosen == link::sort) {
    std::ranges::sort(g, std::greater<>{});
  } else if (chosen == link::reduce_then) {
    std::ranges::transform(g, g.begin(), [total = total_of(g)](std::int64_t v) { return less_total{}(v, total); });
  } else if (chosen == link::transform) {
    std::ranges::transform(g, g.begin(), scramble{});
  } else {
    std::partial_sum(g.begin(), g.end(), g.begin());
  }
}

/// Where each group's elements lie among all, which are a matrix too.
struct layout {
  std::size_t rows;
  std::size_t cols;
  std::vector<int> offsets;
  std::vector<std::vector<std::size_t>> places;

  layout(dice& random, grouping by)
      : rows(1 + random.size(test::scaled(500, 40))), cols(1 + random.size(test::scaled(500, 250))) {
    for (auto end = random.below(3); end + 2 < rows * cols; end += random.size(500)) {
      offsets.push_back(static_cast<int>(end));
    }
    offsets.resize(std::max<std::size_t>(offsets.size(), 1));
    places.resize(std::array{rows, cols, offsets.size() - 1}.at(static_cast<std::size_t>(by)));
    for (std::size_t i = 0; i < rows * cols; ++i) {
      const auto segment =
          static_cast<std::size_t>(std::ranges::upper_bound(offsets, static_cast<int>(i)) - offsets.begin() - 1);
      if (const auto own = std::array{i / cols, i % cols, segment}.at(static_cast<std::size_t>(by));
          own < places.size()) {
        places[own].push_back(i);
      }
    }
  }
};

template <unsigned Chain, class B> void try_chain(dice& random) {
  using T = std::tuple_element_t<choice(Chain, 0, std::tuple_size_v<element_types>), element_types>;
  constexpr auto by = static_cast<grouping>(Chain % static_cast<unsigned>(grouping::count));
  constexpr auto end = static_cast<ending>(Chain % static_cast<unsigned>(ending::count));
  constexpr bool reduces = end != ending::transposed && end != ending::zipped;
  // The first link runs. A filter comes last, and only before a reduction, since other groups have no room for gaps.
  constexpr auto first = static_cast<link>(choice(Chain, 1, 3));
  constexpr auto second = static_cast<link>(choice(Chain, 2, reduces ? 5 : 4));

  const layout where(random, by);
  const auto values = random.extremes<T>(where.rows * where.cols);
  sl::device_matrix<T> x(where.rows, where.cols, values);
  const sl::device_vector<int> offsets(where.offsets);
  const auto lifted = [&](const auto& last, auto&&... out) {
    const auto steps = step_for<first>() | step_for<second>() | last;
    if constexpr (by == grouping::segments) {
      return sl::per_segment(B::policy, offsets, steps)(x, out...);
    } else if constexpr (by == grouping::rows) {
      return sl::per_row(B::policy, steps)(x, out...);
    } else {
      return sl::per_col(B::policy, steps)(x, out...);
    }
  };

  constexpr std::int64_t guard = 77;
  group totals;
  std::vector<cuda::std::tuple<std::size_t, std::int64_t>> summaries;
  group results(values.size(), guard);
  for (const auto& places : where.places) {
    group g;
    std::ranges::transform(places, std::back_inserter(g), [&](std::size_t i) { return values[i]; });
    apply(first, g);
    apply(second, g);
    totals.push_back(total_of(g));
    summaries.emplace_back(g.size(), g.empty() ? INT64_MAX : std::ranges::min(g | std::views::transform(scramble{})));
    for (std::size_t k = 0; k < g.size(); ++k) {
      results[places[k]] = end == ending::transposed ? scramble{}(g[k]) : g[k];
    }
  }

  if constexpr (end == ending::sum) {
    BOOST_TEST(same(sl::to_host(lifted(sl::sum) | sl::to<sl::device_vector<std::int64_t>>()), totals));
  } else if constexpr (end == ending::finished_sum) {
    sl::device_vector<std::int64_t> saved(totals.size());
    BOOST_TEST(same(lifted(sl::sum | views::tee(saved) | sl::transform(scramble{})),
                    totals | std::views::transform(scramble{})));
    BOOST_TEST(same(saved, totals));
  } else if constexpr (end == ending::fanout) {
    BOOST_TEST(same(lifted(sl::fanout(sl::count, sl::transform(scramble{}) | sl::minimum)), summaries));
  } else if constexpr (end == ending::transposed) {
    sl::device_matrix<std::int64_t> out(where.cols, where.rows, guard);
    lifted(sl::transform(scramble{}), views::transpose(out));
    BOOST_TEST(same(views::transpose(out), results));
  } else {
    sl::device_matrix<std::int64_t> out(where.rows, where.cols, guard);
    sl::device_matrix<std::int64_t> negated(where.cols, where.rows, -guard);
    lifted(sl::transform(with_negation{}), views::zip(out, views::transpose(negated)));
    BOOST_TEST(same(out, results));
    BOOST_TEST(same(views::transpose(negated), results | std::views::transform(std::negate<>{})));
  }
  BOOST_TEST(same(x, values));
}

template <class B, unsigned... Chain> void try_chains(std::integer_sequence<unsigned, Chain...> /*each*/) {
  (test::for_each_seed(test::scaled(25, 6), SLUICE_FIRST_CHAIN + Chain, try_chain<SLUICE_FIRST_CHAIN + Chain, B>), ...);
}

} // namespace chains
} // namespace

BOOST_AUTO_TEST_SUITE(chains_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(a_lifted_chain_gives_what_it_gives_on_each_group_alone, B, test::back_ends) {
  chains::try_chains<B>(std::make_integer_sequence<unsigned, SLUICE_PROPERTY_CHAINS / 2>{});
}

BOOST_AUTO_TEST_SUITE_END()
