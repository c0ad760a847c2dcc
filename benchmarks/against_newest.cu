// Against the newest CUB. It is built only where that has been given.
#include "data.hpp"
#include "newest/cub.hpp"

namespace bench {
namespace {

struct less_than {
  float limit;
  SLUICE_FN bool operator()(float v) const { return v < limit; }
};

/// `call(scratch, bytes)`.
template <class Call> contender newest(Call call) { return cub_call(call, newest_cub::name()); }

void run_against_newest() {
  constexpr int size = static_cast<int>(gibibyte / sizeof(float)) - 1001;
  auto x = random_vector<float>(size);
  sl::device_vector<float> ours(size);
  sl::device_vector<float> theirs(size);
  sl::device_vector<int> number(1);

  for (const int place : {size - 1, size / 10, 1000}) {
    x[place] = -1;
    sl::index_t found = 0;
    compare({"find_if, at element " + std::to_string(place),
             [&] { found = sl::find_if(x, less_than{0}); },
             {newest([&](void* scratch, std::size_t& bytes) {
               return newest_cub::find_negative(scratch, bytes, x.data(), size, number.data());
             })},
             [&] { return found == place && number[0] == place; }});
    x[place] = 0;
  }

  float total = 0;
  compare({"sum float",
           [&] { total = sl::sum(x); },
           {newest([&](void* scratch, std::size_t& bytes) {
             return newest_cub::sum(scratch, bytes, x.data(), size, theirs.data());
           })},
           [&] { return close(total, theirs[0]); }});

  std::size_t kept = 0;
  compare({"compact float, keeping 50%",
           [&] { kept = sl::compact(x, ours, less_than{0.5F}); },
           {newest([&](void* scratch, std::size_t& bytes) {
             return newest_cub::keep_below(scratch, bytes, x.data(), size, 0.5F, theirs.data(), number.data());
           })},
           [&] { return number[0] == static_cast<int>(kept) && agree(ours.data(), theirs.data(), kept); }});

  compare({"scan float",
           [&] { sl::inclusive_scan(x, ours); },
           {newest([&](void* scratch, std::size_t& bytes) {
             return newest_cub::scan(scratch, bytes, x.data(), size, theirs.data());
           })},
           [&] { return agree(ours.data(), theirs.data(), size); }});

  const sl::device_vector<int> offsets(power_law_offsets(0.8, size));
  const int segments = static_cast<int>(offsets.size()) - 1;
  compare({"segment scans, power law 0.8",
           [&] { sl::per_segment(offsets, sl::inclusive_scan)(x, ours); },
           {newest([&](void* scratch, std::size_t& bytes) {
             return newest_cub::scan_segments(scratch, bytes, x.data(), offsets.data(), segments, theirs.data());
           })},
           [&] { return agree(ours.data(), theirs.data(), size); }});

  const sl::device_vector<int> short_offsets(even_offsets(50, size));
  compare({"segment sorts, about 50",
           [&] { sl::per_segment(short_offsets, sl::sort)(x, ours); },
           {newest([&](void* scratch, std::size_t& bytes) {
             return newest_cub::sort_segments(scratch, bytes, x.data(), size, short_offsets.data(),
                                              static_cast<int>(short_offsets.size()) - 1, theirs.data());
           })},
           [&] { return thrust::equal(thrust::device, ours.data(), ours.data() + size, theirs.data()); }});
}

const suite against_newest("newest_cub", run_against_newest);

} // namespace
} // namespace bench
