# The same suites run three ways: docs/testing.md says what each proves.
set(suites memory views map reduce compact interop scan rows segments matmul)

find_path(BOOST_TEST_DIR boost/test/included/unit_test.hpp REQUIRED)
find_path(RANGE_V3_DIR range/v3/view/filter.hpp REQUIRED)

# Boost.Test is built here from its headers, once, because some machines have those without the library.
add_library(test_runner OBJECT support/runner.cpp)
target_include_directories(test_runner SYSTEM PUBLIC "${BOOST_TEST_DIR}" "${RANGE_V3_DIR}")
target_compile_options(test_runner PRIVATE -O0)

add_subdirectory(simulated)

list(TRANSFORM suites APPEND .cu OUTPUT_VARIABLE sources)
foreach(build IN LISTS SLUICE_BUILDS simulated_build)
  sluice_add_program(test_${build} ${build} support/main.cpp ${sources})
  target_link_libraries(test_${build} PRIVATE test_runner)
  target_compile_definitions(test_${build} PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  # Host code in the tests is slow to optimise and quick to run.
  target_compile_options(test_${build} PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O1>")
  foreach(suite IN LISTS suites)
    add_test(NAME ${build}.${suite} COMMAND test_${build} --run_test=${suite}_suite)
    set_tests_properties(${build}.${suite} PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS ${build})
  endforeach()
endforeach()

if(SLUICE_CUDA)
  target_sources(test_cuda PRIVATE matmul_plain.cpp)
  # Once more, with the kernels that other GPUs get.
  add_test(NAME cuda.matmul_portable COMMAND test_cuda --run_test=matmul_suite)
  set_tests_properties(cuda.matmul_portable PROPERTIES
    ENVIRONMENT SLUICE_PORTABLE=1 SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS cuda)
endif()
