// matmul and views::matmul.
#include "support/matmul_accuracy.hpp"
#include "support/policies.hpp"
#include "support/types.hpp"

#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/per_row.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/to.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/matmul.hpp>
#include <sluice/views.hpp>

#include <cuda/std/complex>
#include <cuda/std/mdspan>

#if SLUICE_COMPILES_FOR_GPU
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

using test::back_ends;
using test::float_problem;
using test::numbers;
using test::sizes;
namespace views = sl::views;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Around the edges of every tile, then thin and deep. matmul_plain.cpp has the shapes that fill a GPU.
std::vector<sizes> edge_shapes() {
  std::vector<sizes> shapes{{1, 1, 1}, {33, 65, 17}, {129, 3, 33}, {2, 131, 16}, {3, 5, 1100}};
  if (!test::keep_small()) {
    shapes.insert(shapes.end(), {{128, 256, 128},
                                 {200, 176, 40},
                                 {127, 255, 63},
                                 {257, 257, 129},
                                 {16, 1030, 520},
                                 {700, 1, 97},
                                 {300, 1, 5001},
                                 {1, 140, 1100},
                                 {30, 40, 3000}});
  }
  return shapes;
}

/// Every shape, with each operand as stored and transposed, aligned and not. The products are exact in `C`.
template <class B, class T, class C, class... Options> void check_every_form(int low, int high, Options... options) {
  unsigned form = sizeof(T) + sizeof(C);
  for (const sizes s : edge_shapes()) {
    const numbers a(s.rows, s.depth, low, high);
    const numbers b(s.depth, s.cols, low, high);
    const unsigned forms = test::keep_small() ? 1 : 8;
    for (const unsigned end = form + forms; form < end; ++form) {
      const bool turn_a = (form & 1U) != 0;
      const bool turn_b = (form & 2U) != 0;
      const bool aligned = (form & 4U) == 0;
      BOOST_TEST_INFO_SCOPE(s << ", turned " << turn_a << turn_b << ", aligned " << aligned);
      test::embedded<T> left(a, turn_a, aligned);
      test::embedded<T> right(b, turn_b, aligned);
      test::embedded<C> c(s.rows, s.cols, aligned);
      const auto times_b = [&](const auto& first) {
        turn_b ? sl::matmul(B::policy, first, views::transpose(right.view()), c.view(), options...)
               : sl::matmul(B::policy, first, right.view(), c.view(), options...);
      };
      turn_a ? times_b(views::transpose(left.view())) : times_b(left.view());
      BOOST_TEST(test::is_product(sl::to_host(c.view()), a, b));
      BOOST_TEST(c.surroundings_untouched());
    }
  }
}

/// The bits of `form` turn a, turn b, and misalign all three.
template <class T, class C> void check_batch(sizes s, std::size_t count, unsigned form) {
  const bool turn_a = (form & 1U) != 0;
  const bool turn_b = (form & 2U) != 0;
  const bool aligned = (form & 4U) == 0;
  BOOST_TEST_INFO_SCOPE(s << ", turned " << turn_a << turn_b << ", aligned " << aligned);
  test::embedded<T> a(numbers(count * (turn_a ? s.depth : s.rows), turn_a ? s.rows : s.depth, -9, 9), false, aligned);
  test::embedded<T> b(numbers(count * (turn_b ? s.cols : s.depth), turn_b ? s.depth : s.cols, -9, 9), false, aligned);
  test::embedded<C> c(count * s.rows, s.cols, aligned);
  const auto times = [&](const auto& left, const auto& right) {
    sl::matmul(left, right, c.view(), sl::batch{count});
    BOOST_TEST(test::same(c.view(), sl::to_host(sl::matmul(sl::fallback, left, right, sl::batch{count}))));
  };
  const auto times_b = [&](const auto& left) {
    turn_b ? times(left, views::transpose(b.view())) : times(left, b.view());
  };
  turn_a ? times_b(views::transpose(a.view())) : times_b(a.view());
  BOOST_TEST(c.surroundings_untouched());
}

