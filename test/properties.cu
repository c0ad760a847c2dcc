// Random chains of views into random algorithms, against range-v3.
//
// support/dice.hpp says how to draw others.
#include "support/range_v3.hpp"

#include "support/dice.hpp"
#include "support/types.hpp"

#include <sluice/dlpack.hpp>
#include <sluice/sluice.hpp>

#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/partial_sum.hpp>
#include <range/v3/view/sliding.hpp>
#include <range/v3/view/unique.hpp>

#include <map>

namespace {
namespace property {

using test::choice;
using test::dice;
using test::same;
namespace views = sl::views;

enum class source : std::uint8_t { span, block, transposed_block, column, mdspan, count };
enum class step : std::uint8_t {
  transform,
  filter,
  take,
  drop,
  stride,
  reverse,
  gather,
  zip,
  select,
  windows,
  per_window
};
enum class ending : std::uint8_t { into, into_block, sum, reduce, argmax, scan, per_bin, per_key, unique, count };
using element_types = std::tuple<std::uint8_t, std::int16_t, int, float, std::int64_t, double>;

/// In the chains from this one on, every second step is one of windows.
constexpr unsigned first_with_windows = 90'000;

constexpr step step_of(unsigned chain, unsigned left, bool is_filtered) {
  if (chain >= first_with_windows && left % 2 == 1) {
    return is_filtered || choice(chain, left, 3) == 0 ? step::per_window : step::windows;
  }
  return static_cast<step>(choice(chain, left, is_filtered ? 2 : static_cast<unsigned>(step::windows)));
}

/// Keeps values under 50, so that every type holds them and float sums are exact.
struct rotated {
  int by;
  template <class T> SLUICE_FN T operator()(T v) const { return static_cast<T>((static_cast<int>(v) + by) % 50); }
  template <class T> SLUICE_FN T operator()(T a, T b) const { return rotated{static_cast<int>(b)}(a); }
};
struct of_neighbours {
  template <class T> SLUICE_FN T operator()(const sl::window<T, 2>& at) const {
    return rotated{}(rotated{}(at(-2), at(0)), rotated{}(at(1), at(1)));
  }
};
struct last_digit {
  template <class T> SLUICE_FN int operator()(T v) const { return static_cast<int>(v) % 10; }
};
struct as_affine {
  template <class T> SLUICE_FN test::affine operator()(T v) const { return test::to_affine{}(static_cast<int>(v)); }
};

/// Lets `write` fill a block of a matrix full of guards, and checks the block and the guards.
template <class T, class Write>
void check_block(dice& random, std::size_t rows, std::size_t cols, const std::vector<T>& expected, Write write) {
  const std::size_t first = 1 + random.below(17);
  const std::size_t step = cols + random.below(5);
  std::vector<T> all(first + (rows * step) + 16, T{99});
  sl::device_vector<T> memory(all);
  write(sl::pitched_view<T>(memory.data() + first, rows, cols, sl::pitch{step * sizeof(T)}));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    all[first + (i / cols * step) + (i % cols)] = expected[i];
  }
  BOOST_TEST(same(memory, all));
}

template <class T, class Write> void check_flat(dice& random, const std::vector<T>& expected, Write write) {
  check_block(random, 1, expected.size() + random.below(3), expected,
              [&](sl::pitched_view<T> out) { BOOST_TEST(write(out.row(0)) == expected.size()); });
}

template <unsigned Chain, class B, class View, class T>
void finish(dice& random, const View& view, const std::vector<T>& x) {
  constexpr auto p = B::policy;
  constexpr auto chosen = static_cast<ending>(Chain % static_cast<unsigned>(ending::count));
  if constexpr (chosen == ending::into_block && !sl::matrix_range<View>) {
    const std::size_t cols = std::gcd(x.size(), 1 + random.below(60));
    check_block(random, x.size() / cols, cols, x, [&](sl::pitched_view<T> out) { view | sl::into(p, out); });
  } else if constexpr (chosen == ending::into_block) {
    check_block(random, view.rows(), view.cols(), x, [&](sl::pitched_view<T> out) { view | sl::into(p, out); });
  } else if constexpr (chosen == ending::into) {
    check_flat(random, x, [&](sl::span<T> out) { return view | sl::into(p, out); });
  } else if constexpr (chosen == ending::sum) {
    BOOST_TEST(static_cast<double>(sl::sum(p, view)) == ranges::accumulate(x, 0.0));
  } else if constexpr (chosen == ending::reduce) {
    const test::affine init{3, 4};
    BOOST_TEST(((view | sl::transform(as_affine{}) | sl::reduce(p, init, test::then{})) ==
                ranges::accumulate(x | rv::transform(as_affine{}), init, test::then{})));
  } else if constexpr (chosen == ending::argmax) {
    BOOST_TEST(sl::argmax(p, view).index == (x.empty() ? -1 : std::ranges::max_element(x) - x.begin()));
  } else if constexpr (chosen == ending::scan) {
    check_flat(random, x | rv::partial_sum(rotated{}) | ranges::to<std::vector<T>>(),
               [&](sl::span<T> out) { return sl::inclusive_scan(p, view, out, rotated{}); });
  } else if constexpr (chosen == ending::per_bin) {
    std::vector<cuda::std::tuple<std::size_t, T>> bins(10, {0, sl::maximum(sl::device_vector<T>{})});
    for (const T v : x) {
      auto& [count, greatest] = bins[last_digit{}(v)];
      ++count;
      greatest = std::max(greatest, v);
    }
    BOOST_TEST(same(view | sl::per_bin(p, 10, last_digit{}, sl::fanout(sl::count, sl::maximum)), bins));
  } else if constexpr (chosen == ending::per_key) {
    std::map<T, std::size_t> counts;
    std::ranges::for_each(x, [&](T v) { ++counts[rotated{7}(v)]; });
    const auto [keys, found] = view | sl::per_key(p, rotated{7}, sl::count);
    BOOST_TEST(same(keys, counts | std::views::keys));
    BOOST_TEST(same(found, counts | std::views::values));
  } else if constexpr (sl::filtered_range<View>) {
    finish<Chain, B>(random, view | sl::to<sl::device_vector>(p), x);
  } else {
    check_flat(random, x | rv::unique | ranges::to<std::vector<T>>(),
               [&](sl::span<T> out) { return sl::unique(p, view, out); });
  }
}

/// Adds `Left` more steps to a view and to its elements `x`.
template <unsigned Chain, class B, unsigned Left, class View, class T>
void extend(dice& random, const View& view, const std::vector<T>& x) {
  if constexpr (Left == 0) {
    finish<Chain, B>(random, view, x);
  } else {
    const auto go_on = [&](const auto& longer, auto expected) {
      extend<Chain, B, Left - 1>(random, longer, expected | ranges::to<std::vector<T>>());
    };
    const auto at = [&](std::size_t i) { return x[i]; };
    const std::size_t count = random.below(x.size() + 3);
    const int small = static_cast<int>(random.below(50));
    constexpr step chosen = step_of(Chain, Left, sl::filtered_range<View>);
    if constexpr (chosen == step::transform) {
      go_on(view | sl::transform(rotated{small}), x | rv::transform(rotated{small}));
    } else if constexpr (chosen == step::filter) {
      go_on(view | sl::compact(test::below{small}), x | rv::filter(test::below{small}));
    } else if constexpr (chosen == step::take) {
      go_on(view | views::take(count), x | rv::take(count));
    } else if constexpr (chosen == step::drop) {
      go_on(view | views::drop(count), x | rv::drop(count));
    } else if constexpr (chosen == step::stride) {
      go_on(view | views::stride(1 + (small % 5)), x | rv::stride(1 + (small % 5)));
    } else if constexpr (chosen == step::reverse) {
      go_on(view | views::reverse, x | rv::reverse);
    } else if constexpr (chosen == step::gather) {
      const auto places = random.values<unsigned>(x.empty() ? 0 : count, x.size());
      go_on(view | views::gather(sl::device_vector(places)), places | rv::transform(at));
    } else if constexpr (chosen == step::zip) {
      const auto others = random.values<T>(x.size());
      go_on(views::zip(view, sl::device_vector(others)) | sl::transform(rotated{}),
            rv::iota(std::size_t{0}, x.size()) |
                rv::transform([&](std::size_t i) { return rotated{}(x[i], others[i]); }));
    } else if constexpr (chosen == step::windows) {
      const auto wrapped = [&](std::size_t i) {
        const auto near = [&](std::size_t k) { return x[(i + k + (2 * x.size()) - 2) % x.size()]; };
        return of_neighbours{}(sl::window<T, 2>{near(0), near(1), near(2), near(3), near(4)});
      };
      go_on(view | views::take(x.size()) | views::windows<2>(sl::border::wrap) | sl::transform(of_neighbours{}),
            rv::iota(std::size_t{0}, x.size()) | rv::transform(wrapped));
    } else if constexpr (chosen == step::per_window) {
      const auto greatest = [](const auto& window) { return *std::max_element(window.begin(), window.end()); };
      go_on(view | sl::per_window(B::policy, 1 + small, sl::maximum),
            x | rv::sliding(1 + small) | rv::transform(greatest));
    } else {
      const auto flags = random.values<int>(x.size(), 2);
      go_on(view | views::select(sl::device_vector(flags) | sl::to<sl::bit_mask>()),
            rv::iota(std::size_t{0}, x.size()) | rv::filter([&](std::size_t i) { return flags[i] != 0; }) |
                rv::transform(at));
    }
  }
}

template <unsigned Chain, class B> void start(dice& random) {
  using T = std::tuple_element_t<Chain % std::tuple_size_v<element_types>, element_types>;
  constexpr auto chosen = static_cast<source>(Chain % static_cast<unsigned>(source::count));
  constexpr std::size_t most = test::on_gpu ? 300'000 : test::scaled(40'000, 3'000);
  const std::size_t cols = chosen == source::column ? 1 : random.size(chosen == source::span ? most : most / 10);
  const std::size_t rows = chosen == source::span ? 1 : random.size(most / (cols + 1));
  const std::size_t gap = chosen == source::mdspan ? 1 + random.below(2) : 1;
  const std::size_t pitch = (cols * gap) + 1 + random.below(9);
  const std::size_t first = random.below(17);
  const auto all = random.values<T>(first + (rows * pitch));
  sl::device_vector<T> memory(all);
  const sl::pitched_view<T> block(memory.data() + first, rows, cols, sl::pitch{pitch * sizeof(T)});

  std::vector<T> x(rows * cols);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::size_t place = chosen == source::transposed_block ? (i % cols * rows) + (i / cols) : i;
    x[place] = all[first + (i / cols * pitch) + (i % cols * gap)];
  }
  const auto from = [&](auto view) { extend<Chain, B, 1 + choice(Chain, 0, 4)>(random, view, x); };
  if constexpr (chosen == source::span) {
    from(block.row(0));
  } else if constexpr (chosen == source::block) {
    from(block);
  } else if constexpr (chosen == source::transposed_block) {
    from(views::transpose(block));
  } else if constexpr (chosen == source::column) {
    from(block.col(0));
  } else {
    const cuda::std::dextents<sl::index_t, 2> extents(rows, cols);
    from(sl::tensor_view<T, 2>(block.data(), {extents, cuda::std::array{pitch, gap}}));
  }
}

template <class B, unsigned First, unsigned... Chain>
void try_chains(std::integer_sequence<unsigned, Chain...> /*each*/) {
  (test::for_each_seed(test::scaled(40, 12), First + Chain, start<First + Chain, B>), ...);
}

} // namespace property
} // namespace

BOOST_AUTO_TEST_SUITE(properties_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(random_chains_match_range_v3_and_leave_their_guards_intact, B, test::back_ends) {
  property::try_chains<B, SLUICE_FIRST_CHAIN>(std::make_integer_sequence<unsigned, SLUICE_PROPERTY_CHAINS>{});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(so_do_chains_with_windows, B, test::back_ends) {
  property::try_chains<B, property::first_with_windows + SLUICE_FIRST_CHAIN>(
      std::make_integer_sequence<unsigned, SLUICE_PROPERTY_CHAINS / 3>{});
}

BOOST_AUTO_TEST_SUITE_END()
