// Every input of a call laid under every output, and the overlaps that only a view makes.
#include <sluice/compat.hpp>

#include "support/dice.hpp"
#include "support/policies.hpp"
#include "support/types.hpp"

namespace {
namespace aliases {

using test::mentions;
using test::same;
namespace views = sl::views;
using host = std::vector<int>;
using ints = sl::span<int>;
using vector = sl::device_vector<int>;

/// Three inputs of one length: numbers from 0 to 2, ascending ones that are within the length, and a permutation.
template <class Range> struct inputs {
  Range x, sorted, places;
};

template <class Policy> struct entry {
  const char* name;
  std::function<void(Policy p, inputs<ints> in, ints out, ints out_too)> run;

  /// Changes the starts of the two outputs, which are as long as the inputs.
  std::function<void(const inputs<host>& in, host& out, host& out_too)> expected;
};

template <class F> auto each_place(F f) {
  return [f](const inputs<host>& in, host& out, host& out_too) {
    for (std::size_t i = 0; i < in.x.size(); ++i) {
      f(in, i, out, out_too);
    }
  };
}

/// Calls `f(sorted, first, last, run's number, ...)` for each run of equal `x`.
template <class F> auto each_run(F f) {
  return [f](const inputs<host>& in, host& out, host& out_too) {
    for (std::size_t first = 0, last = 0, run = 0; first < in.x.size(); first = last, ++run) {
      while (last < in.x.size() && in.x[last] == in.x[first]) {
        ++last;
      }
      f(in, first, last, run, out, out_too);
    }
  };
}

template <class P> std::vector<entry<P>> entries() {
  using in_t = inputs<ints>;
  const auto scattered = each_place([](auto& in, auto i, host& out, host&) { out[in.places[i]] = in.sorted[i]; });
  const auto gathered = each_place([](auto& in, auto i, host& out, host&) { out[i] = in.sorted[in.places[i]]; });
  return {
      {"zip", [](P p, in_t in, ints a, ints b) { views::zip(in.x, in.places) | sl::into(p, views::zip(a, b)); },
       each_place([](auto& in, auto i, host& a, host& b) { std::tie(a[i], b[i]) = std::tie(in.x[i], in.places[i]); })},
      {"scatter", [](P p, in_t in, ints out, ints) { sl::scatter(p, in.sorted, in.places, out); }, scattered},
      {"scatter on iterators",
       [](P p, in_t in, ints out, ints) {
         sl::scatter(p, in.sorted.begin(), in.sorted.end(), in.places.begin(), out.begin());
       },
       scattered},
      {"scatter_if",
       [](P p, in_t in, ints out, ints) {
         sl::scatter_if(p, in.sorted.begin(), in.sorted.end(), in.places.begin(), in.x.begin(), out.begin());
       },
       each_place([](auto& in, auto i, host& out, host&) {
         out[in.places[i]] = in.x[i] != 0 ? in.sorted[i] : out[in.places[i]];
       })},
      {"gather", [](P p, in_t in, ints out, ints) { in.sorted | views::gather(in.places) | sl::into(p, out); },
       gathered},
      {"gather on iterators",
       [](P p, in_t in, ints out, ints) {
         sl::gather(p, in.places.begin(), in.places.end(), in.sorted.begin(), out.begin());
       },
       gathered},
      {"gather_if",
       [](P p, in_t in, ints out, ints) {
         sl::gather_if(p, in.places.begin(), in.places.end(), in.x.begin(), in.sorted.begin(), out.begin());
       },
       each_place(
           [](auto& in, auto i, host& out, host&) { out[i] = in.x[i] != 0 ? in.sorted[in.places[i]] : out[i]; })},
      {"lower_bound", [](P p, in_t in, ints out, ints) { sl::lower_bound(p, in.sorted, in.places, out); },
       each_place([](auto& in, auto i, host& out, host&) {
         out[i] = static_cast<int>(std::ranges::lower_bound(in.sorted, in.places[i]) - in.sorted.begin());
       })},
      {"unique_by_key", [](P p, in_t in, ints a, ints b) { sl::unique_by_key(p, in.x, in.places, a, b); },
       each_run([](auto& in, auto first, auto, auto run, host& a, host& b) {
         std::tie(a[run], b[run]) = std::tie(in.x[first], in.places[first]);
       })},
      {"reduce_by_key", [](P p, in_t in, ints a, ints b) { sl::reduce_by_key(p, in.x, in.places, a, b); },
       each_run([](auto& in, auto first, auto last, auto run, host& a, host& b) {
         a[run] = in.x[first];
         b[run] = std::accumulate(in.places.data() + first, in.places.data() + last, 0);
       })},
      {"inclusive_scan_by_key",
       [](P p, in_t in, ints out, ints) { sl::inclusive_scan_by_key(p, in.x, in.places, out); },
       each_run([](auto& in, auto first, auto last, auto, host& out, host&) {
         std::partial_sum(in.places.data() + first, in.places.data() + last, &out[first]);
       })},
      {"per_segment sort",
       [](P p, in_t in, ints out, ints) { sl::per_segment(in.sorted, sl::sort)(p, in.places, out); },
       each_place([](auto& in, auto i, host& out, host&) {
         if (i > 0) {
           std::partial_sort_copy(in.places.begin() + in.sorted[i - 1], in.places.begin() + in.sorted[i],
                                  out.begin() + in.sorted[i - 1], out.begin() + in.sorted[i]);
         }
       })},
  };
}

/// Five slots of one allocation hold the inputs and the outputs. The outputs are then moved onto inputs.
template <class B> void try_aliases(test::dice& random) {
  const std::size_t n = 1 + (test::scaled(30'000, 1'500) >> random.below(8));
  inputs<host> in{random.values<int>(n, 3), random.values<int>(n, n + 1), host(n)};
  std::ranges::sort(in.sorted);
  std::iota(in.places.begin(), in.places.end(), 0);
  std::ranges::shuffle(in.places, random.engine);
  const auto slot = [&](std::size_t number) { return static_cast<std::ptrdiff_t>(8 + (number * (n + 8))); };
  host before(slot(5), -7);
  std::ranges::copy(in.x, before.begin() + slot(0));
  std::ranges::copy(in.sorted, before.begin() + slot(1));
  std::ranges::copy(in.places, before.begin() + slot(2));
  vector memory(before);
  const auto at = [&](std::ptrdiff_t first) { return memory.subspan(first, n); };

  for (const auto& [name, run, expected] : entries<decltype(test::by<B>(sl::on(nullptr)))>()) {
    for (std::size_t layout = 0; layout < 16; ++layout) {
      const std::size_t first = layout / 4;
      const std::size_t second = layout % 4 == 3 ? 4 : layout % 4;
      if (first == second) {
        continue;
      }
      const auto shift = [&] { return random.below(3) == 0 ? static_cast<std::ptrdiff_t>(random.below(7)) - 3 : 0; };
      const std::array starts{slot(first) + shift(), slot(second) + shift()};
      BOOST_TEST_INFO_SCOPE(name << " of " << n << " into " << starts[0] << " and " << starts[1]);
      memory = before;
      run(B::policy, {at(slot(0)), at(slot(1)), at(slot(2))}, at(starts[0]), at(starts[1]));
      host out(&before[starts[0]], &before[starts[0]] + n);
      host out_too(&before[starts[1]], &before[starts[1]] + n);
      expected(in, out, out_too);
      host after = before;
      std::ranges::copy(out, after.begin() + starts[0]);
      std::ranges::copy(out_too, after.begin() + starts[1]);
      BOOST_TEST(same(memory, after));
    }
  }
}

} // namespace aliases
} // namespace

