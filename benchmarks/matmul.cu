// matmul beside cuBLAS: its speed, and the error of each precision.
#include "cublas.hpp"
#include "data.hpp"

#include <thrust/inner_product.h>

#include <cstdio>

namespace bench {
namespace {

struct sizes {
  int rows;
  int cols;
  int depth;

  [[nodiscard]] std::string name() const {
    return std::to_string(rows) + "x" + std::to_string(cols) + "x" + std::to_string(depth);
  }
};

constexpr sizes cube(int side) { return {side, side, side}; }

template <class T> constexpr cudaDataType_t type_code = CUDA_R_32F;
template <> constexpr cudaDataType_t type_code<double> = CUDA_R_64F;
template <> constexpr cudaDataType_t type_code<__half> = CUDA_R_16F;
template <> constexpr cudaDataType_t type_code<__nv_bfloat16> = CUDA_R_16BF;
template <> constexpr cudaDataType_t type_code<std::int8_t> = CUDA_R_8I;
template <> constexpr cudaDataType_t type_code<int> = CUDA_R_32I;

/// Floats from -1 to 1, and integers over their whole range.
template <class T> struct signed_at {
  std::uint64_t seed;

  SLUICE_FN T operator()(sl::index_t i) const {
    if constexpr (std::integral<T>) {
      return random_at<T>{seed}(i);
    } else {
      return static_cast<T>((2 * random_at<float>{seed}(i)) - 1);
    }
  }
};

/// A matrix with no padding, so that an odd shape has an odd pitch.
template <class T> struct dense {
  sl::device_vector<T> elements;
  sl::pitched_view<T> view;

  dense(std::size_t rows, std::size_t cols) : elements(rows * cols), view(elements.data(), rows, cols) {}
  template <class At> dense(std::size_t rows, std::size_t cols, At at) : dense(rows, cols) {
    sl::transform(sl::views::iota(elements.size()), elements, at);
  }
};

struct squared_gap {
  double weight; ///< With 0, it gives the square of the second.

