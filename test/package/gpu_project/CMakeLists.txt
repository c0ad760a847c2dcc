# An ordinary CUDA project, which makes a target before it finds sluice. architectures.cmake configures it.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX CUDA)

add_library(uses_sluice STATIC ../sum.cu)
add_library(unrelated STATIC ../sum.cu)
target_compile_definitions(uses_sluice PRIVATE SUM=sum_75)

if(SLUICE_SOURCE)
  add_subdirectory("${SLUICE_SOURCE}" sluice)
elseif(SLUICE_URL)
  include(FetchContent)
  FetchContent_Declare(sluice GIT_REPOSITORY "${SLUICE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(sluice)
else()
  find_package(sluice 0.1 REQUIRED)
endif()
find_package(CUDAToolkit REQUIRED)
find_package(CCCL CONFIG REQUIRED HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake/cccl")

add_library(between INTERFACE)
target_link_libraries(between INTERFACE sluice::sluice CCCL::CCCL)
target_link_libraries(uses_sluice PRIVATE between)
