// The CUDA build's matmul, called from a file that nvcc never sees.
#include "support/common.hpp"

#include <sluice/matmul.hpp>

BOOST_AUTO_TEST_SUITE(matmul_suite)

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
