sluice_add_program(benchmarks cuda harness.cpp limit.cu streaming.cu scans.cu two_dimensions.cu)

target_sources(benchmarks PRIVATE cublas.cpp matmul.cu nearest_neighbour.cu)
target_link_libraries(benchmarks PRIVATE CUDA::cublas CUDA::cublasLt)