using three_sizes = cuda::std::array<std::size_t, 3>;

template <class T> auto planes(T* data, three_sizes lengths, three_sizes strides) {
  return cuda::std::mdspan(data,
                           cuda::std::layout_stride::mapping(cuda::std::dextents<std::size_t, 3>(lengths), strides));
}

/// A tiled product reads each element of a lazy operand once, where inner products would read it for every column.
struct counted {
  unsigned* reads;

  template <class T> SLUICE_FN T operator()(T v) const {
    test::count_call(reads);
    return v;
  }
};

/// On a GPU, enough for `split` to use the tensor cores.
sizes accuracy_shape() { return test::on_gpu && !test::keep_small() ? sizes{1900, 2000, 600} : sizes{9, 10, 600}; }

} // namespace

BOOST_AUTO_TEST_SUITE(matmul_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(floats_are_right_in_every_form, B, back_ends) {
  check_every_form<B, float, float>(-9, 9);
  if constexpr (test::on_gpu) {
    check_every_form<B, float, float>(-9, 9, sl::precision::tf32);
    check_every_form<B, float, float>(-9, 9, sl::precision::split);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(doubles_are_right_in_every_form, B, back_ends) {
  check_every_form<B, double, double>(-30'000, 30'000);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bytes_are_right_in_every_form, B, back_ends) {
  check_every_form<B, std::uint8_t, int>(0, 255);
  if constexpr (!test::simulated) { // There it is the same code.
    check_every_form<B, std::int8_t, int>(-128, 127);
  }
}

#if SLUICE_COMPILES_FOR_GPU
BOOST_AUTO_TEST_CASE_TEMPLATE(short_floats_are_right_in_every_form, B, back_ends) {
  check_every_form<B, __half, __half>(-1, 1);
  check_every_form<B, __half, float>(-9, 9);
  check_every_form<B, __nv_bfloat16, __nv_bfloat16>(-1, 1);
  check_every_form<B, __nv_bfloat16, float>(-9, 9);
  const sl::device_matrix<__half> one(1, 1);
  static_assert(std::same_as<decltype(sl::matmul(one, one)), sl::device_matrix<float>>);
}
#endif

BOOST_AUTO_TEST_CASE_TEMPLATE(scale_reads_c_only_for_a_beta, B, back_ends) {
  sl::device_matrix<float> c{{not_a_number}};
  sl::matmul(B::policy, sl::device_matrix<float>{{2}}, sl::device_matrix<float>{{3}}, c, sl::scale{1.F, 0.F});
  BOOST_TEST(test::same(c, {6.F}));

  for (const sizes s : {sizes{test::scaled(150, 35), test::scaled(600, 70), 9}, sizes{5, 6, 2000}}) {
    const numbers a(s.rows, s.depth, -9, 9);
    const numbers b(s.depth, s.cols, -9, 9);
    const numbers before(s.rows, s.cols, -9, 9);
    std::vector<int> expected = test::product_of(a, b);
    std::ranges::transform(expected, before.values, expected.begin(), [](int ab, int old) { return (2 * ab) - old; });
    c = before.as<float>();
    sl::matmul(B::policy, a.as<float>(), b.as<float>(), c, sl::scale{2, -1});
    BOOST_TEST(test::same(c, expected));
    auto whole = before.as<int>();
    sl::matmul(B::policy, a.as<std::int8_t>(), b.as<std::int8_t>(), whole, sl::scale{2, -1});
    BOOST_TEST(test::same(whole, expected));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(with_alpha_zero_the_operands_do_not_count, B, back_ends) {
  const sl::device_matrix<float> a{{not_a_number}};
  sl::device_matrix<float> c{{2}};
  sl::matmul(B::policy, a, a, c, sl::scale{0.F, 3.F});
  BOOST_TEST(test::same(c, {6.F}));
}

BOOST_AUTO_TEST_CASE(sums_and_scales_are_as_wide_as_the_destination) {
  sl::device_matrix<std::int64_t> c{{5'000'000'000}};
  for (const std::size_t depth : {1, 40'000}) {
    c(0, 0) = 5'000'000'000;
    const sl::device_matrix<std::uint8_t> a(1, depth, 255);
    sl::matmul(a, views::transpose(a), c, sl::scale{1, 1});
    BOOST_TEST(c(0, 0).get() == 5'000'000'000 + (std::int64_t{255} * 255 * static_cast<std::int64_t>(depth)));
  }
  const sl::device_matrix<float> huge{{0x1p70F}};
  sl::device_matrix<double> square(1, 1);
  views::matmul(huge, huge) | sl::into(square);
  BOOST_TEST(test::same(square, {0x1p140}));
}

BOOST_AUTO_TEST_CASE(a_layout_left_batch_may_be_stacked_or_side_by_side) {
  using columns = cuda::std::mdspan<const float, cuda::std::dextents<int, 2>, cuda::std::layout_left>;
  const sl::device_vector<float> stored{1, 2, 3, 4, 5, 6, 7, 8};
  const sl::device_matrix<float> b{{1}, {10}, {100}, {1000}};
  BOOST_TEST(test::same(sl::matmul(columns(stored.data(), 4, 2), b, sl::batch{2}), {51, 62, 7300, 8400}));
  BOOST_TEST(test::same(sl::matmul(columns(stored.data(), 2, 4), b, sl::batch{2}), {31, 42, 7500, 8600}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_semiring_replaces_the_arithmetic, B, back_ends) {
  const sl::semiring min_plus{cuda::minimum<>{}, std::plus<>{}, infinity};
  for (const sizes s : {sizes{130, test::scaled(140, 9), 37}, sizes{4, 3, 3000}, sizes{2, 2, 0}}) {
    const numbers a(s.rows, s.depth, 1, 9999);
    const numbers b(s.depth, s.cols, 1, 9999);
    const auto shorter = [](float best, int x, int y) { return std::min(best, static_cast<float>(x + y)); };
    BOOST_TEST(test::same(sl::matmul(B::policy, a.as<float>(), b.as<float>(), min_plus),
                          test::product_by(a, b, infinity, shorter)));
  }
  const sl::device_matrix<float> gaps{{1, not_a_number}, {infinity, 5}};
  BOOST_TEST(test::same(sl::matmul(B::policy, gaps, gaps, min_plus), {2.F, infinity, infinity, 10.F}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(other_types_multiply_too, B, back_ends) {
  const numbers a(70, 19, -30'000, 30'000);
  const numbers b(19, 66, -2'000'000, 2'000'000);
  const sl::device_matrix<std::int64_t> wide = sl::matmul(B::policy, a.as<std::int16_t>(), b.as<std::int64_t>());
  BOOST_TEST(test::is_product(sl::to_host(wide), a, b));

  using complex = cuda::std::complex<double>;
  const sl::device_matrix<complex> z{{{1, 2}, {3, -1}}, {{0, 1}, {2, 0}}};
  BOOST_TEST(test::same(sl::matmul(B::policy, z, z, sl::scale{complex{0, 1}}),
                        {complex{-7, -2}, complex{-3, 11}, complex{-3, -2}, complex{-3, 5}}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(operands_may_be_vectors_or_lazy, B, back_ends) {
  const sl::device_matrix<float> m{{1, 2, 3}, {4, 5, 6}};
  const sl::device_vector<float> y = sl::matmul(B::policy, m, sl::device_vector<float>{1, 0, -1});
  BOOST_TEST(test::same(y, {-2.F, -2.F}));
  BOOST_TEST(test::same(sl::matmul(B::policy, y, m), {-10.F, -14.F, -18.F}));
  BOOST_TEST(test::same(sl::matmul(B::policy, m | sl::transform(test::twice{}), views::transpose(m)),
                        {28.F, 64.F, 64.F, 154.F}));

  const sl::device_vector<float> down(13, 2); // Neither ends on 16 bytes, nor has memory after it.
  const sl::device_vector<float> across(21, 3);
  BOOST_TEST(
      test::same(sl::matmul(B::policy, sl::pitched_view(down.data(), 13, 1), sl::pitched_view(across.data(), 1, 21)),
                 std::vector(273, 6.F)));

  const numbers a(test::scaled(1500, 40), 1037, -9, 9);
  const numbers x(a.cols, 1, -9, 9);
  const sl::device_vector<float> column(x.values);
  BOOST_TEST(test::is_product(sl::to_host(sl::matmul(B::policy, a.as<float>(), column)), a, x));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_destination_may_be_an_operand_or_a_view, B, back_ends) {
  const numbers a(test::scaled(300, 20), test::scaled(300, 20), -9, 9);
  auto m = a.as<float>();
  sl::matmul(B::policy, m, m, m);
  BOOST_TEST(test::is_product(sl::to_host(m), a, a));

  const sl::device_matrix<float> small{{1, 2}, {3, 4}};
  sl::device_matrix<float> c{{100, 200}, {300, 400}};
  sl::matmul(B::policy, small, small, views::transpose(c), sl::scale{1, 1});
  BOOST_TEST(test::same(c, {107.F, 215.F, 310.F, 422.F}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_batch_is_so_many_products, B, back_ends) {
  constexpr std::size_t count = 3;
  for (const sizes s : {sizes{5, 7, 3}, sizes{2, 3, 1201}}) {
    const numbers a(count * s.rows, s.depth, -9, 9);
    const numbers b(count * s.depth, s.cols, -9, 9);
    const auto check = [&](const auto& c) {
      for (std::size_t i = 0; i < count; ++i) {
        BOOST_TEST(test::is_product(sl::to_host(c.view().block(i * s.rows, 0, s.rows, s.cols)),
                                    a.rows_from(i * s.rows, s.rows), b.rows_from(i * s.depth, s.depth)));
      }
    };
    check(sl::matmul(B::policy, a.as<float>(), b.as<float>(), sl::batch{count}));

    check(sl::matmul(B::policy, a.as<std::int8_t>(), b.as<std::int8_t>(), sl::batch{count}));
  }
}

BOOST_AUTO_TEST_CASE(small_batches_of_any_shape_and_layout) {
  unsigned form = 0;
  for (const sizes s : {sizes{3, 3, 3}, sizes{4, 4, 4}, sizes{9, 1, 64}, sizes{12, 16, 8}, sizes{17, 10, 5},
                        sizes{31, 33, 7}, sizes{40, 64, 12}, sizes{64, 63, 64}}) {
    for (int turn = 0; turn < (test::keep_small() ? 2 : 8); ++turn, form += test::keep_small() ? 3 : 1) {
      check_batch<float, float>(s, test::keep_small() ? 5 : 700, form);
      check_batch<double, double>(s, test::keep_small() ? 2 : 700, form + 4);
      check_batch<std::int8_t, int>(s, 3, form + 1);
    }
  }
}

// Each head's matrix is a block of columns, so neither side nor the result is a stack.
BOOST_AUTO_TEST_CASE_TEMPLATE(the_planes_of_an_mdspan_are_a_batch, B, back_ends) {
  constexpr std::size_t heads = 3;
  for (const sizes s :
       {sizes{5, 4, 8}, sizes{70, 67, 5}, sizes{test::scaled(272, 66), 80, test::scaled(64, 4)}, sizes{2, 66, 1100}}) {
    const numbers queries(s.rows, heads * s.depth, -9, 9);
    const numbers keys(s.cols, heads * s.depth, -9, 9);
    const auto q = queries.as<float>() | sl::to<sl::device_vector>();
    const auto k = keys.as<float>() | sl::to<sl::device_vector>();
    sl::device_vector<float> scores(s.rows * heads * s.cols, 1);
    const auto by_head = planes(q.data(), {heads, s.rows, s.depth}, {s.depth, heads * s.depth, 1});
    const auto turned = planes(k.data(), {heads, s.depth, s.cols}, {s.depth, 1, heads * s.depth});
    const auto wanted = [&](std::size_t key_step) {
      std::vector<float> all(scores.size());
      for (std::size_t i = 0; i < all.size() * s.depth; ++i) {
        const auto [place, d] = std::pair(i / s.depth, i % s.depth);
        const std::size_t head = place / s.cols % heads;
        all[place] += static_cast<float>(queries(place / s.cols / heads, (head * s.depth) + d) *
                                         keys(place % s.cols, (head * key_step) + d));
      }
      return all;
    };
    const auto out = planes(scores.data(), {heads, s.rows, s.cols}, {s.cols, heads * s.cols, 1});
    sl::matmul(B::policy, by_head, turned, out, sl::scale{1, 1});
    BOOST_TEST(test::same(scores | sl::transform(test::minus_one{}), wanted(s.depth)));

    const sl::pitched_view first_keys(k.data(), s.cols, s.depth, sl::pitch{heads * s.depth * sizeof(float)});
    sl::matmul(B::policy, by_head, views::transpose(first_keys), out);
    BOOST_TEST(test::same(scores, wanted(0)));
    BOOST_TEST(
        test::same(sl::matmul(B::policy, by_head, planes(k.data(), {1, s.depth, s.cols}, {1, 1, heads * s.depth})),
                   sl::to_host(out)));
  }
}

BOOST_AUTO_TEST_CASE(planes_may_lie_any_way_and_must_match) {
  sl::device_vector<float> x{1, 2, 3, 4, 5, 6, 7, 8};
  const cuda::std::mdspan stacked(x.data(), 2, 2, 2);
  const auto interleaved = planes(x.data(), {2, 2, 2}, {1, 4, 2});
  BOOST_TEST(test::same(sl::matmul(interleaved, stacked), {10, 14, 26, 38, 38, 44, 86, 100}));
  BOOST_TEST(test::same(sl::matmul(stacked, sl::device_vector<float>{1, 10}), {21, 43, 65, 87}));
  BOOST_TEST(test::same(sl::matmul(sl::device_matrix<float>(1, 8, 1), stacked), {36})); // One long vector.
  BOOST_CHECK_EXCEPTION(sl::matmul(stacked, cuda::std::mdspan(x.data(), 4, 2, 1)), sl::shape_error,
                        test::mentions({"batch of 2", "one of 4"}));
  BOOST_CHECK_EXCEPTION(sl::matmul(stacked, stacked, cuda::std::mdspan(x.data(), 1, 4, 2)), sl::shape_error,
                        test::mentions({"1 x 4 x 2", "2 x 2 x 2"}));
  BOOST_CHECK_THROW(sl::matmul(stacked, stacked, sl::batch{2}), sl::shape_error);
  sl::matmul(stacked, stacked, interleaved);
  BOOST_TEST(test::same(x, {7, 67, 10, 78, 15, 91, 22, 106}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(empty_products_are_no_error, B, back_ends) {
  using matrix = sl::device_matrix<float>;
  matrix c(2, 3, 7.F);
  sl::matmul(B::policy, matrix(2, 0), matrix(0, 3), c);
  BOOST_TEST(test::same(c, std::vector<float>(6)));
  BOOST_TEST(sl::matmul(B::policy, matrix(0, 5), matrix(5, 4)).cols() == 4U);
  BOOST_TEST(sl::matmul(B::policy, matrix(5, 4), matrix(4, 0)).rows() == 5U);
  using bytes = sl::device_matrix<std::uint8_t>;
  BOOST_TEST(test::same(sl::matmul(B::policy, bytes(2, 0), bytes(0, 3)), std::vector<int>(6)));
}

BOOST_AUTO_TEST_CASE(shapes_that_do_not_match_are_named) {
  const sl::device_matrix<float> a(2, 3);
  const sl::device_matrix<float> b(4, 5);
  sl::device_matrix<float> c(5, 2);
  BOOST_CHECK_EXCEPTION(sl::matmul(a, b), sl::shape_error, test::mentions({"matmul", "2 x 3", "4 x 5"}));
  BOOST_CHECK_EXCEPTION((void)views::matmul(a, b), sl::shape_error, test::mentions({"2 x 3", "4 x 5"}));
  BOOST_CHECK_EXCEPTION(sl::matmul(a, views::transpose(a), c), sl::shape_error, test::mentions({"5 x 2", "2 x 2"}));
  BOOST_CHECK_EXCEPTION(sl::matmul(a, b, sl::batch{3}), sl::shape_error, test::mentions({"2 x 3", "batch of 3"}));
  BOOST_CHECK_THROW(sl::batch{-1}, sl::shape_error);
}

BOOST_AUTO_TEST_CASE(the_default_precision_keeps_every_bit) {
  constexpr std::size_t n = test::scaled(128, 16);
  std::vector<float> identity(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    identity[i * (n + 1)] = 1;
  }
  BOOST_TEST(test::same(sl::matmul(sl::device_matrix<float>(n, n, identity), sl::device_matrix<float>(n, n, 2049.F)),
                        std::vector<float>(n * n, 2049.F)));
}

BOOST_AUTO_TEST_CASE(a_deep_product_repeats_bit_for_bit) {
  std::minstd_rand engine(1);
  std::normal_distribution<float> normal;
  const float_problem deep({8, 9, test::keep_small() ? 1000U : 100'000U}, [&](auto...) { return normal(engine); });
  const std::vector<float> first = deep.product(sl::precision::full);
  for (int i = 0; i < 3; ++i) {
    BOOST_TEST(test::same(deep.product(sl::precision::full), first));
  }
  BOOST_TEST(deep.error(sl::precision::full) < 1e-7);
}

BOOST_AUTO_TEST_CASE(split_is_as_accurate_as_plain_floats) {
  std::minstd_rand engine(2);
  std::normal_distribution<float> normal;
  std::uniform_real_distribution<float> positive;
  const auto lines_apart = [&](std::size_t line, auto...) {
    return std::ldexp(normal(engine), static_cast<int>(line * 37 % 101) - 50);
  };
  const auto elements_apart = [&](auto...) { return std::ldexp(normal(engine), static_cast<int>(engine() % 12)); };
  for (const float_problem& problem :
       {float_problem(accuracy_shape(), [&](auto...) { return normal(engine); }),
        float_problem(accuracy_shape(), [&](auto...) { return positive(engine); }),
        float_problem(accuracy_shape(), lines_apart), float_problem(accuracy_shape(), elements_apart)}) {
    BOOST_TEST(problem.error(sl::precision::full) < 1e-6);
    BOOST_TEST(problem.error(sl::precision::split) <= problem.plain_error());
    BOOST_TEST(problem.error(sl::precision::tf32) < 1e-4);
  }
}

BOOST_AUTO_TEST_CASE(split_gives_what_full_gives_where_halves_cannot) {
  const auto with_one = [](float odd) {
    return [odd](std::size_t line, std::size_t k, bool /*in_a*/) {
      return line == 3 && k == 77 ? odd : 1.F / static_cast<float>(1 + ((line + k) % 13));
    };
  };
  const auto opposed = [](std::size_t line, std::size_t k, bool in_a) {
    return std::ldexp(1.F + (0.001F * static_cast<float>(line + k)), (k % 2 == 0) == in_a ? 40 : -40);
  };
  for (const float_problem& problem :
       {float_problem(accuracy_shape(), with_one(infinity)), float_problem(accuracy_shape(), with_one(not_a_number)),
        float_problem(accuracy_shape(), with_one(1e15F)), float_problem(accuracy_shape(), opposed)}) {
    const auto alike = [](float x, float y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    BOOST_TEST(std::ranges::equal(problem.product(sl::precision::split), problem.product(sl::precision::full), alike));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_row_argmin_is_fused_with_the_product, B, back_ends) {
  for (const sizes s : {sizes{1, 1, 1}, sizes{test::scaled(300, 5), test::scaled(3000, 300), 21}, sizes{3, 257, 784},
                        sizes{test::scaled(20'000, 129), 3, 2}, sizes{2, 9, 0}, sizes{2, 0, 3}}) {
    BOOST_TEST_INFO_SCOPE(s);
    const numbers a(s.rows, s.depth, 253, 255); // So that there are many ties.
    const numbers b(s.depth, s.cols, 0, 1);
    const auto shift = [] SLUICE_FN(sl::index_t i, sl::index_t j, int v) { return v + static_cast<int>((i + j) & 1); };
    const auto shifted = views::matmul(a.as<std::uint8_t>(), b.as<std::uint8_t>()) | views::transform_indexed(shift);

    const std::vector<int> all = test::product_of(a, b);
    std::vector<sl::indexed<int>> expected(s.rows, {-1, 0});
    for (std::size_t at = 0; at < all.size(); ++at) {
      const auto [i, j] = std::ldiv(static_cast<long>(at), static_cast<long>(s.cols));
      if (const int v = shift(i, j, all[at]); j == 0 || v < expected[i].value) {
        expected[i] = {j, v};
      }
    }
    BOOST_TEST(test::same(sl::per_row(sl::argmin)(B::policy, shifted), expected));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_fused_reduction_keeps_order_and_filters, B, back_ends) {
  const numbers a(test::scaled(140, 9), 11, -9, 9);
  const numbers b(11, test::scaled(1000, 140), -9, 9);
  test::affine expected{5, 11};
  for (const int v : test::product_of(a, b)) {
    expected = test::is_odd{}(v) ? test::then{}(expected, test::to_affine{}(v)) : expected;
  }
  const auto compose =
      sl::compact(test::is_odd{}) | sl::transform(test::to_affine{}) | sl::reduce(test::affine{5, 11}, test::then{});
  sl::device_vector<unsigned> reads(1);
  const auto left = a.as<std::int64_t>() | sl::transform(counted{reads.data()});
  BOOST_TEST((compose(B::policy, views::matmul(left, b.as<std::int64_t>())) == expected));
  BOOST_TEST(reads[0] == a.values.size());
}

BOOST_AUTO_TEST_CASE(columns_are_reduced_with_the_factors_in_their_order) {
  const sl::device_matrix<std::int64_t> a{{1, 2}, {3, 4}, {5, 6}};
  const sl::device_matrix<std::int64_t> b{{10, 20}, {30, 50}};
  sl::device_vector<unsigned> reads(1);
  const auto gaps =
      views::matmul(a | sl::transform(counted{reads.data()}), b, sl::semiring{std::plus<>{}, std::minus<>{}, 0});
  BOOST_TEST(test::same(gaps | sl::per_col(sl::sum), {-99, -189}));
  BOOST_TEST(reads[0] == a.size());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_lazy_product_is_stored_or_read_like_any_view, B, back_ends) {
  const sl::device_matrix<std::int64_t> m{{1, 2}, {3, 4}};
  sl::device_matrix<std::int64_t> c = m;
  views::matmul(m, m) | sl::into(B::policy, c);
  BOOST_TEST(test::same(c, {7, 10, 15, 22}));
  views::zip(views::matmul(m, c), m) | sl::transform(std::minus<>{}) | sl::into(B::policy, c);
  BOOST_TEST(test::same(c, {36, 52, 78, 114}));
  BOOST_TEST(test::same(views::matmul(m, m) | views::drop(1), {10, 15, 22}));
}

BOOST_AUTO_TEST_SUITE_END()
