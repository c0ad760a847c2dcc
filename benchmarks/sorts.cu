// The merge sort beside CUB's.
#include "data.hpp"

#include <cub/device/device_merge_sort.cuh>

namespace bench {
namespace {

/// No sort can see through it.
struct own_less {
  template <class T> SLUICE_FN bool operator()(T a, T b) const { return a < b; }
  SLUICE_FN bool operator()(const particle& a, const particle& b) const { return a.cell < b.cell; }
};

/// `ours(x)` and `theirs(scratch, bytes, data)` each sort a copy of `unsorted`.
template <class T, class Ours, class Theirs>
void compare_sorts(const std::string& name, const sl::device_vector<T>& unsorted, Ours ours, Theirs theirs) {
  sl::device_vector<T> x = unsorted;
  sl::device_vector<T> y = unsorted;
  const auto check = [&] {
    ours(x);
    cub_call([&](void* scratch, std::size_t& bytes) { return theirs(scratch, bytes, y.data()); }).run();
    return thrust::equal(thrust::device, x.data(), x.data() + x.size(), y.data());
  };
  const auto restore = [&] {
    x = unsorted;
    y = unsorted;
  };
  compare({name,
           [&] { ours(x); },
           {cub_call([&](void* scratch, std::size_t& bytes) { return theirs(scratch, bytes, y.data()); })},
           [&] { return restore(), check(); },
           restore});
}

template <class T> void whole(const std::string& name, const sl::device_vector<T>& unsorted) {
  compare_sorts(
      "merge sort, " + name, unsorted, [](auto& x) { sl::sort(x, own_less{}); },
      [&](void* scratch, std::size_t& bytes, T* data) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, data, static_cast<int>(unsorted.size()),
                                                    own_less{});
      });
}

void with_values(const sl::device_vector<float>& unsorted) {
  sl::device_vector<int> values(unsorted.size());
  compare_sorts(
      "merge sort, floats with int32 values", unsorted, [&](auto& x) { sl::sort_by_key(x, values, own_less{}); },
      [&](void* scratch, std::size_t& bytes, float* data) {
        return cub::DeviceMergeSort::StableSortPairs(scratch, bytes, data, values.data(),
                                                     static_cast<int>(values.size()), own_less{});
      });
}

void run_sorts() {
  constexpr std::size_t floats = (gibibyte / sizeof(float)) - 1001;
  for (const std::size_t size : {std::size_t{1} << 20U, std::size_t{1} << 24U, floats}) {
    whole(std::to_string(size) + " floats", random_vector<float>(size));
  }
  whole("doubles", random_vector<double>(floats / 2));
  with_values(random_vector<float>(floats / 2));
  whole("structs of 28 bytes", random_vector<unsigned>(floats / 7) | sl::views::enumerate |
                                   sl::transform(make_particle{}) | sl::to<sl::device_vector>());
}

const suite sorts("sorts", run_sorts);

} // namespace
} // namespace bench
