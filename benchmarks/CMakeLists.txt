sluice_add_program(benchmarks cuda
  by_index.cu composed.cu examples.cu groupings.cu harness.cpp iterators_computed.cu iterators_indirect.cu
  iterators_zipped.cu latency.cu limit.cu past_thrust.cu queries.cu radix_sorts.cu rolling.cu scaling.cu scans.cu
  selections.cu short_sorts.cu sorts.cu stencils.cu streaming.cu two_dimensions.cu vocabulary.cu)

target_sources(benchmarks PRIVATE cublas.cpp matmul.cu nearest_neighbour.cu)
target_link_libraries(benchmarks PRIVATE CUDA::cublas CUDA::cublasLt)

target_sources(benchmarks PRIVATE npp.cpp)
if(TARGET CUDA::nppif)
  set_source_files_properties(npp.cpp PROPERTIES COMPILE_DEFINITIONS BENCH_HAS_NPP)
  target_link_libraries(benchmarks PRIVATE CUDA::nppif)
endif()

set(SLUICE_NEWEST_CCCL_DIR "" CACHE PATH "The folder that holds cub/ of CCCL 3.5 or later, as a peer in the benchmarks")
if(SLUICE_NEWEST_CCCL_DIR)
  add_library(newest_cub SHARED newest/cub.cu)
  target_include_directories(newest_cub PRIVATE "${SLUICE_NEWEST_CCCL_DIR}")
  set_target_properties(newest_cub PROPERTIES CUDA_VISIBILITY_PRESET hidden)
  target_sources(benchmarks PRIVATE against_newest.cu)
  target_link_libraries(benchmarks PRIVATE newest_cub)
endif()

add_subdirectory(survey EXCLUDE_FROM_ALL)

# The Python scripts beside them load these.
foreach(library IN ITEMS vision_library layer_norm_library order_library)
  add_library(${library} MODULE)
  sluice_add_sources(${library} cuda ${library}.cu)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endforeach()
