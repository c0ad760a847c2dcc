// Sorts of rows and segments, beside the memory limit and CUB's segmented sort.
#include "data.hpp"

#include <cub/device/device_segmented_sort.cuh>

namespace bench {
namespace {

constexpr std::size_t all_floats = (gibibyte / sizeof(float)) - 1001;

/// With `cols`, the segments are rows.
void in_groups(const std::string& name, const sl::device_vector<float>& x, const std::vector<int>& ends,
               std::size_t cols = 0) {
  const sl::device_vector<int> offsets(ends);
  const auto size = static_cast<std::size_t>(ends.back());
  sl::device_vector<float> ours(all_floats);
  sl::device_vector<float> theirs(all_floats);
  const auto sort = [&] {
    if (cols == 0) {
      sl::per_segment(offsets, sl::sort)(x, ours);
    } else {
      sl::per_row(sl::sort)(row_layout{cols}.over(x), row_layout{cols}.over(ours));
    }
  };
  const auto cub_sort = cub_call([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, x.data(), theirs.data(), ends.back(),
                                                    static_cast<int>(ends.size()) - 1, offsets.data(),
                                                    offsets.data() + 1);
  });
  compare({"sort " + name, sort, {limit(4 * size, 4 * size), cub_sort}, [&] {
             return thrust::equal(thrust::device, ours.data(), ours.data() + size, theirs.data());
           }});

  if (cols == 30 || cols == 1000) {
    sl::device_vector<sl::index_t> places(all_floats);
    const sl::pitched_view order(places.data(), size / cols, cols);
    const auto check = [&] {
      const auto first_row = sl::to_host(x | sl::views::gather(order.row(0)));
      return first_row == sl::to_host(theirs.subspan(0, cols));
    };
    compare({"argsort " + name,
             [&] { sl::per_row(sl::argsort)(row_layout{cols}.over(x), order); },
             {limit(4 * size, 8 * size)},
             check});
  }
}

void run_short_sorts() {
  const auto x = random_vector<float>(all_floats);
  for (const int cols : {8, 30, 100, 1000, 4000, 20'000, 128'256}) {
    std::vector<int> ends;
    for (int end = 0; end <= static_cast<int>(all_floats); end += cols) {
      ends.push_back(end);
    }
    in_groups("rows of " + std::to_string(cols), x, ends, cols);
  }
  in_groups("segments of about 50", x, even_offsets(50, all_floats));
  in_groups("segments, power law 1", x, power_law_offsets(1, all_floats));
}

const suite short_sorts("short_sorts", run_short_sorts);

} // namespace
} // namespace bench
