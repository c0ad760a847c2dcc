// sluice beside range-v3, std::ranges, Thrust, CUB, mdspan and DLPack.
#include "support/range_v3.hpp"

#include "support/common.hpp"
#include "support/types.hpp"

#include <sluice/dlpack.hpp>
#include <sluice/sluice.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/generate_n.hpp>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#if SLUICE_COMPILES_FOR_GPU
#include <cub/device/device_reduce.cuh>
#endif

#include <list>
#include <sstream>

using test::mentions;
using test::same;
using ints = sl::device_vector<int>;
namespace views = sl::views;

namespace {

template <std::size_t Rank>
sl::tensor_view<int, Rank> strided(int* data, const cuda::std::array<sl::index_t, Rank>& lengths,
                                   const cuda::std::array<sl::index_t, Rank>& strides) {
  return {data, {cuda::std::dextents<sl::index_t, Rank>(lengths), strides}};
}

/// What a framework would say of some of our memory.
struct described {
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> strides;
  DLTensor tensor;

  described(ints& memory, std::vector<std::int64_t> shape, std::vector<std::int64_t> steps = {})
      : lengths(std::move(shape)), strides(std::move(steps)), tensor{memory.data(),
                                                                     {test::on_gpu ? kDLCUDA : kDLCPU, 0},
                                                                     static_cast<int>(lengths.size()),
                                                                     {kDLInt, 32, 1},
                                                                     lengths.data(),
                                                                     strides.empty() ? nullptr : strides.data(),
                                                                     0} {}
};

} // namespace

BOOST_AUTO_TEST_SUITE(ecosystem_suite)

BOOST_AUTO_TEST_CASE(any_host_range_makes_a_container_or_is_copied_in) {
  BOOST_TEST(same(ints(rv::iota(0, 7) | rv::filter(test::is_odd{})), {1, 3, 5}));
  BOOST_TEST(same(sl::device_vector(std::views::iota(1, 4) | std::views::reverse), {3, 2, 1}));
  BOOST_TEST(same(ints(rv::generate_n([n = 0]() mutable { return n += 2; }, 3)), {2, 4, 6}));
  BOOST_TEST(same(rv::iota(4, 6) | ranges::to<ints>(), {4, 5}));
  BOOST_TEST(same(sl::device_matrix<int>(2, 2, rv::iota(0, 8) | rv::stride(2)), {0, 2, 4, 6}));
  BOOST_TEST(same(ints(thrust::host_vector<int>(2, 9)), {9, 9}));

  ints x(4);
  std::istringstream read_once("7 8");
  BOOST_TEST(sl::copy(std::views::istream<int>(read_once), x) == 2U);
  (rv::iota(1, 3) | rv::transform(test::twice{})) | sl::copy(x.subspan(2));
  BOOST_TEST(same(x, {7, 8, 2, 4}));
  BOOST_CHECK_THROW(sl::copy(std::list{1, 2, 3, 4, 5}, x), sl::shape_error);
}

BOOST_AUTO_TEST_CASE(host_results_pipe_into_host_views) {
  const ints x{1, 2, 3, 4};
  BOOST_TEST(std::ranges::equal(x | sl::to_host | std::views::drop(2), std::array{3, 4}));
  const std::vector<int> host = sl::to_host(x);
  BOOST_TEST(same(host | rv::reverse | rv::take(2) | ranges::to<std::vector>(), {4, 3}));
}

BOOST_AUTO_TEST_CASE(our_iterators_work_in_thrust_and_cub) {
  const ints x{1, 2, 3, 4};
  ints y(4);
  const auto doubled = x | sl::transform(test::twice{});
  const auto backwards = y | views::reverse;
  thrust::transform(doubled.begin(), doubled.end(), backwards.begin(), test::twice{});
  BOOST_TEST(same(y, {16, 12, 8, 4}));
  BOOST_TEST(thrust::reduce(y.begin(), y.end()) == 40);
#if SLUICE_COMPILES_FOR_GPU
  std::size_t bytes = 0;
  BOOST_REQUIRE(cub::DeviceReduce::Sum(nullptr, bytes, doubled.begin(), y.begin(), 4) == cudaSuccess);
  sl::device_vector<char> scratch(bytes);
  BOOST_REQUIRE(cub::DeviceReduce::Sum(scratch.data(), bytes, doubled.begin(), y.begin(), 4) == cudaSuccess);
  BOOST_TEST(same(y, {20, 12, 8, 4}));
#endif
}

