// views::windows: its borders and steps, and all that it composes with.
#include <sluice/sluice.hpp>

#include "support/policies.hpp"
#include "support/types.hpp"
#include "support/windows.hpp"

#include <cuda/std/mdspan>

namespace {
namespace windows {

using test::axes;
using test::digest;
using test::mentions;
using test::pixel;
using test::same;
using test::windowed;
namespace border = sl::border;
namespace views = sl::views;

constexpr std::array rules{border::clamp, border::wrap, border::reflect, border::inside};

/// Less than a window, less than a patch, and several tiles with ragged ends.
std::vector<axes> matrix_shapes() {
  std::vector<axes> all{{1, 0, 5}, {1, 1, 1}, {1, 2, 3}, {1, 1, 700}, {1, 300, 2}, {1, 16, 64}, {1, 37, 269}};
  if (!test::keep_small()) {
    all.insert(all.end(), {{1, 256, 1024}, {1, 203, 1555}});
  }
  return all;
}

std::size_t size_of(const axes& lengths) {
  return static_cast<std::size_t>(lengths[0]) * static_cast<std::size_t>(lengths[1] * lengths[2]);
}

/// Random elements in a block of a larger matrix, with an odd pitch and at an odd address if it is `awkward`.
template <class T> struct grid {
  axes lengths;
  std::vector<T> values;
  sl::device_vector<T> room;
  sl::pitched_view<T> view;

  explicit grid(const axes& extent, bool awkward = false)
      : lengths(extent), values(test::random_values<T>(size_of(extent))),
        room(size_of({1, extent[1] + 1, extent[2] + 3}), T(111)),
        view(room.data() + (awkward ? 1 : 0), static_cast<std::size_t>(extent[1]), static_cast<std::size_t>(extent[2]),
             sl::pitch{static_cast<std::size_t>(extent[2] + (awkward ? 3 : 0)) * sizeof(T)}) {
    sl::copy(values, view);
  }

  [[nodiscard]] windowed<T> with(axes radii, border::rule rule = border::clamp, axes steps = {1, 1, 1}) const {
    return {values, lengths, radii, rule, steps};
  }

  /// Whether nothing around the block has been written.
  [[nodiscard]] bool is_framed() const {
    const auto count = [](const std::vector<T>& all) {
      return static_cast<std::size_t>(std::ranges::count(all, T(111)));
    };
    return count(sl::to_host(room)) - count(sl::to_host(view)) == room.size() - view.size();
  }
};

/// Each shape under each border, at a plain address and at an awkward one.
template <class B, class T, class U, int Down, int Across, class... Step> void check_matrices(Step... step) {
  const axes steps = sizeof...(Step) == 0 ? axes{1, 1, 1}
                                          : axes{1, static_cast<int>((step.along[0] + ... + 0)),
                                                 static_cast<int>((step.along[1] + ... + 0))};
  bool awkward = false;
  for (const axes& lengths : matrix_shapes()) {
    for (const border::rule rule : rules) {
      BOOST_TEST_CONTEXT(lengths[1] << " x " << lengths[2] << ", border " << static_cast<int>(rule)) {
        awkward = rule == border::inside ? awkward : !awkward;
        const grid<T> in(lengths, awkward);
        const windowed<T> wanted = in.with({0, Down, Across}, rule, steps);
        const grid<U> out({1, static_cast<int>(wanted.centres(1).size()), static_cast<int>(wanted.centres(2).size())},
                          awkward);
        in.view | views::windows<Down, Across>(rule, step...) | sl::transform(digest<U>{}) |
            sl::into(B::policy, out.view);
        BOOST_TEST(same(out.view, wanted.through(digest<U>{})));
        BOOST_TEST(out.is_framed());
      }
    }
  }
}

struct counted_twice {
  unsigned* calls;
  SLUICE_FN int operator()(int value) const {
    test::count_call(calls);
    return 2 * value;
  }
};

struct is_peak {
  SLUICE_FN bool operator()(sl::window<int, 1, 1> at) const { return at(0, 0) > at(-1, 0) && at(0, 0) > at(0, 1); }
};

struct difference {
  SLUICE_FN int operator()(int a, int b) const { return a - b; }
};

struct both_digests {
  template <class A, class B> SLUICE_FN int operator()(const A& a, const B& b, int weight) const {
    return (digest<int>{}(a)*weight) - digest<int>{}(b);
  }
};

struct value_above {
  SLUICE_FN int operator()(const sl::window<test::with_copy, 1, 0>& at) const { return at(-1, 0).value; }
};

struct swapped_with_above {
  SLUICE_FN cuda::std::tuple<int, int>
  operator()(const sl::window<cuda::std::tuple<int, std::uint8_t>, 1, 0>& at) const {
    return {cuda::std::get<1>(at(-1, 0)), cuda::std::get<0>(at(-1, 0))};
  }
};

template <class T> std::vector<T> doubled(std::vector<T> values) {
  std::ranges::transform(values, values.begin(), test::twice{});
  return values;
}

constexpr axes ragged{1, test::scaled(333, 45), test::scaled(777, 150)};
const auto digested = sl::transform(digest<int>{});

BOOST_AUTO_TEST_SUITE(windows_suite)

// The wanted rows are those of numpy.pad([1, 2, 3], 5, mode) for "edge", "wrap", "reflect" and "constant".
BOOST_AUTO_TEST_CASE(borders_are_numpys) {
  using wide = sl::window<int, 6>;
  const sl::device_vector<int> x{1, 2, 3};
  const auto middle = [&](auto outside) { return sl::to_host(x | views::windows<6>(outside))[1]; };
  BOOST_TEST((middle(border::clamp) == wide{1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3, 3}));
  BOOST_TEST((middle(border::wrap) == wide{2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2}));
  BOOST_TEST((middle(border::reflect) == wide{2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2}));
  BOOST_TEST((middle(border::constant(9)) == wide{9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 9, 9, 9}));
  BOOST_TEST((x | views::windows<6>(border::inside)).empty());
}

BOOST_AUTO_TEST_CASE(offsets_are_rows_and_then_columns) {
  const sl::window<int, 1, 2> at{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  BOOST_TEST(at(0, 0) == 8);
  BOOST_TEST(at(-1, 0) == 3);
  BOOST_TEST(at(1, -2) == 11);
  BOOST_TEST(at.size() == 15U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(matrices_of_floats, B, test::back_ends) { check_matrices<B, float, float, 1, 1>(); }

BOOST_AUTO_TEST_CASE(matrices_of_other_elements) {
  check_matrices<test::kernels, std::uint8_t, std::uint8_t, 1, 4>();
  check_matrices<test::kernels, pixel, pixel, 1, 1>();
  check_matrices<test::kernels, std::uint16_t, double, 2, 0>();
  check_matrices<test::kernels, double, std::uint16_t, 3, 3>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(steps_leave_windows_out, B, test::back_ends) {
  for (const sl::step<2>& apart : {sl::step{2, 2}, sl::step{1, 3}, sl::step{4, 50}}) {
    check_matrices<B, float, float, 1, 1>(apart);
  }
  const grid<float> in(ragged);
  const auto same_on_both = in.view | views::windows<1, 1>(border::clamp, sl::step{INT64_MAX});
  BOOST_TEST((same_on_both.rows() == 1U && same_on_both.cols() == 1U));
  BOOST_CHECK_EXCEPTION((void)(in.view | views::windows<1, 1>(border::clamp, sl::step{1, 0})), sl::shape_error,
                        mentions({"windows", "step", "0"}));
  BOOST_CHECK_THROW((void)(in.view | views::windows<1, 1>(border::clamp, sl::step{-1})), sl::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_constant_border, B, test::back_ends) {
  for (const axes& lengths : matrix_shapes()) {
    const grid<int> in(lengths, true);
    windowed<int> wanted = in.with({0, 2, 1});
    wanted.constant = 7;
    BOOST_TEST(
        same(in.view | views::windows<2, 1>(border::constant(7)) | digested | sl::to<sl::device_matrix>(B::policy),
             wanted.through(digest<int>{})));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sequences, B, test::back_ends) {
  for (const int length : {0, 1, 4, 255, 256, 257, static_cast<int>(test::scaled(100'003, 5'003))}) {
    const auto values = test::random_values<short>(static_cast<std::size_t>(length));
    const sl::device_vector<short> x(values);
    for (const border::rule rule : rules) {
      BOOST_TEST(same(x | views::windows<3>(rule) | digested | sl::to<sl::device_vector>(B::policy),
                      windowed<short>{values, {1, 1, length}, {0, 0, 3}, rule}.through(digest<int>{})));
      BOOST_TEST(same(x | views::windows<1>(rule, sl::step{2}) | digested | sl::to<sl::device_vector>(B::policy),
                      windowed<short>{values, {1, 1, length}, {0, 0, 1}, rule, {1, 1, 2}}.through(digest<int>{})));
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(volumes, B, test::back_ends) {
  const axes large = test::keep_small() ? axes{7, 11, 41} : axes{37, 45, 141};
  for (const axes& lengths : {axes{1, 1, 1}, axes{3, 0, 3}, axes{40, 3, 5}, large}) {
    const auto values = test::random_values<int>(size_of(lengths));
    const sl::device_vector<int> x(values);
    const cuda::std::mdspan volume(x.data(), lengths[0], lengths[1], lengths[2]);
    for (const border::rule rule : rules) {
      BOOST_TEST(same(volume | views::windows<1, 1, 1>(rule) | digested | sl::to<sl::device_vector>(B::policy),
                      windowed<int>{values, lengths, {1, 1, 1}, rule}.through(digest<int>{})));
    }
  }
}

BOOST_AUTO_TEST_CASE(volumes_that_are_lazy_or_strided) {
  const auto values = test::random_values<int>(size_of({5, 9, 70}));
  const sl::device_vector<int> x(values);
  const cuda::std::mdspan volume(x.data(), 5, 9, 70);
  const auto pooled = views::windows<0, 1, 1>(volume.extents(), border::reflect, sl::step{1, 2, 2});
  BOOST_TEST(
      same(volume | sl::transform(test::twice{}) | pooled | digested,
           windowed<int>{doubled(values), {5, 9, 70}, {0, 1, 1}, border::reflect, {1, 2, 2}}.through(digest<int>{})));
  BOOST_CHECK_EXCEPTION((void)(x | views::drop(1) | pooled), sl::shape_error, mentions({"3149", "5 x 9 x 70"}));

  const cuda::std::layout_stride::mapping inner(cuda::std::dextents<int, 3>(4, 7, 66), cuda::std::array{630, 70, 1});
  const cuda::std::mdspan block(x.data() + 71, inner);
  sl::device_vector<int> y(x.size());
  const cuda::std::mdspan same_block(y.data() + 71, inner);
  block | views::windows<1, 0, 1>(border::wrap) | digested | sl::into(same_block);
  BOOST_TEST(sl::to_host(same_block) ==
             (windowed<int>{sl::to_host(block), {4, 7, 66}, {1, 0, 1}, border::wrap}.through(digest<int>{})));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_lazy_input_is_evaluated_about_once, B, test::back_ends) {
  const grid<int> in({1, 200, 300});
  const auto wanted = windowed<int>{doubled(in.values), in.lengths, {0, 1, 1}}.through(digest<int>{});
  sl::device_vector<unsigned> calls(1);
  const auto lazy =
      in.view | sl::transform(counted_twice{calls.data()}) | views::windows<1, 1>(border::clamp) | digested;
  const auto was_once = [&] {
    const unsigned count = calls[0];
    calls[0] = 0;
    return count >= in.values.size() && count < in.values.size() * 3 / 2;
  };
  BOOST_TEST(same(lazy | sl::to<sl::device_vector>(B::policy), wanted));
  BOOST_TEST(was_once());
  BOOST_TEST((lazy | sl::maximum(B::policy)) == std::ranges::max(wanted));
  BOOST_TEST(was_once());
  BOOST_TEST(std::ssize(lazy | sl::compact(test::is_odd{}) | sl::to<sl::device_vector>(B::policy)) ==
             std::ranges::count_if(wanted, test::is_odd{}));
  BOOST_TEST(was_once());
  BOOST_TEST(same(lazy | views::take(2), {wanted[0], wanted[1]}));
  BOOST_TEST(calls[0] == 18U); // So few are not worth storing the input for.
}

BOOST_AUTO_TEST_CASE_TEMPLATE(windows_of_windows, B, test::back_ends) {
  const grid<int> in(ragged);
  const auto across = in.with({0, 0, 2}, border::reflect).through(digest<int>{});
  BOOST_TEST(same(in.view | views::windows<0, 2>(border::reflect) | digested | views::windows<2, 0>(border::wrap) |
                      digested | sl::to<sl::device_vector>(B::policy),
                  windowed<int>{across, ragged, {0, 2, 0}, border::wrap}.through(digest<int>{})));
}

BOOST_AUTO_TEST_CASE(zipped_with_other_grids_and_windows) {
  const grid<int> in(ragged, true);
  const grid<std::uint8_t> other(ragged);
  const auto weights = test::random_values<int>(in.values.size(), 1, 9);
  const auto a = in.with({0, 1, 1}).through(digest<int>{});
  auto wanted = other.with({0, 0, 2}, border::wrap).through(digest<int>{});
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i] = (a[i] * weights[i]) - wanted[i];
  }
  BOOST_TEST(same(views::zip(in.view | views::windows<1, 1>(border::clamp),
                             other.view | views::windows<0, 2>(border::wrap), sl::device_vector<int>(weights)) |
                      sl::transform(both_digests{}),
                  wanted));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(through_a_tee_into_a_reduction, B, test::back_ends) {
  for (const axes& lengths : matrix_shapes()) {
    const grid<int> in(lengths);
    const grid<int> next(lengths, true);
    const auto stepped = in.view | views::windows<1, 1>(border::clamp) | digested | views::tee(next.view);
    const auto [total, greatest] =
        views::zip(stepped, in.view) | sl::transform(difference{}) | sl::fanout(B::policy, sl::sum, sl::argmax);
    auto wanted = in.with({0, 1, 1}).through(digest<int>{});
    BOOST_TEST(same(next.view, wanted));
    BOOST_TEST(next.is_framed());
    std::ranges::transform(wanted, in.values, wanted.begin(), difference{});
    BOOST_TEST(total == std::accumulate(wanted.begin(), wanted.end(), std::int64_t{0}));
    BOOST_TEST(greatest.index == (wanted.empty() ? -1 : std::ranges::max_element(wanted) - wanted.begin()));
  }
}

BOOST_AUTO_TEST_CASE(other_algorithms_take_them) {
  const grid<int> in(ragged);
  const auto wanted = in.with({0, 1, 1}).through(digest<int>{});
  const auto view = in.view | views::windows<1, 1>(border::clamp) | digested;
  BOOST_TEST((view | sl::count_if(test::is_odd{})) ==
             static_cast<std::size_t>(std::ranges::count_if(wanted, test::is_odd{})));
  BOOST_TEST(
      ((view | sl::transform(test::to_affine{}) | sl::reduce(test::then{})) ==
       std::transform_reduce(wanted.begin(), wanted.end(), test::affine{1, 0}, test::then{}, test::to_affine{})));
  const auto stored = view | sl::to<sl::device_matrix>();
  BOOST_TEST(same(view | views::transpose, sl::to_host(stored | views::transpose)));
  BOOST_TEST(same(in.view | sl::per_col(views::windows<1>(border::wrap) | digested | sl::sum),
                  sl::to_host(in.view | views::windows<1, 0>(border::wrap) | digested | sl::to<sl::device_matrix>() |
                              sl::per_col(sl::sum))));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(into_a_mask, B, test::back_ends) {
  for (const axes& lengths : matrix_shapes()) {
    const grid<int> in(lengths);
    const auto wanted =
        in.with({0, 1, 1}).through([](const std::vector<int>& at) { return at[4] > at[1] && at[4] > at[5]; });
    sl::bit_mask mask(in.values.size(), true);
    in.view | views::windows<1, 1>(border::clamp) | sl::transform(is_peak{}) | sl::into(B::policy, mask);
    BOOST_TEST(same(mask, wanted));
    BOOST_TEST(sl::sum(mask) == std::ranges::count(wanted, true));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(in_place_and_in_a_graph, B, test::back_ends) {
  const grid<int> in(ragged, true);
  const auto step = in.view | sl::transform(test::twice{}) | views::windows<1, 1>(border::clamp) | digested;
  const sl::stream stream;
  const sl::graph once = sl::capture(stream, [&] { step | sl::into(test::by<B>(sl::async(stream)), in.view); });
  auto wanted = in.values;
  for (int round = 0; round < 2; ++round) {
    once.launch(stream);
    wanted = windowed<int>{doubled(wanted), ragged, {0, 1, 1}}.through(digest<int>{});
  }
  stream.wait();
  BOOST_TEST(same(in.view, wanted));
  BOOST_TEST(in.is_framed());
  BOOST_CHECK_THROW((void)(step | views::tee(in.view)), sl::shape_error);
}

BOOST_AUTO_TEST_CASE(inputs_and_windows_that_are_out_of_the_ordinary) {
  const grid<int> in({1, 21, 70});
  const auto above = in.with({0, 1, 0}).through([](const std::vector<int>& at) { return at[0]; });
  const auto columns = views::windows<1, 0>(border::clamp);

  const sl::device_matrix<test::with_copy> unmovable(21, 70,
                                                     std::vector<test::with_copy>(in.values.begin(), in.values.end()));
  BOOST_TEST(same(unmovable | columns | sl::transform(value_above{}), above));

  sl::device_matrix<int> first(21, 70);
  sl::device_matrix<int> second(70, 21);
  views::zip(in.view, in.view | sl::to<sl::device_matrix<std::uint8_t>>()) | columns |
      sl::transform(swapped_with_above{}) | sl::into(views::zip(first, views::transpose(second)));
  BOOST_TEST((same(first, above) && same(views::transpose(second), above)));

  BOOST_TEST(same(views::transpose(second) | columns | digested,
                  windowed<int>{above, in.lengths, {0, 1, 0}}.through(digest<int>{})));
  BOOST_TEST(same(in.view | views::windows<8, 8>(border::reflect) | digested,
                  in.with({0, 8, 8}, border::reflect).through(digest<int>{})));
}

BOOST_AUTO_TEST_CASE(an_input_that_is_a_lazy_product) {
  const grid<float> a({1, 20, 3});
  const grid<float> b({1, 3, 40});
  BOOST_TEST(
      same(views::matmul(a.view, b.view) | views::windows<1, 0>(border::wrap) | digested,
           windowed<float>{sl::to_host(sl::matmul(a.view, b.view)), {1, 20, 40}, {0, 1, 0}, border::wrap}.through(
               digest<int>{})));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace windows
} // namespace