  SLUICE_FN double operator()(double x, double y) const { return ((weight * x) - y) * ((weight * x) - y); }
};

/// Everything is compared in double, so that Thrust's reduction is compiled once.
template <class T> dense<double> widened(const dense<T>& narrow) {
  dense<double> wide(narrow.view.rows(), narrow.view.cols());
  sl::copy(narrow.elements, wide.elements);
  return wide;
}

/// |x - y| / |y|, through Thrust.
double relative_error(const dense<double>& x, const dense<double>& y) {
  const auto total = [&](squared_gap term) {
    return thrust::inner_product(thrust::device, x.view.data(), x.view.data() + x.view.size(), y.view.data(), 0.,
                                 cuda::std::plus<>{}, term);
  };
  return std::sqrt(total({1}) / total({0}));
}

/// One way to multiply, in sluice's terms and in cuBLAS's.
struct method {
  const char* name;
  cublasComputeType_t compute;
  double tolerance;
  sl::precision precision = sl::precision::full;
  bool b_transposed = false;
};

template <class T, class C> gemm gemm_for(sizes s, const method& how, dense<T>& a, dense<T>& b, dense<C>& c) {
  return {s.rows,       s.cols,      s.depth,       how.b_transposed, type_code<T>,
          type_code<C>, how.compute, a.view.data(), b.view.data(),    c.view.data()};
}

template <class T, class C> double compare_product(const method& how, sizes s) {
  dense<T> a(s.rows, s.depth, signed_at<T>{1});
  dense<T> b(how.b_transposed ? s.cols : s.depth, how.b_transposed ? s.depth : s.cols, signed_at<T>{2});
  dense<C> ours(s.rows, s.cols);
  dense<C> theirs(s.rows, s.cols);
  const auto multiply = [&] {
    how.b_transposed ? sl::matmul(a.view, sl::views::transpose(b.view), ours.view, how.precision)
                     : sl::matmul(a.view, b.view, ours.view, how.precision);
  };
  return compare(
      {std::string(how.name) + ", " + s.name(), multiply, {cublas_call(gemm_for(s, how, a, b, theirs))}, [&] {
         return relative_error(widened(ours), widened(theirs)) <= how.tolerance;
       }});
}

template <class T, class C = T> void products(const method& how, std::vector<double>& small_ratios) {
  for (const sizes s : {cube(512), cube(1024), sizes{16, 8192, 8192}, sizes{256, 256, 262'144}}) {
    small_ratios.push_back(compare_product<T, C>(how, s));
  }
  for (const sizes s :
       {cube(2048), cube(2560), cube(3000), cube(3072), cube(4096), cube(5000), cube(5120), cube(6144), cube(8192)}) {
    compare_product<T, C>(how, s);
  }
  if constexpr (!std::integral<T>) { // cuBLAS refuses bytes in rows of these lengths.
    compare_product<T, C>(how, {4095, 4097, 4093});
    compare_product<T, C>(how, {8192, 1, 8192});
  }
}

constexpr method full{"float", CUBLAS_COMPUTE_32F, 1e-4};
constexpr method split{"float split", CUBLAS_COMPUTE_32F, 1e-4, sl::precision::split};
constexpr method tf32{"tf32", CUBLAS_COMPUTE_32F_FAST_TF32, 2e-3, sl::precision::tf32};
constexpr method doubles{"double", CUBLAS_COMPUTE_64F, 1e-12};

constexpr method transposed(method how, const char* name) {
  how.name = name;
  how.b_transposed = true;
  return how;
}

/// cuBLAS has no such product, so the peer is its SGEMM of the same size.
void min_plus() {
  constexpr sizes s = cube(4096);
  dense<float> a(s.rows, s.depth, signed_at<float>{1});
  dense<float> ours(s.rows, s.cols);
  dense<float> theirs(s.rows, s.cols);
  const sl::semiring shortest{cuda::minimum<>{}, cuda::std::plus<>{}, INFINITY};
  const auto check = [&] {
    const std::vector<float> row = sl::to_host(a.view.row(s.rows - 1));
    const std::vector<float> all = sl::to_host(a.view);
    std::vector<float> least(s.cols, INFINITY);
    for (std::size_t i = 0; i < all.size(); ++i) {
      least[i % s.cols] = std::min(least[i % s.cols], row[i / s.cols] + all[i]);
    }
    return least == sl::to_host(ours.view.row(s.rows - 1));
  };
  compare({"min-plus, " + s.name(),
           [&] { sl::matmul(a.view, a.view, ours.view, shortest); },
           {{"SGEMM", cublas_call(gemm_for(s, full, a, a, theirs)).run}},
           check});
}

const suite speed("matmul", [] {
  constexpr method bytes{"int8", CUBLAS_COMPUTE_32I, 0};
  std::vector<double> small;
  products<float>(full, small);
  products<float>(tf32, small);
  products<double>(doubles, small);
  products<__half>({"half", CUBLAS_COMPUTE_32F, 2e-3}, small);
  products<__nv_bfloat16>({"bfloat16", CUBLAS_COMPUTE_32F, 2e-2}, small);
  products<std::int8_t, int>(bytes, small);
  products<std::int8_t, int>(transposed(bytes, "int8 B transposed"), small);
  summarise("small, skinny and deep", small);
  std::vector<double> apart;
  products<float>(split, apart);
  products<float>(transposed(tf32, "tf32 B transposed"), apart);
  min_plus();
});

/// About 400 MB of each operand.
template <class T> double compare_batch(const method& how, int side) {
  const int count = std::min(400'000'000 / (side * side * static_cast<int>(sizeof(T))), 4'000'000);
  const auto stacked = static_cast<std::size_t>(count) * side;
  dense<T> a(stacked, side, signed_at<T>{1});
  dense<T> b(stacked, side, signed_at<T>{2});
  dense<T> ours(stacked, side);
  dense<T> theirs(stacked, side);
  gemm work = gemm_for(cube(side), how, a, b, theirs);
  work.batches = count;
  const std::size_t bytes = a.view.size() * sizeof(T);
  return compare({std::string(how.name) + ", " + std::to_string(count) + " of " + cube(side).name(),
                  [&] { sl::matmul(a.view, b.view, ours.view, sl::batch{count}); },
                  {cublas_call(work), limit(2 * bytes, bytes)},
                  [&] { return relative_error(widened(ours), widened(theirs)) <= how.tolerance; }});
}

const suite batches("matmul_batches", [] {
  std::vector<double> ratios;
  for (const int side : {3, 4, 5, 6, 8, 12, 16, 17, 24, 31, 32, 33, 48, 63, 64}) {
    ratios.push_back(compare_batch<float>(full, side));
    ratios.push_back(compare_batch<double>(doubles, side));
  }
  summarise("batches of floats and doubles", ratios);
  for (const int side : {8, 16, 32, 64}) {
    compare_batch<__half>({"half", CUBLAS_COMPUTE_32F, 2e-3}, side);
  }
});

struct gelu {
  SLUICE_FN float operator()(float value) const { return 0.5F * value * (1 + erff(value * 0.70710678F)); }
};
struct relu {
  SLUICE_FN float operator()(float value) const { return value > 0 ? value : 0; }
};

template <class Then> struct with_bias {
  sl::span<const float> bias;

  SLUICE_FN float operator()(sl::index_t /*row*/, sl::index_t col, float sum) const { return Then{}(sum + bias[col]); }
};

/// A layer of a network. The peer is sluice's own plain product, so a ratio of 0.8 is a quarter more time.
const suite epilogues("matmul_epilogues", [] {
  using half = __nv_bfloat16;
  const dense<half> x(8192, 2048, signed_at<half>{1});
  const dense<half> weights(8192, 2048, signed_at<half>{2});
  const auto bias = random_vector<float>(8192);
  const dense<half> out(8192, 8192);
  const dense<half> before(8192, 8192);
  const dense<half> plain(8192, 8192);
  const auto turned = sl::views::transpose(weights.view);
  const auto time = [&]<class Then>(const char* work, Then /*then*/, const auto& run) {
    const auto is_right = [&] {
      const dense<half> wanted(8192, 8192);
      plain.view | sl::views::transform_indexed(with_bias<Then>{bias}) | sl::into(wanted.view);
      return relative_error(widened(out), widened(wanted)) <= 2e-2;
    };
    compare({work, run, {{"the plain product", [&] { sl::matmul(x.view, turned, plain.view); }}}, is_right});
  };
  const auto biased =
      sl::views::matmul(x.view, turned) | sl::views::transform_indexed(with_bias<cuda::std::identity>{bias});
  time("bias and ReLU", relu{}, [&] { sl::matmul(x.view, turned, out.view, sl::epilogue{with_bias<relu>{bias}}); });
  time("bias and GELU", gelu{}, [&] { sl::matmul(x.view, turned, out.view, sl::epilogue{with_bias<gelu>{bias}}); });
  time("bias and GELU, keeping the values between", gelu{},
       [&] { biased | sl::views::tee(before.view) | sl::transform(gelu{}) | sl::into(out.view); });
});

enum class spread : std::uint8_t { normal, positive, badly_scaled };

/// Element `i` of a square operand. Badly scaled, its rows or columns range over 2^-40 to 2^40.
struct spread_at {
  spread kind;
  bool is_a;
  int side;

  SLUICE_FN float operator()(sl::index_t i) const {
    const float u = random_at<float>{is_a ? 1U : 2U}(i);
    const float normal = sqrtf(-2 * logf(1 - u)) * cosf(6.2831853F * random_at<float>{is_a ? 3U : 4U}(i));
    const auto exponent = static_cast<int>(80 * random_at<float>{5}(is_a ? i / side : i % side)) - 40;
    return kind == spread::positive ? u : ldexpf(normal, kind == spread::normal ? 0 : exponent);
  }
};

void print_errors(const char* name, spread kind, int side) {
  const sizes s = cube(side);
  dense<float> a(side, side, spread_at{kind, true, side});
  dense<float> b(side, side, spread_at{kind, false, side});
  dense<double> wide_a = widened(a);
  dense<double> wide_b = widened(b);
  dense<double> exact(side, side);

  cublas_call(gemm_for(s, doubles, wide_a, wide_b, exact)).run();

  dense<float> c(side, side);
  std::printf("%-13s %-15s", name, s.name().c_str());
  for (const method& how : {full, split, tf32}) {
    sl::matmul(a.view, b.view, c.view, how.precision);
    std::printf("  %s %.2e", how.name, relative_error(widened(c), exact));
  }
  for (const method& how : {full, tf32}) {
    cublas_call(gemm_for(s, how, a, b, c)).run();
    std::printf("  cuBLAS %s %.2e", how.name, relative_error(widened(c), exact));
  }
  std::printf("\n");
}

const suite errors("matmul_error", [] {
  for (const int side : {512, 1024, 2048, 4096}) {
    print_errors("normal", spread::normal, side);
    print_errors("positive", spread::positive, side);
    print_errors("badly scaled", spread::badly_scaled, side);
  }
});

} // namespace
} // namespace bench
