# The same suites run three ways: docs/testing.md says what each proves.
# Those of a group are compiled as one file, because reading the headers takes longer than most suites do.
set(groups "compat vocabulary" "streams masks bins" "reduce compact scan rows segments" "map views memory interop" matmul)

option(SLUICE_TESTS_RUN_ON_GPU "Off compiles the GPU tests only to unoptimised PTX, which is quicker" ON)
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG) # nvcc's -O is for host code alone, and would override the one below.

find_path(BOOST_TEST_DIR boost/test/included/unit_test.hpp REQUIRED)
find_path(RANGE_V3_DIR range/v3/view/filter.hpp REQUIRED)

# Boost.Test is built here from its headers, once, because some machines have those without the library.
add_library(test_runner OBJECT support/runner.cpp)
target_include_directories(test_runner SYSTEM PUBLIC "${BOOST_TEST_DIR}" "${RANGE_V3_DIR}")
target_compile_options(test_runner PRIVATE -O0)

add_subdirectory(simulated)
add_subdirectory(compiler)
add_subdirectory(mpi)

foreach(group IN LISTS groups)
  string(REPLACE " " ";" members "${group}")
  string(REPLACE " " "_" name "${group}")
  string(REGEX REPLACE "([a-z]+) ?" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1.cu\"\n" text "${group}")
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "${text}")
  list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  list(APPEND suites ${members})
endforeach()

foreach(build IN LISTS SLUICE_BUILDS simulated_build)
  sluice_add_program(test_${build} ${build} support/main.cpp ${sources})
  target_link_libraries(test_${build} PRIVATE test_runner)
  target_compile_definitions(test_${build} PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  # Host code in the tests is slow to optimise and quick to run. g++ takes a file that is included for a header.
  set(host_flags $<IF:$<STREQUAL:${build},host>,-Og,-O0> -Wno-subobject-linkage)
  target_compile_options(test_${build} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0,-Wno-subobject-linkage>")
  foreach(suite IN LISTS suites)
    add_test(NAME ${build}.${suite} COMMAND test_${build} --run_test=${suite}_suite)
    set_tests_properties(${build}.${suite} PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS ${build})
  endforeach()
endforeach()

if(SLUICE_CUDA)
  if(NOT SLUICE_TESTS_RUN_ON_GPU)
    set_target_properties(test_cuda PROPERTIES CUDA_ARCHITECTURES 90a-virtual)
    target_compile_options(test_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Ofc=max>)
  endif()
  target_sources(test_cuda PRIVATE matmul_plain.cpp)
  # Once more, with the kernels that other GPUs get.
  add_test(NAME cuda.matmul_portable COMMAND test_cuda --run_test=matmul_suite)
  set_tests_properties(cuda.matmul_portable PROPERTIES
    ENVIRONMENT SLUICE_PORTABLE=1 SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS cuda)
endif()

if(TARGET test_simulated)
  target_sources(test_simulated PRIVATE simulated/simulation.cpp)
  add_test(NAME simulated.simulation COMMAND test_simulated --run_test=simulation_suite)
endif()

# What SLUICE_TRACE prints for one test case.
function(add_trace_test build case pattern)
  get_filename_component(suite ${case} DIRECTORY)
  add_test(NAME ${build}.trace_of_${suite} COMMAND test_${build} --run_test=${case})
  set_tests_properties(${build}.trace_of_${suite} PROPERTIES ENVIRONMENT SLUICE_TRACE=1 PASS_REGULAR_EXPRESSION ${pattern})
endfunction()

add_trace_test(host compact_suite/every_form_gives_the_same "compact n=4 thrust .host build.")
if(TARGET test_simulated)
  add_trace_test(simulated compact_suite/every_form_gives_the_same "compact n=4 kernel")
  add_trace_test(simulated interop_suite/foreign_iterators* "reduce n=1000 thrust .foreign iterator.")
endif()

foreach(way installed no_toolkit)
  add_test(NAME package.${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/${way}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/package/run.cmake")
  set_tests_properties(package.${way} PROPERTIES FIXTURES_SETUP ${way} COST 60)
endforeach()
if(SLUICE_CUDA)
  add_test(NAME cuda.package COMMAND "${CMAKE_CURRENT_BINARY_DIR}/installed/user" gpu)
  set_tests_properties(cuda.package PROPERTIES
    FIXTURES_REQUIRED installed SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS cuda)
endif()