BOOST_AUTO_TEST_CASE(spans_and_mdspans_convert_both_ways) {
  ints x(rv::iota(0, 12));
  const cuda::std::span<int> theirs = x.subspan(2, 3);
  const sl::span<const int> ours = theirs;
  BOOST_TEST(same(ours, {2, 3, 4}));
  BOOST_TEST(same(sl::span(theirs.first<2>()), {2, 3}));

  const cuda::std::mdspan<const int, cuda::std::dextents<int, 1>> line = ours;
  BOOST_TEST(same(sl::span(line), {2, 3, 4}));

  const sl::pitched_view<int> m(x.data(), 3, 4);
  const sl::tensor_view<int, 2> corner = m.block(1, 2, 2, 2);
  BOOST_TEST((corner.extent(0) == 2 && corner.stride(0) == 4 && corner.data_handle() == x.data() + 6));
  BOOST_TEST(same(sl::pitched_view(corner), {6, 7, 10, 11}));
  const sl::tensor_view<int, 1> column = m.col(1);
  BOOST_TEST(same(column, {1, 5, 9}));

  using dense = cuda::std::mdspan<int, cuda::std::extents<int, cuda::std::dynamic_extent, 2>>;
  const auto as_dense = [](sl::pitched_view<int> from) -> dense { return from; };
  BOOST_TEST(as_dense({x.data(), 6, 2}).extent(0) == 6);
  BOOST_CHECK_EXCEPTION(as_dense(m), sl::shape_error, mentions({"axis 1 has 4", "says 2"}));
  BOOST_CHECK_EXCEPTION(as_dense(m.block(0, 0, 3, 2)), sl::shape_error, mentions({"stride 4", "layout_stride"}));
  BOOST_CHECK_EXCEPTION(sl::span<int>{column}, sl::shape_error, mentions({"4 apart"}));
}

BOOST_AUTO_TEST_CASE(a_strided_mdspan_of_any_rank_is_a_view_and_a_destination) {
  constexpr sl::index_t a = 3;
  constexpr sl::index_t b = 5;
  constexpr sl::index_t c = 70;
  const ints x(rv::iota(0, static_cast<int>(a * b * c)));
  using strides = cuda::std::array<sl::index_t, 3>;
  for (const strides& step :
       {strides{b * c, c, 1}, strides{1000, 73, 1}, strides{1, a * c, a}, strides{2000, 300, 2}}) {
    std::vector<int> expected(6000, -1);
    ints memory(expected);
    for (sl::index_t i = 0; i < a * b * c; ++i) {
      expected[(i / (b * c) * step[0]) + (i / c % b * step[1]) + (i % c * step[2])] = static_cast<int>(4 * i);
    }
    const auto box = strided<3>(memory.data(), {a, b, c}, step);
    sl::transform(x, box, test::twice{});
    box | sl::transform(test::twice{}) | sl::into(box);
    BOOST_TEST(same(memory, expected));
  }
}

BOOST_AUTO_TEST_CASE(an_mdspan_of_rank_two_is_a_matrix) {
  ints x(rv::iota(0, 12));
  using extents = cuda::std::dextents<int, 2>;
  const cuda::std::mdspan<int, extents> by_rows(x.data(), 2, 3);
  const cuda::std::mdspan<int, extents, cuda::std::layout_left> by_cols(x.data(), 2, 3);
  const auto sparse = strided<2>(x.data(), {2, 3}, {6, 2});
  BOOST_TEST(same(sparse | sl::per_row(sl::sum), {6, 24}));
  BOOST_TEST(same(by_cols, {0, 2, 4, 1, 3, 5}));
  BOOST_TEST(same(strided<2>(x.data(), {0, 3}, {3, 1}), {}));
  sl::transform(test::twice{})(sparse, by_rows);
  BOOST_TEST(same(x.subspan(0, 7), {0, 4, 8, 12, 16, 20, 6}));
  BOOST_CHECK_THROW(sparse | sl::into(sl::pitched_view<int>(x.data(), 3, 2)), sl::shape_error);
}

BOOST_AUTO_TEST_CASE(a_dlpack_tensor_is_viewed_where_it_lies) {
  ints x(rv::iota(0, 12));
  const auto all = sl::from_dlpack<sl::span<int>>(described(x, {2, 1, 6}, {6, 99, 1}).tensor);
  BOOST_TEST((all.data() == x.data() && all.size() == 12));

  described corner(x, {2, 2}, {4, 1});
  corner.tensor.byte_offset = 5 * sizeof(int);
  BOOST_TEST(same(sl::from_dlpack<sl::pitched_view<const int>>(corner.tensor), {5, 6, 9, 10}));
  BOOST_TEST(same(sl::from_dlpack<sl::tensor_view<int, 2>>(described(x, {2, 2}, {1, 4}).tensor), {0, 4, 1, 5}));
  BOOST_TEST(same(sl::from_dlpack<sl::span<int>>(described(x, {}).tensor), {0}));
  BOOST_TEST(sl::from_dlpack<sl::pitched_view<int>>(described(x, {3, 0}).tensor).rows() == 3U);
}

