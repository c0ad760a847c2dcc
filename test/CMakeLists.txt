# docs/testing.md says what each test proves.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG) # nvcc's -O is for host code alone, and would override the one below.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(BOOST_TEST_DIR boost/test/included/unit_test.hpp REQUIRED)
find_path(RANGE_V3_DIR range/v3/view/filter.hpp REQUIRED)
find_path(DLPACK_DIR dlpack/dlpack.h REQUIRED)

# Boost.Test is built here from its headers, once, because some machines have those without the library.
add_library(test_runner OBJECT support/runner.cpp)
target_include_directories(test_runner SYSTEM PUBLIC "${BOOST_TEST_DIR}" "${RANGE_V3_DIR}" "${DLPACK_DIR}")
target_compile_options(test_runner PRIVATE -O0)

function(add_test_program target build)
  sluice_add_program(${target} ${build} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/main.cpp")
  set(compiled ${target})
  if(build STREQUAL "cuda" AND NOT SLUICE_TESTS_RUN_ON_GPU)
    # Two thirds of nvcc's time go on the host's side of a file, which clang-tidy reads too.
    set(compiled ${target}_ptx)
    add_library(${compiled} OBJECT)
    set_target_properties(${compiled} PROPERTIES CUDA_PTX_COMPILATION ON)
    target_compile_definitions(${target} PRIVATE SLUICE_TESTS_ARE_LEFT_OUT)
    target_link_libraries(${target} PRIVATE test_runner)
  endif()
  sluice_add_sources(${compiled} ${build} ${ARGN})
  target_link_libraries(${compiled} PRIVATE test_runner)
  target_compile_definitions(${target} PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  # Host code in the tests is slow to optimise, but at a GPU's sizes the references take minutes without.
  # g++ takes a file that is included for a header, and at -O1 an empty member of CUB's scan for unset.
  set(host_flags $<IF:$<STREQUAL:${build},host>,-Og,-O0> -Wno-subobject-linkage)
  set(cuda_flags -Xcompiler=-O1,-Wno-subobject-linkage,-Wno-maybe-uninitialized)
  target_compile_options(${compiled} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
endfunction()

# add_test_run(<build> <name> <program> <Boost.Test's filter>)
function(add_test_run build name program filter)
  sluice_needed_for_tests(${build} ${program})
  add_test(NAME ${build}.${name} COMMAND ${program} --run_test=${filter})
  set_tests_properties(${build}.${name} PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS ${build})
endfunction()

add_subdirectory(simulated)
add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(mpi)
include(package/tests.cmake)

# The suites on a line of groups.txt are compiled as one file, because they share headers and instantiations.
file(STRINGS groups.txt groups)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS groups.txt)
foreach(group IN LISTS groups)
  string(REPLACE " " ";" members "${group}")
  string(REPLACE " " "_" name "${group}")
  string(REGEX REPLACE "([a-z]+) ?" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1.cu\"\n" text "${group}")
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "${text}")
  list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  list(APPEND suites ${members})
endforeach()

foreach(build IN LISTS SLUICE_BUILDS simulated_build)
  add_test_program(test_${build} ${build} ${sources})
  foreach(suite IN LISTS suites)
    add_test_run(${build} ${suite} test_${build} ${suite}_suite)
  endforeach()
endforeach()

foreach(build IN LISTS SLUICE_BUILDS)
  add_test_program(test_checked_${build} ${build} checked.cu)
  foreach(case good_indices span row column gather gather_rows scatter)
    add_test_run(${build} checked.${case} test_checked_${build} ${case})
  endforeach()
endforeach()

if(SLUICE_CUDA)
  target_sources(test_cuda PRIVATE matmul_plain.cpp)
  # Once more, with the kernels that other GPUs get.
  add_test_run(cuda matmul_portable test_cuda matmul_suite)
  set_tests_properties(cuda.matmul_portable PROPERTIES ENVIRONMENT SLUICE_PORTABLE=1)
  set_tests_properties(cuda.pitfalls cuda.reuse PROPERTIES RUN_SERIAL ON) # They read how much of the GPU's memory is free.
  if(SLUICE_TESTS_RUN_ON_GPU)
    add_test_program(test_large cuda large.cu)
    set_target_properties(test_large PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(TARGET test_simulated)
  target_sources(test_simulated PRIVATE simulated/simulation.cpp)
  add_test_run(simulated simulation test_simulated simulation_suite)
endif()

# What SLUICE_TRACE prints for one test case.
function(add_trace_test build case pattern)
  get_filename_component(suite ${case} DIRECTORY)
  add_test_run(${build} trace_of_${suite} test_${build} ${case})
  set_tests_properties(${build}.trace_of_${suite} PROPERTIES ENVIRONMENT SLUICE_TRACE=1 PASS_REGULAR_EXPRESSION ${pattern})
endfunction()

add_trace_test(host compact_suite/every_form_gives_the_same "compact n=4 thrust .host build.")
if(TARGET test_simulated)
  add_trace_test(simulated compact_suite/every_form_gives_the_same "compact n=4 kernel")
  add_trace_test(simulated interop_suite/foreign_iterators* "reduce n=1000 thrust .foreign iterator.")
endif()

find_package(ZLIB REQUIRED)
set(reader "${PROJECT_SOURCE_DIR}/examples/nearest_neighbour")
add_executable(test_idx_fuzz idx_fuzz.cpp "${reader}/idx.cpp")
target_include_directories(test_idx_fuzz PRIVATE "${reader}")
target_compile_features(test_idx_fuzz PRIVATE cxx_std_20)
target_compile_options(test_idx_fuzz PRIVATE -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(test_idx_fuzz PRIVATE -fsanitize=address,undefined)
target_link_libraries(test_idx_fuzz PRIVATE test_runner ZLIB::ZLIB)
sluice_warnings(test_idx_fuzz)
add_test(NAME fuzz.idx_reader COMMAND test_idx_fuzz)
