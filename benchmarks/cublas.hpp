// cuBLAS as a peer.
#pragma once

#include "harness.hpp"

#include <cublas_v2.h>

namespace bench {

/// c = a b, where each is stored row by row with no padding.
struct gemm {
  int rows;
  int cols;
  int depth;
  bool b_transposed; ///< Whether `b` holds the transpose.
  cudaDataType_t operands;
  cudaDataType_t result;
  cublasComputeType_t compute;
  const void* a;
  const void* b;
  void* c;
  int batches = 1; ///< They follow each other with no gap.
};

/// The fastest of cublasGemmEx and the algorithms that cuBLASLt suggests, with its workspace allocated beforehand.
contender cublas_call(const gemm& work);

} // namespace bench
