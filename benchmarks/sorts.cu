// The merge sort beside CUB's, and sorts of rows and segments beside CUB's segmented sort.
#include "data.hpp"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace bench {
namespace {

struct particle {
  unsigned cell;
  float state[6];

  SLUICE_FN friend bool operator==(const particle& a, const particle& b) {
    return a.cell == b.cell && a.state[0] == b.state[0];
  }
};

struct make_particle {
  SLUICE_FN particle operator()(sl::index_t i, unsigned bits) const { return {bits >> 12U, {static_cast<float>(i)}}; }
};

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

void in_groups(const std::string& name, const sl::device_vector<float>& unsorted, const std::vector<int>& ends,
               std::size_t cols = 0) {
  const sl::device_vector<int> offsets(ends);
  const auto ours = [&](auto& x) {
    if (cols == 0) {
      x | sl::per_segment(offsets, sl::sort);
    } else {
      row_layout{cols}.over(x) | sl::per_row(sl::sort);
    }
  };
  compare_sorts("sort " + name, unsorted, ours, [&](void* scratch, std::size_t& bytes, float* data) {
    return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, unsorted.data(), data, ends.back(),
                                                    static_cast<int>(ends.size()) - 1, offsets.data(),
                                                    offsets.data() + 1);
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

  const auto x = random_vector<float>(floats);
  for (const int cols : {8, 30, 1000, 128'256}) {
    std::vector<int> ends;
    for (int end = 0; end <= static_cast<int>(floats); end += cols) {
      ends.push_back(end);
    }
    in_groups("rows of " + std::to_string(cols), x, ends, cols);
  }
  in_groups("segments, power law 1", x, power_law_offsets(1, floats));
}

const suite sorts("sorts", run_sorts);

} // namespace
} // namespace bench
