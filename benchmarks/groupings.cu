// Several statistics in one pass, sums by sparse key, and other reductions by bin and by key.
#include "data.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>

namespace bench {
namespace {

constexpr int hundred_million = 100'000'000;

void statistics() {
  const auto x = random_vector<float>(hundred_million);
  const auto all = sl::fanout(sl::count, sl::minimum, sl::maximum, sl::moments);
  decltype(x | all) found;
  const auto is_right = [&] {
    const auto [count, least, greatest, moments] = found;
    const auto over_all = [&](auto init, auto op) {
      return thrust::reduce(cached(), x.data(), x.data() + x.size(), init, op);
    };
    return count == x.size() && least == over_all(1.F, cuda::minimum<>{}) &&
           greatest == over_all(0.F, cuda::maximum<>{}) &&
           close(moments.mean, over_all(0.0, std::plus<>{}) / hundred_million) &&
           std::abs((12 * moments.variance()) - 1) < 1e-3;
  };
  compare({"count, minimum, maximum and moments",
           [&] { found = x | all; },
           {limit(x.size() * sizeof(float), 0)},
           is_right});
}

/// `key_of(random)` makes each key from 32 random bits.
template <class KeyOf> void sums_by_key(const std::string& name, KeyOf key_of) {
  using key = std::uint64_t;
  constexpr int n = hundred_million;
  const auto keys = random_vector<unsigned>(n, 1) | sl::transform(key_of) | sl::to<sl::device_vector<key>>();
  const auto values = random_vector<float>(n, 2);
  std::pair<sl::device_vector<key>, sl::device_vector<float>> ours;
  const auto first = [] SLUICE_FN(key k, float) { return k; };
  const auto by_sluice = [&] {
    ours = sl::views::zip(keys, values) | sl::per_key(first, sl::views::elements<1> | sl::sum);
  };

  sl::device_vector<key> sorted_keys(n);
  sl::device_vector<float> sorted_values(n);
  sl::device_vector<key> different(n);
  sl::device_vector<float> sums(n);
  sl::device_vector<int> count(1);
  const contender sort = cub_call([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), sorted_keys.data(), values.data(),
                                           sorted_values.data(), n);
  });
  const contender reduce = cub_call([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted_keys.data(), different.data(), sorted_values.data(),
                                          sums.data(), count.data(), std::plus<>{}, n);
  });
  const auto by_cub = [&] {
    sort.run();
    reduce.run();
  };
  const auto is_right = [&] {
    const std::size_t groups = ours.first.size();
    return std::cmp_equal(groups, count[0].get()) && agree(ours.first.data(), different.data(), groups) &&
           agree(ours.second.data(), sums.data(), groups);
  };
  compare({"sums by " + name, by_sluice, {limit(n * (sizeof(key) + sizeof(float)), 0), {"CUB", by_cub}}, is_right});
}

/// One of `count` keys, which are `step` apart. Of every 1,000, `equal` are all the same one.
struct spaced_keys {
  unsigned count;
  std::uint64_t step;
  unsigned equal = 0;

  SLUICE_FN std::uint64_t operator()(unsigned random) const {
    return random_at<unsigned>{3}(random) % 1000 < equal ? 0 : (random % count) * step;
  }
};

/// Other reductions, on keys that are numbered from 0.
void others_by_key(unsigned count) {
  constexpr int n = hundred_million;
  const auto keys =
      random_vector<unsigned>(n, 1) | sl::transform(spaced_keys{count, 1}) | sl::to<sl::device_vector<int>>();
  const auto values = random_vector<float>(n, 2);
  const auto rows = sl::views::zip(keys, values);
  const auto first = [] SLUICE_FN(int key, float) { return key; };
  const auto moments = sl::views::elements<1> | sl::moments;
  const std::string name = " by " + std::to_string(count);
  const contender both_columns = limit(n * (sizeof(int) + sizeof(float)), 0);

  sl::device_vector<sl::moments_of<float>> found;
  const auto has_all = [&] {
    const auto count_of = [] SLUICE_FN(const sl::moments_of<float>& group) { return group.count; };
    return found.size() == count && thrust::transform_reduce(cached(), found.data(), found.data() + count, count_of,
                                                             std::size_t{0}, std::plus<>{}) == n;
  };
  compare({"moments" + name + " bins",
           [&] { found = rows | sl::per_bin(count, first, moments); },
           {both_columns},
           has_all});
  compare({"moments" + name + " keys",
           [&] { found = (rows | sl::per_key(first, moments)).second; },
           {both_columns},
           has_all});

  sl::device_vector<int> different;
  compare({"distinct" + name + " keys",
           [&] { different = sl::distinct(keys); },
           {limit(n * sizeof(int), 0)},
           [&] { return different.size() == count && std::cmp_equal(different[count - 1].get(), count - 1); }});
}

const suite groupings("groupings", [] {
  statistics();
  for (const unsigned count : {100, 1000, 100'000, 1'000'000, 20'000'000}) {
    const std::string name = std::to_string(count) + " keys, ";
    constexpr std::uint64_t sparse = 0xD134'2543'DE82'EF95;
    sums_by_key(name + "sparse", spaced_keys{count, sparse});
    sums_by_key(name + "sequential", spaced_keys{count, 1});
    sums_by_key(name + "multiples of 2^32", spaced_keys{count, std::uint64_t{1} << 32U});
    sums_by_key(name + "99% equal", spaced_keys{count, sparse, 990});
  }
  for (const unsigned count : {10, 1000, 100'000, 1'000'000}) {
    others_by_key(count);
  }
});

} // namespace
} // namespace bench
