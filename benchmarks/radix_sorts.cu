// Long sorts of numbers and by keys, beside CUB's radix sort.
#include "data.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <bit>

namespace bench {
namespace {

constexpr int full_size = 100'000'000;

/// NaNs that CUB puts last too, so that it can check the result.
struct same_or_nans {
  template <class T> SLUICE_FN bool operator()(T a, T b) const {
    return a == b || (a != a && b != b);
  } // NOLINT(misc-redundant-expression)
};

/// `ours(x, out)` leaves its result in `out` if it `copies`, and else in `x`. CUB may overwrite both of its buffers.
template <bool Descending = false, class T, class Ours>
void compare_keys(const std::string& name, const sl::device_vector<T>& unsorted, Ours ours, bool copies = false) {
  sl::device_vector<T> x = unsorted;
  sl::device_vector<T> out = unsorted;
  sl::device_vector<T> y = unsorted;
  sl::device_vector<T> spare = unsorted;
  const T* theirs = nullptr;
  const auto cub_sort = cub_call([&](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<T> both(y.data(), spare.data());
    const auto size = static_cast<int>(y.size());
    const auto status = Descending ? cub::DeviceRadixSort::SortKeysDescending(scratch, bytes, both, size)
                                   : cub::DeviceRadixSort::SortKeys(scratch, bytes, both, size);
    theirs = both.Current();
    return status;
  });
  const auto check = [&] {
    cub_sort.run();
    return thrust::equal(thrust::device, theirs, theirs + y.size(), (copies ? out : x).data(), same_or_nans{});
  };
  const auto restore = [&] {
    x = unsorted;
    y = unsorted;
  };
  compare({name, [&] { ours(x, out); }, {cub_sort}, check, restore});
}

template <class T> void in_place(const std::string& name, const sl::device_vector<T>& unsorted) {
  compare_keys(name, unsorted, [](auto& x, auto& /*out*/) { sl::sort(x); });
}

template <class F> auto generated(F f) {
  return sl::views::iota(full_size) | sl::transform(f) | sl::to<sl::device_vector>();
}

SLUICE_FN std::uint64_t random_word(sl::index_t i) {
  return (std::uint64_t{random_at<unsigned>{1}(i)} << 32U) | random_at<unsigned>{2}(i);
}

void of_floats() {
  auto x =
      generated([] SLUICE_FN(sl::index_t i) { return (random_at<float>{1}(i)-0.5F) * (1 + random_at<float>{2}(i)); });
  in_place("floats", x);
  compare_keys("floats, into a destination", x, [](auto& in, auto& out) { sl::sort(in, out); }, true);
  compare_keys("floats, async", x, [](auto& in, auto& /*out*/) { sl::sort(sl::async(nullptr), in); });
  compare_keys<true>("floats, descending", x, [](auto& in, auto& /*out*/) { sl::sort(in, std::greater<>{}); });
  for (const std::size_t size : {100'000, 300'000, 3'000'000}) {
    in_place(std::to_string(size) + " floats", random_vector<float>(size));
  }
  sl::fill(x | sl::views::stride(100), NAN);
  in_place("floats, 1% NaNs", x);
}

void of_integers() {
  in_place("32-bit keys below 2^16",
           generated([] SLUICE_FN(sl::index_t i) { return random_at<unsigned>{1}(i) >> 16U; }));
  in_place("32-bit keys, in order", generated([] SLUICE_FN(sl::index_t i) { return static_cast<unsigned>(i); }));
  in_place("32-bit keys, few bits set", generated([] SLUICE_FN(sl::index_t i) {
             return random_at<unsigned>{1}(i)&random_at<unsigned>{2}(i)&random_at<unsigned>{3}(i);
           }));
  in_place("32-bit keys, zeros but for one", generated([] SLUICE_FN(sl::index_t i) { return i == 7 ? ~0U : 0U; }));
  in_place("64-bit keys", generated([] SLUICE_FN(sl::index_t i) { return random_word(i); }));
  in_place("64-bit keys, 1,000 distinct",
           generated([] SLUICE_FN(sl::index_t i) { return random_word(random_at<unsigned>{4}(i) % 1000); }));
  in_place("64-bit keys, 1,000 top halves", generated([] SLUICE_FN(sl::index_t i) {
             return (random_word(random_at<unsigned>{4}(i) % 1000) << 32U) | random_at<unsigned>{3}(i);
           }));
  in_place("64-bit keys, 0.02% small",
           generated([] SLUICE_FN(sl::index_t i) { return random_word(i) >> (i % 5000 == 0 ? 44U : 0U); }));
  in_place("64-bit keys, a tenth in runs of 50", generated([] SLUICE_FN(sl::index_t i) {
             return i % 10 == 0 ? random_word(i / 500) ^ random_at<unsigned>{3}(i) : random_word(i);
           }));
  in_place("doubles", generated([] SLUICE_FN(sl::index_t i) {
             return std::log(static_cast<double>(random_word(i) | 1U) * 0x1p-63);
           }));
}

struct cell_of {
  SLUICE_FN unsigned operator()(const particle& each) const { return each.cell; }
};

/// The peer is told that cells have 20 bits.
void particles() {
  constexpr int size = full_size / 2;
  const auto unsorted = random_vector<unsigned>(size) | sl::views::enumerate | sl::transform(make_particle{}) |
                        sl::to<sl::device_vector>();
  auto x = unsorted;
  auto out = unsorted;
  auto theirs = unsorted;
  sl::device_vector<unsigned> room(4 * std::size_t{size});
  const auto peer = cub_call(
      [&](void* scratch, std::size_t& bytes) {
        cub::DoubleBuffer<unsigned> cells(room.data(), room.data() + size);
        cub::DoubleBuffer<unsigned> order(room.data() + (2 * size), room.data() + (3 * size));
        const int count = scratch == nullptr ? 0 : size;
        thrust::transform(thrust::cuda::par_nosync, unsorted.data(), unsorted.data() + count, cells.Current(),
                          cell_of{});
        thrust::sequence(thrust::cuda::par_nosync, order.Current(), order.Current() + count);
        const auto status = cub::DeviceRadixSort::SortPairs(scratch, bytes, cells, order, size, 0, 20);
        thrust::gather(thrust::cuda::par_nosync, order.Current(), order.Current() + count, unsorted.data(),
                       theirs.data());
        return status;
      },
      "CUB and a gather");
  const auto is_right = [&](const auto& ours) {
    return thrust::equal(thrust::device, ours.data(), ours.data() + size, theirs.data());
  };
  compare({"28-byte structs by cell, into a destination",
           [&] { sl::sort(unsorted, out, sl::by(cell_of{})); },
           {peer},
           [&] { return is_right(out); }});
  compare({"28-byte structs by cell, in place",
           [&] { sl::sort(x, sl::by(cell_of{})); },
           {peer},
           [&] { return is_right(x); },
           [&] { x = unsorted; }});
}

void with_values() {
  const auto unsorted = random_vector<unsigned>(full_size);
  auto keys = unsorted;
  auto values = unsorted;
  sl::device_vector<unsigned> room(2 * std::size_t{full_size});
  const auto peer = cub_call([&](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<unsigned> both_keys(keys.data(), room.data());
    cub::DoubleBuffer<unsigned> both_values(values.data(), room.data() + full_size);
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values, full_size);
  });
  const auto check = [&] {
    return std::ranges::is_sorted(sl::to_host(keys)) && agree(keys.data(), values.data(), full_size);
  };
  compare({"32-bit keys with 32-bit values",
           [&] { sl::sort_by_key(keys, values); },
           {peer},
           check,
           [&] { values = keys = unsorted; }});
}

const suite radix_sorts("radix_sorts", [] {
  of_floats();
  of_integers();
  with_values();
  particles();
});

} // namespace
} // namespace bench
