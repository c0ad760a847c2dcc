# Each build's runtime, compiled again under ThreadSanitizer. The CUDA build's runs on a mock of CUDA.
file(GLOB shared_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.cpp")

foreach(build IN LISTS SLUICE_BUILDS)
  set(program test_runtime_${build})
  file(GLOB own_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${build}/*.cpp")
  add_executable(${program} ../support/main.cpp threads.cpp ${shared_sources} ${own_sources})
  if(build STREQUAL "cuda")
    target_sources(${program} PRIVATE faults.cpp mock_cuda.cpp)
    target_include_directories(${program} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})
  else()
    target_compile_definitions(${program} PRIVATE SLUICE_HOST THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
    target_link_libraries(${program} PRIVATE OpenMP::OpenMP_CXX)
  endif()
  set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_features(${program} PRIVATE cxx_std_20)
  target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${program} SYSTEM PRIVATE "${SLUICE_CCCL_DIR}")
  target_compile_definitions(${program} PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  target_compile_options(${program} PRIVATE -O0 -g1 -fsanitize=thread -Wno-subobject-linkage)
  target_link_options(${program} PRIVATE -fsanitize=thread)
  target_link_libraries(${program} PRIVATE test_runner)
  sluice_warnings(${program})

  # g++ 12's ThreadSanitizer cannot start under the wider address randomisation of recent kernels.
  add_test(NAME runtime.${build} COMMAND sh -c "setarch -R true && exec setarch -R \"$0\"; exec \"$0\""
    $<TARGET_FILE:${program}>)
endforeach()
