// Thrust's iterators and a user's own, against Thrust on the host.
#include "support/twins.hpp"

#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_input_output_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

namespace {
namespace fancy {

using cuda::std::get;

struct less_one {
  SLUICE_FN int operator()(int v) const { return v - 1; }
};
struct third {
  SLUICE_FN int operator()(int v) const { return v / 3; }
};
struct rounded {
  SLUICE_FN int operator()(double v) const { return static_cast<int>(v * 2); }
};
struct halved {
  SLUICE_FN double operator()(int v) const { return v / 2.0; }
};
struct difference {
  SLUICE_FN int operator()(const cuda::std::tuple<int, int>& pair) const { return get<0>(pair) - get<1>(pair); }
};
struct first_is_odd {
  template <class Tuple> SLUICE_FN bool operator()(const Tuple& members) const { return get<0>(members) % 2 != 0; }
};
struct is_not_negative {
  SLUICE_FN bool operator()(int v) const { return v >= 0; }
};
struct negative_far_away {
  SLUICE_FN int operator()(int v) const { return v < 0 ? -1'000'000'000 : 0; }
};
struct store_at {
  int* data;
  SLUICE_FN void operator()(std::ptrdiff_t i, int v) const { data[i] = v; }
};

template <class It> class every_second : public thrust::iterator_adaptor<every_second<It>, It> {
public:
  SLUICE_FN explicit every_second(It first) : every_second::iterator_adaptor(first), first_(first) {}

private:
  friend thrust::iterator_core_access;
  [[nodiscard]] SLUICE_FN typename every_second::reference dereference() const {
    return *(first_ + (2 * (this->base() - first_)));
  }

  It first_;
};

template <class V> auto length(const V& v) { return static_cast<std::ptrdiff_t>(v.x.size()); }

/// One algorithm for each kernel, with the iterator that `make` gives as its input.
template <class Make> void check_reading(Make /*make*/) {
#define FROM Make{}(v), Make{}(v) + length(v)
  CHECK_TWINS(adjacent_difference, FROM, AT(out));
  CHECK_TWINS(inner_product, FROM, AT(y), std::int64_t{1});
  CHECK_TWINS(copy_if, FROM, AT(out), test::is_odd{});
  CHECK_TWINS(reduce_by_key, ALL(sorted), Make{}(v), AT(out), AT(out_too));
#undef FROM
}

template <class Make> void check_writing(Make /*make*/) {
#define CHECK_WRITTEN(name, ...)                                                                                       \
  test::check_twins(                                                                                                   \
      #name,                                                                                                           \
      [](auto& v) {                                                                                                    \
        const auto to = Make{}(v);                                                                                     \
        return sl::name(__VA_ARGS__) - to;                                                                             \
      },                                                                                                               \
      [](auto& v) {                                                                                                    \
        const auto to = Make{}(v);                                                                                     \
        return thrust::name(__VA_ARGS__) - to;                                                                         \
      })
  CHECK_WRITTEN(copy, ALL(x), to);
  CHECK_WRITTEN(copy_if, ALL(x), to, test::is_odd{});
  CHECK_WRITTEN(exclusive_scan, ALL(x), to);
#undef CHECK_WRITTEN
}

} // namespace fancy
} // namespace

BOOST_AUTO_TEST_SUITE(iterators_suite)

using namespace fancy;

BOOST_AUTO_TEST_CASE(each_kind_is_read) {
  check_reading([](auto& /*v*/) { return thrust::counting_iterator<int>(-5); });
  check_reading([](auto& /*v*/) { return thrust::constant_iterator<int>(3); });
  check_reading(
      [](auto& v) { return thrust::make_transform_iterator(thrust::make_zip_iterator(AT(x), AT(y)), difference{}); });
  check_reading([](auto& v) { return thrust::make_permutation_iterator(AT(x), AT(places)); });
  check_reading([](auto& v) { return thrust::make_reverse_iterator(v.x.end()); });
}

BOOST_AUTO_TEST_CASE(each_kind_is_written) {
  check_writing([](auto& v) { return thrust::make_transform_output_iterator(AT(out), third{}); });
  check_writing([](auto& v) { return every_second(AT(out)); });
  check_writing([](auto& v) { return thrust::make_reverse_iterator(v.out.end()); });
}

BOOST_AUTO_TEST_CASE(work_in_place_is_seen_through_any_iterator) {
#define IN_PLACE(name, make, ...)                                                                                      \
  test::check_twins(                                                                                                   \
      #name,                                                                                                           \
      [](auto& v) {                                                                                                    \
        const auto it = make;                                                                                          \
        sl::name(it, it + length(v), __VA_ARGS__);                                                                     \
      },                                                                                                               \
      [](auto& v) {                                                                                                    \
        const auto it = make;                                                                                          \
        thrust::name(it, it + length(v), __VA_ARGS__);                                                                 \
      })
#define PERMUTED thrust::make_permutation_iterator(AT(x), AT(places))
#define ZIPPED thrust::make_zip_iterator(AT(x), AT(y))
  IN_PLACE(adjacent_difference, PERMUTED, it);
  IN_PLACE(adjacent_difference, AT(x), thrust::make_transform_output_iterator(it, less_one{}));
  IN_PLACE(stable_partition, PERMUTED, test::is_odd{});
  IN_PLACE(stable_partition, ZIPPED, first_is_odd{});
  IN_PLACE(stable_sort, ZIPPED, cuda::std::less<>{});
  IN_PLACE(inclusive_scan, thrust::make_transform_input_output_iterator(AT(x), less_one{}, third{}), it);
#undef ZIPPED
#undef PERMUTED
#undef IN_PLACE
}

BOOST_AUTO_TEST_CASE(an_output_transform_gets_values_unconverted) {
  const sl::device_vector<int> x{1, 2, 3};
  sl::device_vector<int> out(3);
  const auto to = thrust::make_transform_output_iterator(out.begin(), rounded{});
  sl::transform(x.begin(), x.end(), to, halved{});
  BOOST_TEST(test::same(out, {1, 2, 3}));
  sl::transform_inclusive_scan(x.begin(), x.end(), to, halved{}, cuda::std::plus<>{});
  BOOST_TEST(test::same(out, {1, 3, 6}));
  sl::copy_if(x.begin(), x.end(), thrust::make_tabulate_output_iterator(store_at{out.data() + 1}), test::is_odd{});
  BOOST_TEST(test::same(out, {1, 1, 3}));
}

BOOST_AUTO_TEST_CASE(what_a_stencil_leaves_out_is_not_read) {
  CHECK_TWINS(transform_if,
              thrust::make_permutation_iterator(AT(y), thrust::make_transform_iterator(AT(x), negative_far_away{})),
              thrust::make_permutation_iterator(AT(y), thrust::make_transform_iterator(v.x.end(), negative_far_away{})),
              AT(x), AT(out), less_one{}, is_not_negative{});
}

BOOST_AUTO_TEST_CASE(a_zip_may_hold_a_discard) {
  const sl::device_vector<int> x{1, 2, 3};
  sl::device_vector<int> places(2);
  const auto numbered = thrust::make_zip_iterator(x.begin(), thrust::counting_iterator<int>(0));
  const auto to = thrust::make_zip_iterator(thrust::make_discard_iterator(), places.begin());
  BOOST_TEST((sl::copy_if(numbered, numbered + 3, to, first_is_odd{}) - to) == 2);
  BOOST_TEST(test::same(places, {0, 2}));
}

#if SLUICE_COMPILES_FOR_GPU
BOOST_AUTO_TEST_CASE(a_device_lambda_needs_no_return_type_beside_a_fancy_iterator) {
  const thrust::counting_iterator<int> one(1);
  sl::device_vector<int> out(3);
  sl::adjacent_difference(one, one + 3, out.begin(), [] __device__(int a, int b) { return a * b; });
  BOOST_TEST(test::same(out, {1, 2, 6}));
}
#endif

BOOST_AUTO_TEST_CASE(a_pointer_may_be_a_value) {
  int somewhere = 0;
  sl::device_vector<int*> pointers(3);
  sl::fill_n(pointers.begin() + 1, 2, &somewhere);
  BOOST_TEST((sl::find(pointers.begin(), pointers.end(), &somewhere) - pointers.begin()) == 1);
}

BOOST_AUTO_TEST_CASE(a_vectors_reverse_iterators_serve_thrust_too) {
  sl::device_vector<int> x{1, 2, 3};
  sl::device_vector<int> out(3);
  const thrust::reverse_iterator<sl::device_vector<int>::iterator> last = x.rbegin();
  BOOST_TEST(*last == 3);
  thrust::copy(x.rbegin(), x.rend(), out.begin());
  BOOST_TEST(test::same(out, {3, 2, 1}));
  sl::inclusive_scan(x.rbegin(), x.rend(), out.rbegin());
  BOOST_TEST(test::same(out, {6, 5, 3}));
}

BOOST_AUTO_TEST_SUITE_END()