BOOST_AUTO_TEST_SUITE(aliases_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(any_output_may_lie_on_any_input, B, test::back_ends) {
  test::for_each_seed(test::scaled(test::keep_small() ? 1 : 6, 2), 0, aliases::try_aliases<B>);
}

BOOST_AUTO_TEST_CASE(a_destination_over_its_own_indices_is_copied_or_refused) {
  using namespace aliases;
  vector p{1, 2, 3, 0};
  BOOST_CHECK_EXCEPTION(sl::fill(p | sl::views::gather(p), 0), sl::shape_error, test::mentions({"its own indices"}));
  sl::scatter(vector{0, 1, 2, 3}.view(), p, p);
  BOOST_TEST(test::same(p, {3, 0, 1, 2}));
}

BOOST_AUTO_TEST_CASE(a_tee_may_write_only_the_element_that_is_being_read) {
  const aliases::vector x{1, 2, 3};
  aliases::vector y{10, 20, 30};
  aliases::vector out(3);
  const auto through_y = x | sl::views::tee(y);
  const auto of_a_tee = test::mentions({"tee's destination overlaps"});
  BOOST_CHECK_EXCEPTION(sl::transform(through_y, y | sl::views::reverse, out, std::plus<>{}), sl::shape_error,
                        of_a_tee);
  BOOST_CHECK_EXCEPTION((sl::sum | sl::views::tee(y))(y), sl::shape_error, of_a_tee);
  BOOST_TEST(test::same(y, {10, 20, 30}));
  sl::transform(through_y, y, out, std::plus<>{});
  BOOST_TEST(test::same(out, {11, 22, 33}));
  BOOST_TEST(test::same(y, {1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(padded_rows_are_changed_in_place_with_no_temporary) {
  sl::device_matrix<int> m(20, 101, 1);
  test::counting_resource resource;
  sl::transform(sl::on(nullptr).memory(resource), m, m, test::twice{});
  BOOST_TEST(resource.most_live == 0U);
  BOOST_TEST(test::same(m, std::vector(m.size(), 2)));
}

BOOST_AUTO_TEST_SUITE_END()
