sluice_add_program(benchmarks cuda
  examples.cu harness.cpp latency.cu limit.cu past_thrust.cu scaling.cu scans.cu streaming.cu two_dimensions.cu
  vocabulary.cu)

target_sources(benchmarks PRIVATE cublas.cpp matmul.cu nearest_neighbour.cu)
target_link_libraries(benchmarks PRIVATE CUDA::cublas CUDA::cublasLt)
