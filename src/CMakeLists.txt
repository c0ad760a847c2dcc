# Linking one of these libraries sets every flag that a user needs.
function(sluice_add_library target name)
  add_library(${target} STATIC call.cpp message.cpp print.cpp region.cpp watched_values.cpp ${ARGN})
  add_library(sluice::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # CMake before 3.25.2 does not know C++20 for CUDA.
  target_compile_options(${target} PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>")
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  sluice_use_cccl(${target} PUBLIC)
  target_compile_definitions(${target} INTERFACE $<$<BOOL:${SLUICE_CHECKED}>:SLUICE_CHECKED>)
  sluice_warnings(${target})
endfunction()

sluice_add_library(sluice_host host host/runtime.cpp host/streams.cpp)
target_compile_definitions(sluice_host PUBLIC
  SLUICE_HOST "$<$<COMPILE_LANGUAGE:CXX>:THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP>")
target_compile_options(sluice_host INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>")
target_link_libraries(sluice_host PUBLIC OpenMP::OpenMP_CXX)

if(SLUICE_CUDA)
  sluice_add_library(sluice sluice
    cuda/check.cpp cuda/checked.cpp cuda/device_pool.cpp cuda/dropped.cpp cuda/lanes.cpp cuda/markers.cpp
    cuda/runtime.cpp cuda/streams.cpp)
  target_compile_definitions(sluice PUBLIC SLUICE_CUDA)
  target_link_libraries(sluice PUBLIC CUDA::cudart_static)
  sluice_avoid_cccl_races(sluice PUBLIC "${SLUICE_CCCL_DIR}")
endif()

add_subdirectory(matmul)
