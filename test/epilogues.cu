// Products with an epilogue, a tee or a zip.
#include "support/matmul.hpp"
#include "support/policies.hpp"
#include "support/types.hpp"

#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/to.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/matmul.hpp>
#include <sluice/views.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <cuda_fp16.h>
#endif

namespace {
namespace of_epilogues {

using test::numbers;
using test::sizes;

/// Deep enough, and with enough rounds of tiles, that Hopper's kernel has other warps run the epilogue. Their last
/// tiles end within a warp's rows and at its end, and within a part of 64 columns and at its end.
template <class B> std::vector<sizes> and_large_shapes(std::vector<sizes> shapes) {
  if (test::on_gpu && std::same_as<B, test::kernels>) {
    shapes.push_back({2801, 3301, 1200});
    if (!test::keep_small()) {
      shapes.push_back({4176, 2176, 1200});
    }
  }
  return shapes;
}

struct and_one_less {
  SLUICE_FN cuda::std::tuple<int, int> operator()(sl::index_t /*i*/, sl::index_t /*j*/, int v) const {
    return {v, v - 1};
  }
};

struct mark_position {
  SLUICE_FN float operator()(sl::index_t i, sl::index_t j, float v) const {
    return v + static_cast<float>(((7 * i) + j) % 251);
  }
};

/// It gives bytes, of which a narrow tile has less than a cache line in a row.
struct counted_mark {
  unsigned* calls;

  SLUICE_FN static int marked(sl::index_t i, sl::index_t j, float v) {
    return static_cast<int>(mark_position{}(i, j, v)) % 71;
  }
  SLUICE_FN std::int8_t operator()(sl::index_t i, sl::index_t j, float v) const {
    test::count_call(calls);
    return static_cast<std::int8_t>(marked(i, j, v));
  }
};

/// `finish(row, col, sum)` of each sum, on the host.
template <class T, class Finish> std::vector<T> finished(const std::vector<T>& sums, std::size_t cols, Finish finish) {
  std::vector<T> all(sums.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = static_cast<T>(
        finish(static_cast<sl::index_t>(i / cols), static_cast<sl::index_t>(i % cols), static_cast<float>(sums[i])));
  }
  return all;
}

BOOST_AUTO_TEST_SUITE(epilogues_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(an_epilogue_sees_each_element_once_after_the_scale, B, test::back_ends) {
  for (const sizes s :
       and_large_shapes<B>({{131, test::scaled(300, 5), 20}, {3, 70, 4000}, {test::on_gpu ? 2000U : 2U, 2000, 40}})) {
    const numbers a(s.rows, s.depth, -9, 9);
    const numbers b(s.depth, s.cols, -9, 9);
    const auto left = a.as<std::int8_t>();
    const auto right = b.as<std::int8_t>();
    const std::vector<int> sums = sl::to_host(sl::matmul(left, right));
    BOOST_TEST(test::is_product(sums, a, b));
    const auto wanted =
        finished(sums, s.cols, [](sl::index_t i, sl::index_t j, float v) { return counted_mark::marked(i, j, v / 2); });
    for (const bool aligned : {true, false}) {
      BOOST_TEST_INFO_SCOPE(s << ", aligned " << aligned);
      sl::device_vector<unsigned> calls(1);
      test::embedded<std::int8_t> c(s.rows, s.cols, aligned);
      sl::matmul(B::policy, left, right, c.view(), sl::epilogue{counted_mark{calls.data()}}, sl::scale{0.5F});
      BOOST_TEST(std::ranges::equal(sl::to_host(c.view()), wanted));
      BOOST_TEST(c.surroundings_untouched());
      BOOST_TEST(calls[0] == wanted.size());
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_zip_or_a_tee_takes_a_product_with_no_temporary, B, test::back_ends) {
  for (const sizes s : and_large_shapes<B>({{3, 5, 7}, {test::scaled(300, 130), test::scaled(520, 131), 16}})) {
    BOOST_TEST_INFO_SCOPE(s);
    const auto left = numbers(s.rows, s.depth, -9, 9).as<std::int8_t>();
    const auto right = numbers(s.cols, s.depth, -9, 9).as<std::int8_t>();
    const auto wanted = sl::to_host(sl::matmul(left, sl::views::transpose(right)));
    test::embedded<float> first(s.rows, s.cols, true);
    test::embedded<int> second(s.rows, s.cols, false);
    const auto check = [&] {
      BOOST_TEST(test::same(first.view() | sl::to<sl::device_vector<int>>(), wanted));
      BOOST_TEST(test::same(second.view(), wanted | std::views::transform(test::minus_one{})));
      BOOST_TEST((first.surroundings_untouched() && second.surroundings_untouched()));
      sl::fill(sl::views::zip(first.view(), second.view()), cuda::std::tuple(0.F, 0));
    };
    test::counting_resource scratch;
    const auto policy = test::by<B>(sl::on(nullptr).memory(scratch));
    const auto lazy = sl::views::matmul(left, sl::views::transpose(right));
    lazy | sl::views::tee(first.view()) | sl::transform(test::minus_one{}) | sl::into(policy, second.view());
    check();
    sl::matmul(policy, left, sl::views::transpose(right), sl::views::zip(first.view(), second.view()),
               sl::epilogue{and_one_less{}});
    check();
    BOOST_TEST((s.rows == 3 || scratch.most_live < wanted.size()));
  }
}

#if SLUICE_COMPILES_FOR_GPU

BOOST_AUTO_TEST_CASE(an_epilogue_follows_a_beta_through_a_large_batch_of_halves) {
  constexpr sizes s{1430, 3400, 600};
  constexpr std::size_t count = 2;
  const auto a = numbers(count * s.rows, s.depth, -1, 1).as<__half>();
  const auto b = numbers(count * s.depth, s.cols, -1, 1).as<__half>();
  const numbers old(count * s.rows, s.cols, -9, 9);
  auto sums = old.as<float>();
  sl::matmul(a, b, sums, sl::batch{count}, sl::scale{1, 2});
  const auto wanted = finished(sl::to_host(sums), s.cols, mark_position{});
  for (const bool aligned : {true, false}) {
    test::embedded<__half> c(old, false, aligned);
    sl::matmul(a, b, c.view(), sl::batch{count}, sl::scale{1, 2}, sl::epilogue{mark_position{}});
    BOOST_TEST(std::ranges::equal(sl::to_host(c.view()), wanted, {}, [](__half v) { return float{v}; }));
    BOOST_TEST(c.surroundings_untouched());
  }
}

#endif

BOOST_AUTO_TEST_SUITE_END()

} // namespace of_epilogues
} // namespace
