#include "support/common.hpp"
#include "support/range_v3.hpp"
#include "support/types.hpp"

#include <list>

using test::mentions;
using test::same;

BOOST_AUTO_TEST_SUITE(memory_suite)

BOOST_AUTO_TEST_CASE(vectors_are_made_in_every_documented_way) {
  BOOST_TEST(same(sl::device_vector<float>(3), {0, 0, 0}));
  BOOST_TEST(same(sl::device_vector<float>(1001, 1.5F), std::vector(1001, 1.5F)));
  BOOST_TEST(same(sl::device_vector<int>(2, 7), {7, 7}));
  BOOST_TEST(same(sl::device_vector<int>{2, 7}, {2, 7}));
  BOOST_TEST(same(sl::device_vector<int>(std::list{1.9, 2.9}), {1, 2}));
  BOOST_TEST(same(sl::device_vector<int>(rv::iota(4, 7)), {4, 5, 6}));
  BOOST_TEST(same(sl::device_vector<bool>(std::vector{true, false, true}), {true, false, true}));
  BOOST_TEST(same(sl::device_vector<int>(sl::on(nullptr), 2, 9), {9, 9}));
  BOOST_TEST(sl::device_vector<float>(5, sl::uninitialized).size() == 5U);

  const std::vector<int> host{1, 2, 3};
  const sl::device_vector deduced(host);
  BOOST_TEST(same(sl::device_vector<int>(host.begin() + 1, host.end()), {2, 3}));
  BOOST_TEST(same(sl::device_vector<int>(deduced.begin(), deduced.end() - 1), {1, 2}));

  const test::no_default four(4);
  BOOST_TEST(same(sl::device_vector<test::no_default>(2, four), {four, four}));
}

BOOST_AUTO_TEST_CASE(vectors_are_regular) {
  sl::device_vector<int> a{1, 2, 3};
  sl::device_vector<int> b = a;
  BOOST_TEST((a == b));
  b[1] = 5;
  b[2] += a[0];
  b[0] = a[2];
  BOOST_TEST(same(b, {3, 5, 4}));
  BOOST_TEST(same(a, {1, 2, 3}));
  BOOST_TEST((a != b));

  const int* memory = b.data();
  a = std::move(b);
  BOOST_TEST(a.data() == memory);
  static_assert(std::regular<sl::device_vector<int>> && std::regular<sl::device_matrix<int>>);
  static_assert(std::random_access_iterator<sl::device_vector<int>::iterator>);
}

BOOST_AUTO_TEST_CASE(vectors_grow_and_shrink_as_std_vector_does) {
  sl::device_vector<int> device;
  std::vector<int> host;
  const auto on_both = [&](auto change) {
    change(device);
    change(host);
    BOOST_TEST(same(device, host));
  };
  on_both([](auto& v) { v.resize(3, 4); });
  on_both([](auto& v) { v.push_back(9); });
  on_both([](auto& v) { v.reserve(100); });
  on_both([](auto& v) { v.insert(v.begin() + 1, 2, 6); });
  on_both([](auto& v) { v.erase(v.begin()); });
  on_both([](auto& v) { v.pop_back(); });
  on_both([](auto& v) { v.resize(2); });
  on_both([](auto& v) { v.resize(5); });
  on_both([](auto& v) { v.shrink_to_fit(); });
  BOOST_TEST(device.capacity() == 5U);
  on_both([](auto& v) { v.assign({3, 1}); });
  on_both([](auto& v) { v.clear(); });
}

BOOST_AUTO_TEST_CASE(matrices_come_to_the_host_row_by_row) {
  sl::device_matrix<float> m{{1, 2, 3}, {4, 5, 6}};
  BOOST_TEST(same(m, {1, 2, 3, 4, 5, 6}));
  BOOST_TEST(same(m.row(1), {4, 5, 6}));
  BOOST_TEST(same(m.col(2), {3, 6}));
  BOOST_TEST(same(m.block(0, 1, 2, 2), {2, 3, 5, 6}));
  m(1, 0) = 7;
  BOOST_TEST(same(sl::device_matrix<float>(m), {1, 2, 3, 7, 5, 6}));

  const auto values = test::random_values<std::uint8_t>(std::size_t{3} * 131);
  const sl::device_matrix<std::uint8_t> padded(3, 131, values);
  BOOST_TEST(padded.pitch() == 144U);
  BOOST_TEST(same(padded, values));
  BOOST_TEST(sl::to_host(sl::device_matrix<int>(0, 5)).empty());
  BOOST_TEST(sl::to_host(sl::device_matrix<int>(5, 0)).empty());
}

BOOST_AUTO_TEST_CASE(pitch_is_in_bytes_whatever_the_element) {
  sl::device_vector<char> bytes(1024);
  const sl::pitched_view<test::triple> v(reinterpret_cast<test::triple*>(bytes.data()), 2, 3, sl::pitch{512});
  BOOST_TEST(static_cast<void*>(v.row(1).data()) == static_cast<void*>(bytes.data() + 512));
  BOOST_TEST(static_cast<void*>(&v[1][1]) == static_cast<void*>(bytes.data() + 524));
}

