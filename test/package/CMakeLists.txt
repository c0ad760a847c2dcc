# A user's project, which sets no flags of its own. run.cmake builds it.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(SLUICE_SOURCE)
  add_subdirectory("${SLUICE_SOURCE}" sluice)
elseif(SLUICE_URL)
  include(FetchContent)
  FetchContent_Declare(sluice GIT_REPOSITORY "${SLUICE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(sluice)
else()
  find_package(sluice 0.1 REQUIRED)
endif()

if(TARGET sluice::sluice AND (MAIN_JOB_ON_GPU OR MIX_BUILDS))
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  enable_language(CUDA)
endif()

find_package(ZLIB REQUIRED)
set(job "${PROJECT_SOURCE_DIR}/../../examples/nearest_neighbour")
set(plain_parts "${job}/dataset.cpp" "${job}/idx.cpp" "${job}/report.cpp")

file(CONFIGURE OUTPUT main_job.cpp CONTENT "#include \"${job}/main.cu\"\n")
add_executable(main_job main_job.cpp ${plain_parts})
target_link_libraries(main_job PRIVATE sluice::host ZLIB::ZLIB)

if(MAIN_JOB_ON_GPU AND TARGET sluice::sluice)
  add_executable(main_job_on_gpu "${job}/main.cu" ${plain_parts})
  target_link_libraries(main_job_on_gpu PRIVATE sluice::sluice ZLIB::ZLIB)
endif()

if(NOT MIX_BUILDS)
  return()
endif()

add_library(on_cpu STATIC on_cpu.cpp)
target_link_libraries(on_cpu PRIVATE sluice::host)

add_executable(user main.cpp)
target_link_libraries(user PRIVATE on_cpu)

# One program holds both builds, and two libraries that compile the same templates for different GPUs.
if(TARGET sluice::sluice)
  foreach(architecture 75 80)
    add_library(sum_${architecture} SHARED sum.cu)
    set_target_properties(sum_${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
    target_compile_definitions(sum_${architecture} PRIVATE SUM=sum_${architecture})
    target_link_libraries(sum_${architecture} PRIVATE sluice::sluice)
  endforeach()

  target_sources(user PRIVATE on_gpu.cpp)
  target_compile_definitions(user PRIVATE WITH_GPU)
  target_link_libraries(user PRIVATE sum_75 sum_80 sluice::sluice)
endif()
