// The CUDA build's matmul, called from a file that nvcc never sees.
#include "support/matmul.hpp"

#include <sluice/matmul.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

namespace {

using test::sizes;

/// Enough tiles to fill a GPU: in whole rounds, with narrower and wider tiles, with a split tail, and all split. Then
/// thin ones.
std::vector<sizes> large_shapes() {
  if (test::keep_small()) {
    return {{2040, 2470, 70}};
  }
  return {{2000, 2040, 400},  {1800, 2500, 1100}, {2555, 2507, 333}, {4090, 1090, 1999},
          {300, 290, 20'000}, {9000, 3, 700},     {5, 9000, 700}};
}

/// Whole numbers from `low` to 1, so that every sum is exact. The period is a prime, and so matches no pitch.
template <class T> sl::device_vector<T> repeating(std::size_t size, int low) {
  constexpr std::size_t period = 100'003;
  sl::device_vector<T> all(std::max(size, period), sl::uninitialized);
  sl::copy(test::random_values<T>(period, low, 1), all.subspan(0, period));
  for (std::size_t done = period; done < size; done *= 2) {
    const std::size_t count = std::min(done, size - done);
    sl::copy(all.subspan(0, count), all.subspan(done, count));
  }
  return all;
}

template <class T> bool same_bytes(const sl::device_vector<T>& x, const sl::device_vector<T>& y) {
  const auto bytes = [](const sl::device_vector<T>& of) {
    return sl::to_host(sl::span(reinterpret_cast<const unsigned char*>(of.data()), of.size() * sizeof(T)));
  };
  return bytes(x) == bytes(y);
}

/// matmul.cu checks the fallback against the host. Here it stands in for the host, which would take minutes.
/// The bits of `form` turn a, turn b, and misalign all three. A row is `extra` longer than a multiple of 16.
template <class T, class C>
void check_against_fallback(sizes s, unsigned form, sl::precision chosen, std::size_t extra = 0) {
  const std::size_t count = form % 3 == 2 ? 2 : 1;
  const std::size_t skew = form / 4;
  const auto stride = [&](std::size_t cols) { return ((cols + 16) / 16 * 16) + skew + extra; };
  const auto view_of = [&]<class E>(sl::device_vector<E>& memory, std::size_t start, std::size_t rows,
                                    std::size_t cols) {
    return sl::pitched_view<E>(memory.data() + start + skew, count * rows, cols, sl::pitch{stride(cols) * sizeof(E)});
  };
  const int low = std::is_unsigned_v<T> ? 0 : -1;
  auto factors = repeating<T>(count * stride(std::max(s.rows, s.cols) + 16) * stride(s.depth), low);
  auto ours = repeating<C>((count * s.rows * stride(s.cols)) + 16, low);
  auto theirs = ours;

  const auto multiply = [&](const auto& a, const auto& b) {
    const sl::scale scaling{1, form % 3 == 1 ? 1 : 0};
    sl::matmul(a, b, view_of(ours, 0, s.rows, s.cols), scaling, chosen, sl::batch{count});
    sl::matmul(sl::fallback, a, b, view_of(theirs, 0, s.rows, s.cols), scaling, sl::batch{count});
  };
  const auto times_b = [&](const auto& a) {
    (form & 2U) != 0 ? multiply(a, sl::views::transpose(view_of(factors, 16, s.cols, s.depth)))
                     : multiply(a, view_of(factors, 16, s.depth, s.cols));
  };
  (form & 1U) != 0 ? times_b(sl::views::transpose(view_of(factors, 0, s.depth, s.rows)))
                   : times_b(view_of(factors, 0, s.rows, s.depth));
  BOOST_TEST(same_bytes(ours, theirs), s << " in form " << form);
}

/// Each shape takes two of the forms, one aligned and one not.
template <class T, class C = T> void check_large_shapes(sl::precision chosen = sl::precision::full) {
  unsigned turns = sizeof(C) + static_cast<unsigned>(chosen);
  for (const sizes s : large_shapes()) {
    check_against_fallback<T, C>(s, ++turns % 4, chosen);
    check_against_fallback<T, C>(s, 7 - (turns % 4), chosen);
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(matmul_suite)

BOOST_AUTO_TEST_CASE(large_products_of_floats_agree_with_the_fallback,
                     *boost::unit_test::precondition(test::at_full_size)) {
  for (const sl::precision chosen : {sl::precision::full, sl::precision::split, sl::precision::tf32}) {
    check_large_shapes<float>(chosen);
  }
  check_large_shapes<double>();
}

BOOST_AUTO_TEST_CASE(large_products_of_narrow_types_agree_with_the_fallback) {
  check_large_shapes<__half>();
  check_large_shapes<__half, float>();
  check_large_shapes<__nv_bfloat16>();
  check_large_shapes<__nv_bfloat16, float>();
  check_large_shapes<std::int8_t, int>();
  check_large_shapes<std::uint8_t, int>();
}

BOOST_AUTO_TEST_CASE(rows_may_start_within_a_sector, *boost::unit_test::precondition(test::at_full_size)) {
  for (unsigned form = 0; form < 4; ++form) {
    check_against_fallback<__half, __half>({8000, 5000, 520}, form, sl::precision::full, 8); // Worth a copy.
    check_against_fallback<__half, float>({1800, 2500, 270}, form, sl::precision::full, 8);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_plain_file_can_multiply, B, decltype(std::tuple<test::kernels, test::fallback>())) {
  const sl::device_matrix<float> a{{1, 2}, {3, 4}};
  sl::device_matrix<float> c = sl::matmul(B::policy, a, sl::views::transpose(a), sl::precision::split);
  BOOST_TEST(test::same(c, {5.F, 11.F, 11.F, 25.F}));
  sl::matmul(B::policy, a, a, c, sl::scale{2, 1});
  BOOST_TEST(test::same(c, {19.F, 31.F, 41.F, 69.F}));

  const sl::device_matrix<std::int8_t> bytes{{-128, 127}};
  BOOST_TEST(test::same(sl::matmul(B::policy, bytes, sl::device_vector<std::int8_t>{-128, 127}), {32'513}));
}

BOOST_AUTO_TEST_SUITE_END()
