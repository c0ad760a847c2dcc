#include "cublas.hpp"

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::size_t workspace_bytes = std::size_t{64} << 20U;

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
  }
}

struct library {
  cublasHandle_t blas = nullptr;
  cublasLtHandle_t light = nullptr;
  void* workspace = nullptr;

  library() {
    require(cublasCreate(&blas));
    require(cublasLtCreate(&light));
    bench::require(cudaMalloc(&workspace, workspace_bytes));
  }

  static const library& get() {
    static const library shared;
    return shared;
  }
};

cudaDataType_t scale_type(const gemm& work) {
  return work.result == CUDA_R_64F || work.result == CUDA_R_32I ? work.result : CUDA_R_32F;
}

/// 0 or 1, in the type of the scale.
const void* constant(const gemm& work, int value) {
  static constexpr std::array floats{0.F, 1.F};
  static constexpr std::array doubles{0., 1.};
  static constexpr std::array ints{0, 1};
  switch (scale_type(work)) {
  case CUDA_R_64F:
    return &doubles.at(value);
  case CUDA_R_32I:
    return &ints.at(value);
  default:
    return &floats.at(value);
  }
}

// cuBLAS reads matrices column by column, so it is asked for the transposed product, b' a'.
cublasOperation_t b_operation(const gemm& work) { return work.b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }
int b_stride(const gemm& work) { return work.b_transposed ? work.depth : work.cols; }

std::function<void()> through_gemm_ex(const gemm& work) {
  const auto elements = [](long long rows, int cols) { return rows * cols; };
  if (work.batches > 1) {
    return [=] {
      require(cublasGemmStridedBatchedEx(
          library::get().blas, b_operation(work), CUBLAS_OP_N, work.cols, work.rows, work.depth, constant(work, 1),
          work.b, work.operands, b_stride(work), elements(work.depth, work.cols), work.a, work.operands, work.depth,
          elements(work.rows, work.depth), constant(work, 0), work.c, work.result, work.cols,
          elements(work.rows, work.cols), work.batches, work.compute, CUBLAS_GEMM_DEFAULT));
    };
  }
  return [work] {
    require(cublasGemmEx(library::get().blas, b_operation(work), CUBLAS_OP_N, work.cols, work.rows, work.depth,
                         constant(work, 1), work.b, work.operands, b_stride(work), work.a, work.operands, work.depth,
                         constant(work, 0), work.c, work.result, work.cols, work.compute, CUBLAS_GEMM_DEFAULT));
  };
}

std::vector<std::function<void()>> through_light(const gemm& work) {
  cublasLtMatmulDescOpaque_t operation{};
  require(cublasLtMatmulDescInit(&operation, work.compute, scale_type(work)));
  const cublasOperation_t turn = b_operation(work);
  require(cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, &turn, sizeof turn));
  const auto layout = [&](cudaDataType_t type, int stride, int lines) {
    cublasLtMatrixLayoutOpaque_t described{};
    require(cublasLtMatrixLayoutInit(&described, type, stride, lines, stride));
    const std::int64_t elements = std::int64_t{stride} * lines;
    require(cublasLtMatrixLayoutSetAttribute(&described, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &work.batches,
                                             sizeof work.batches));
    require(cublasLtMatrixLayoutSetAttribute(&described, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &elements,
                                             sizeof elements));
    return described;
  };
  auto a = layout(work.operands, work.depth, work.rows);
  auto b = layout(work.operands, b_stride(work), work.b_transposed ? work.cols : work.depth);
  auto c = layout(work.result, work.cols, work.rows);

  cublasLtMatmulPreferenceOpaque_t preference{};
  require(cublasLtMatmulPreferenceInit(&preference));
  require(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
                                               sizeof workspace_bytes));
  std::array<cublasLtMatmulHeuristicResult_t, 3> suggested{};
  int count = 0; // It stays 0 for a product that cuBLASLt refuses.
  cublasLtMatmulAlgoGetHeuristic(library::get().light, &operation, &b, &a, &c, &c, &preference, suggested.size(),
                                 suggested.data(), &count);

  std::vector<std::function<void()>> ways;
  ways.reserve(count);
  for (int i = 0; i < count; ++i) {
    ways.emplace_back([=, algorithm = suggested.at(i).algo]() mutable {
      require(cublasLtMatmul(library::get().light, &operation, constant(work, 1), work.b, &b, work.a, &a,
                             constant(work, 0), work.c, &c, work.c, &c, &algorithm, library::get().workspace,
                             workspace_bytes, nullptr));
    });
  }
  return ways;
}

} // namespace

contender cublas_call(const gemm& work) {
  using clock = std::chrono::steady_clock;
  std::vector<std::function<void()>> ways = through_light(work);
  ways.push_back(through_gemm_ex(work));
  std::vector<clock::duration> best(ways.size(), clock::duration::max());
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const clock::time_point start = clock::now();
      ways[i]();
      bench::require(cudaStreamSynchronize(nullptr));
      best[i] = std::min(best[i], clock::now() - start);
    }
  }
  return {"cuBLAS", ways[std::ranges::min_element(best) - best.begin()]};
}

} // namespace bench
