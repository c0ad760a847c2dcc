sluice_add_program(benchmarks cuda
  by_index.cu examples.cu harness.cpp iterators_computed.cu iterators_indirect.cu iterators_zipped.cu
  latency.cu limit.cu past_thrust.cu scaling.cu scans.cu sorts.cu streaming.cu two_dimensions.cu vocabulary.cu)

target_sources(benchmarks PRIVATE cublas.cpp matmul.cu nearest_neighbour.cu)
target_link_libraries(benchmarks PRIVATE CUDA::cublas CUDA::cublasLt)

add_library(vision_library MODULE)
sluice_add_sources(vision_library cuda vision_library.cu)
set_target_properties(vision_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
