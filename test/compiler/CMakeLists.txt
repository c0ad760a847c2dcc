# Tests of what the compilers make of sluice.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(flags -std=c++20 "-I${PROJECT_SOURCE_DIR}/include" -isystem "${SLUICE_CCCL_DIR}")
set(nvcc "${CMAKE_CUDA_COMPILER}" ${flags} --extended-lambda --expt-relaxed-constexpr)

function(add_check name script)
  add_test(NAME compiler.${name} COMMAND Python3::Interpreter ${script} ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

add_check(mistakes check_refusals.py mistakes.cu 1 "${CMAKE_CXX_COMPILER}" ${flags} -fopenmp -fsyntax-only
  -DSLUICE_HOST -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP -x c++)

if(SLUICE_CUDA)
  add_check(wide_loads_and_no_spills check_loads.py headline.cu ${nvcc})
  add_check(device_lambda check_refusals.py device_mistakes.cu 1 ${nvcc} -c -o "${CMAKE_CURRENT_BINARY_DIR}/1.o")
  add_check(host_only_function check_refusals.py device_mistakes.cu 2 ${nvcc} -c -o "${CMAKE_CURRENT_BINARY_DIR}/2.o")

  sluice_add_program(test_debug_build cuda debug_build.cu)
  target_compile_options(test_debug_build PRIVATE -G)
  target_compile_definitions(test_debug_build PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  add_test(NAME cuda.debug_build COMMAND test_debug_build)
  set_tests_properties(cuda.debug_build PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS cuda)
endif()