BOOST_AUTO_TEST_CASE(a_dlpack_tensor_of_the_wrong_type_device_or_stride_is_refused) {
  ints x(12);
  const auto as_span = [](const described& from) { return sl::from_dlpack<sl::span<int>>(from.tensor); };
  const auto as_rows = [](const described& from) { return sl::from_dlpack<sl::pitched_view<int>>(from.tensor); };
  BOOST_CHECK_EXCEPTION((void)sl::from_dlpack<sl::span<float>>(described(x, {12}).tensor), sl::error,
                        mentions({"holds int32, not float32"}));
  BOOST_CHECK_EXCEPTION(as_span({x, {3, 2}, {4, 1}}), sl::shape_error, mentions({"stride 4, not 2", "contiguous"}));
  BOOST_CHECK_EXCEPTION(as_rows({x, {12}}), sl::shape_error, mentions({"1 axes, not 2"}));
  BOOST_CHECK_EXCEPTION(as_rows({x, {3, 4}, {1, 3}}), sl::shape_error, mentions({"stride 3, not 1"}));
  BOOST_CHECK_EXCEPTION(as_rows({x, {3, 4}, {-4, 1}}), sl::shape_error, mentions({"stride -4"}));
  BOOST_CHECK_EXCEPTION(as_rows({x, {3, 4}, {0, 1}}), sl::shape_error, mentions({"stride 0"}));
  BOOST_CHECK_THROW(as_span({x, {-1}}), sl::shape_error);
  BOOST_CHECK_THROW(as_span({x, {INT64_MAX, 4}}), sl::shape_error);

  described wrong(x, {4});
  wrong.tensor.byte_offset = 1;
  BOOST_CHECK_EXCEPTION(as_span(wrong), sl::error, mentions({"not aligned"}));
  wrong.tensor.device = {test::on_gpu ? kDLCPU : kDLCUDA, 0};
  BOOST_CHECK_EXCEPTION(as_span(wrong), sl::error, mentions({"is on", "move it"}));
  if (test::on_gpu) {
    wrong.tensor.device = {kDLCUDA, 99};
    BOOST_CHECK_EXCEPTION(as_span(wrong), sl::error, mentions({"GPU 99"}));
  }
}

BOOST_AUTO_TEST_CASE(a_container_is_handed_over_as_a_dlpack_tensor) {
  sl::device_matrix<int> padded(2, 33, rv::iota(0, 66));
  const int* const data = padded.data();
  DLManagedTensor* const handed = sl::to_dlpack(std::move(padded));
  const DLTensor& tensor = handed->dl_tensor;
  BOOST_TEST((tensor.data == data && tensor.ndim == 2 && tensor.shape[1] == 33 && tensor.strides[0] == 36));
  BOOST_TEST(same(sl::from_dlpack<sl::pitched_view<int>>(tensor), rv::iota(0, 66)));
  handed->deleter(handed);

  DLManagedTensor* const flags = sl::to_dlpack(sl::device_vector<bool>(3, true));
  BOOST_TEST(same(sl::from_dlpack<sl::span<bool>>(flags->dl_tensor), {true, true, true}));
  flags->deleter(flags);
}

#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
BOOST_AUTO_TEST_CASE(a_versioned_dlpack_tensor_keeps_its_version_and_flags) {
  DLManagedTensorVersioned* const handed = sl::to_dlpack<DLManagedTensorVersioned>(ints{3, 1, 4});
  BOOST_TEST((handed->version.major == DLPACK_MAJOR_VERSION && handed->flags == 0));
  BOOST_TEST(same(sl::from_dlpack<sl::span<int>>(*handed), {3, 1, 4}));

  handed->flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  BOOST_TEST(same(sl::from_dlpack<sl::span<const int>>(*handed), {3, 1, 4}));
  BOOST_TEST(same(sl::from_dlpack<sl::tensor_view<const int, 1>>(*handed), {3, 1, 4}));
  BOOST_CHECK_EXCEPTION((void)sl::from_dlpack<sl::span<int>>(*handed), sl::error, mentions({"read-only"}));
  BOOST_CHECK_EXCEPTION((void)(sl::from_dlpack<sl::tensor_view<int, 1>>(*handed)), sl::error, mentions({"read-only"}));

  ++handed->version.major;
  BOOST_CHECK_EXCEPTION((void)sl::from_dlpack<sl::span<const int>>(*handed), sl::error, mentions({"is of DLPack"}));
  handed->deleter(handed);
}
#endif

BOOST_AUTO_TEST_SUITE_END()
