// top_k beside the memory limit, quantiles beside a sort, and the k nearest beside the nearest.
#include "data.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <thrust/count.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace bench {
namespace {

/// Whether the list is the top of the stable sort, by the STL.
template <class T> bool is_top_of(const std::vector<T>& values, const std::vector<sl::indexed<T>>& found) {
  const auto precedes = [&](sl::index_t a, sl::index_t b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  };
  std::vector<sl::index_t> expected(found.size());
  std::ranges::partial_sort_copy(std::views::iota(sl::index_t{0}, std::ssize(values)), expected, precedes);
  return std::ranges::equal(found, expected, {}, &sl::indexed<T>::index);
}

struct precedes_entry {
  const float* x;
  sl::indexed<float> one;
  SLUICE_FN bool operator()(sl::index_t i) const { return x[i] > one.value || (x[i] == one.value && i < one.index); }
};

/// The same for a long input, by Thrust: as many elements precede each entry as the list says.
bool is_top_of(const sl::device_vector<float>& values, const std::vector<sl::indexed<float>>& found) {
  const auto rank_of = [&](sl::indexed<float> one) {
    return thrust::count_if(thrust::device, thrust::counting_iterator<sl::index_t>(0),
                            thrust::counting_iterator(std::ssize(values)), precedes_entry{values.data(), one});
  };
  return std::ranges::all_of(std::views::iota(sl::index_t{0}, std::ssize(found)),
                             [&](sl::index_t i) { return rank_of(found[i]) == i; });
}

/// It checks the last row.
template <class T>
void of_rows(const std::string& name, const sl::device_vector<T>& x, std::size_t cols, std::size_t k) {
  const sl::pitched_view m(x.data(), x.size() / cols, cols);
  sl::device_matrix<sl::indexed<T>> best(m.rows(), k);
  compare({"top " + std::to_string(k) + " of " + name + "rows of " + std::to_string(cols),
           [&] { sl::per_row(sl::top_k(k))(m, best); },
           {limit(m.size() * sizeof(T), best.size() * sizeof(sl::indexed<T>))},
           [&] { return is_top_of(sl::to_host(m.row(m.rows() - 1)), sl::to_host(best.view().row(m.rows() - 1))); }});
}

void of_all(const std::string& name, const sl::device_vector<float>& x, std::size_t k) {
  sl::device_vector<sl::indexed<float>> best(k);
  compare({"top " + std::to_string(k) + " of 1 GiB" + name,
           [&] { sl::top_k(x, best, k); },
           {limit(x.size() * sizeof(float), 0)},
           [&] { return is_top_of(x, sl::to_host(best)); }});
}

void in_other_groups(const sl::device_vector<float>& x) {
  const auto values = sl::to_host(x.subspan(0, 10'000));
  const sl::device_vector<int> offsets(even_offsets(50, x.size()));
  sl::device_matrix<sl::indexed<float>> best(offsets.size() - 1, 2);
  compare({"top 2 of segments of about 50",
           [&] { sl::per_segment(offsets, sl::top_k(2))(x, best); },
           {limit(x.size() * sizeof(float), best.size() * sizeof(sl::indexed<float>))},
           [&] {
             return is_top_of(std::vector(values.begin(), values.begin() + offsets[1]),
                              sl::to_host(best.view().row(0)));
           }});

  const auto m = row_layout{4096}.over(x);
  best = sl::device_matrix<sl::indexed<float>>(10, m.cols());
  compare({"top 10 of 4096 columns",
           [&] { sl::per_col(sl::top_k(10))(m, best); },
           {limit(m.size() * sizeof(float), 0)},
           [&] { return is_top_of(sl::to_host(m.col(1)), sl::to_host(best.view().col(1))); }});

  const auto half = x | sl::compact([] SLUICE_FN(float v) { return v < 0.5F; });
  sl::device_vector<sl::indexed<float>> list(100);
  compare({"top 100 of 1 GiB, through a filter",
           [&] { sl::top_k(half, list, 100); },
           {limit(x.size() * sizeof(float), 0)},
           [&] { return is_top_of(half | sl::to<sl::device_vector>(), sl::to_host(list)); }});
}

void top_k() {
  auto x = random_vector<float>((gibibyte / sizeof(float)) - 1001);
  of_all("", x, 100);
  of_all("", x, 1000);
  for (const std::size_t cols : {1000, 4000, 20'000, 128'256}) {
    of_rows("", x, cols, 10);
    of_rows("", x, cols, 50);
  }
  of_rows("", x, 64, 2);
  of_rows("", x, 256, 8);
  of_rows("bfloat16 ", x | sl::to<sl::device_vector<__nv_bfloat16>>(), 128'256, 50);
  in_other_groups(x);

  sl::views::iota(x.size()) | sl::into(x);
  of_all(", ascending", x, 100);
  of_all(", ascending", x, 1000);
  of_rows("ascending ", x, 1000, 10);
  of_rows("ascending ", x, 4000, 50);
  sl::views::iota(x.size()) | sl::views::reverse | sl::into(x);
  of_all(", descending", x, 100);
  sl::fill(x, 1);
  of_all(", all equal", x, 100);
  of_all(", all equal", x, 1000);
  of_rows("equal ", x, 1000, 10);
}

void quantiles() {
  const auto x = random_vector<float>(100'000'000);
  auto sorted = x;
  auto ours = x;
  sl::device_vector<double> found(3);
  const auto cub_sort = cub_call([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, x.data(), sorted.data(), static_cast<int>(x.size()));
  });
  compare({"three quantiles of 10^8 floats",
           [&] { sl::quantiles(x, found, {0.5, 0.9, 0.99}); },
           {{"sluice's sort", [&] { sl::sort(x, ours); }}, cub_sort},
           [&] { return close(found[0], sorted[x.size() / 2]) && close(found[2], sorted[x.size() / 100 * 99]); }});
}

struct distance {
  const float* norms;
  SLUICE_FN float operator()(sl::index_t /*query*/, sl::index_t j, float dot) const { return norms[j] - (2 * dot); }
};

void nearest() {
  constexpr std::size_t depth = 128;
  constexpr std::size_t known = 1 << 20;
  const auto halves = [=](std::size_t rows, int seed) {
    return random_vector<float>(rows * depth, seed) | sl::views::as_matrix(rows, depth) |
           sl::to<sl::device_matrix<__half>>();
  };
  const auto q = halves(1024, 1);
  auto x = halves(known, 2);
  auto norms = x | sl::transform([] SLUICE_FN(float v) { return v * v; }) | sl::per_row(sl::sum);
  const auto distances =
      sl::views::matmul(q, sl::views::transpose(x)) | sl::views::transform_indexed(distance{norms.data()});
  sl::device_vector<sl::indexed<float>> best(q.rows());
  const auto of_k = [&](std::size_t k, const std::string& scores) {
    sl::device_matrix<sl::indexed<float>> found(q.rows(), k);
    compare({"the " + std::to_string(k) + " nearest of 2^20" + scores,
             [&] { sl::per_row(sl::bottom_k(k))(distances, found); },
             {{"the nearest", [&] { sl::per_row(sl::argmin)(distances, best); }}},
             [&] { return sl::to_host(found.view().col(0)) == sl::to_host(best); }});
  };
  of_k(1, "");
  of_k(10, "");
  of_k(100, "");
  sl::fill(x, __half(0));
  sl::views::iota(known) | sl::views::reverse | sl::into(norms);
  of_k(10, ", ever nearer");
  sl::fill(norms, 0);
  of_k(10, ", all as near");
}

const suite selections("selections", [] {
  top_k();
  quantiles();
  nearest();
});

} // namespace
} // namespace bench