BOOST_AUTO_TEST_CASE(copies_honour_pitch_on_both_sides) {
  sl::device_matrix<int> m(3, 4);
  BOOST_TEST(sl::copy(std::vector{1, 2, 3, 4}, m.block(1, 1, 2, 2)) == 4U);
  BOOST_TEST(same(m, {0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0}));

  std::vector<int> host(6, -1);
  sl::copy(m.block(1, 1, 2, 2), sl::pitched_view<int>(host.data(), 2, 2, sl::pitch{12}));
  BOOST_TEST(same(host, {1, 2, -1, 3, 4, -1}));
  sl::copy(sl::pitched_view<const int>(host.data(), 2, 2, sl::pitch{12}), m.block(0, 2, 2, 2));
  BOOST_TEST(same(m, {0, 0, 1, 2, 0, 1, 3, 4, 0, 3, 4, 0}));

  sl::copy(m.block(0, 2, 1, 2), m.col(0));
  BOOST_TEST(same(m.col(0), {1, 2, 0}));

  std::list<double> converted(3);
  m.col(0) | sl::copy(converted);
  BOOST_TEST((converted == std::list{1.0, 2.0, 0.0}));
}

BOOST_AUTO_TEST_CASE(copies_take_iterators_of_either_side) {
  sl::device_vector<int> device(3);
  const std::vector host{4, 5, 6};
  BOOST_TEST((sl::copy(host.begin(), host.end(), device.begin()) == device.end()));
  std::vector<int> back;
  sl::copy(device.begin() + 1, device.end(), std::back_inserter(back));
  BOOST_TEST(same(back, {5, 6}));
  sl::copy(device.begin(), device.begin() + 2, back.data());
  BOOST_TEST(same(back, {4, 5}));
}

BOOST_AUTO_TEST_CASE(overlapping_copies_give_what_separate_ones_would) {
  const auto values = test::random_values<int>(100'000);
  sl::device_vector<int> v(values);
  sl::copy(v.subspan(0, 99'999), v.subspan(1));
  BOOST_TEST(same(v.subspan(1), std::span(values).first(99'999)));
}

BOOST_AUTO_TEST_CASE(bad_shapes_are_refused_with_their_numbers) {
  sl::device_vector<int> v{1, 2, 3};
  sl::device_matrix<int> m(2, 3);
  BOOST_CHECK_EXCEPTION((void)v.subspan(2, 5), sl::shape_error, mentions({"subspan", "2", "5", "3"}));
  BOOST_CHECK_THROW((void)v.subspan(1, SIZE_MAX), sl::shape_error);
  BOOST_CHECK_THROW(v[3] = 0, sl::shape_error);
  BOOST_CHECK_THROW((void)m.block(1, 0, 2, 1), sl::shape_error);
  BOOST_CHECK_THROW((void)m.row(2), sl::shape_error);
  BOOST_CHECK_THROW((void)m.col(3), sl::shape_error);
  BOOST_CHECK_EXCEPTION(sl::pitched_view<int>(v.data(), 1, 3, sl::pitch{8}), sl::shape_error, mentions({"pitch", "8"}));
  BOOST_CHECK_THROW(sl::pitched_view<int>(v.data(), 1, 1, sl::pitch{6}), sl::shape_error);
  BOOST_CHECK_THROW((sl::device_matrix<int>{{1, 2}, {3}}), sl::shape_error);
  BOOST_CHECK_THROW(sl::device_matrix<int>(2, 2, std::vector{1, 2, 3}), sl::shape_error);
  BOOST_CHECK_EXCEPTION(sl::copy(m, sl::device_matrix<int>(3, 2)), sl::shape_error,
                        mentions({"copy", "3 x 2", "2 x 3"}));

  std::vector<int> small{7, 7};
  BOOST_CHECK_THROW(sl::copy(v, small), sl::shape_error);
  BOOST_CHECK_THROW(sl::copy(std::vector{0, 0, 0, 0}, v), sl::shape_error);
  BOOST_TEST(same(small, {7, 7}));
  BOOST_TEST(same(v, {1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_failed_allocation_loses_nothing) {
  sl::device_vector<int> v{1, 2, 3};
  BOOST_CHECK_THROW(v.resize(SIZE_MAX / 2), sl::out_of_memory);
  if (!test::simulated) { // AddressSanitizer ends the program instead.
    BOOST_CHECK_EXCEPTION(v.reserve(std::size_t{1} << 50U), sl::out_of_memory,
                          [](const sl::out_of_memory& e) { return e.bytes() == std::size_t{1} << 52U; });
  }
  v.push_back(4);
  BOOST_TEST(same(v, {1, 2, 3, 4}));
}

BOOST_AUTO_TEST_SUITE_END()
