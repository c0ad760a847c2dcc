# Tests of what the compilers make of sluice.

set(flags -std=c++20 "-I${PROJECT_SOURCE_DIR}/include" -isystem "${SLUICE_CCCL_DIR}")
set(cxx "${CMAKE_CXX_COMPILER}" ${flags} -fopenmp -DSLUICE_HOST -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
set(nvcc "${CMAKE_CUDA_COMPILER}" ${flags} --extended-lambda --expt-relaxed-constexpr)

function(add_check name script)
  add_test(NAME compiler.${name} COMMAND Python3::Interpreter ${script} ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

add_test_program(test_habits host habits.cu)
target_compile_options(test_habits PRIVATE -ffast-math)
target_compile_definitions(test_habits PRIVATE CCCL_ENABLE_ASSERTIONS)
set_target_properties(test_habits PROPERTIES CXX_EXTENSIONS ON)
add_test(NAME compiler.habits COMMAND test_habits)

add_check(mistakes check_refusals.py error ${cxx} -Werror=deprecated-declarations)
add_check(tutorial check_docs.py tutorial ${cxx} -x c++ -- -x none $<TARGET_FILE:sluice_host>)

# The docs' snippets, with half's operators switched off as PyTorch's extensions have them.
set(for_snippets -w)
if(TARGET sluice::mpi)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_folders)
  list(APPEND for_snippets ${mpi_folders} -DOMPI_SKIP_MPICXX -DWITH_MPI)
endif()
list(APPEND for_snippets "-I${RANGE_V3_DIR}" "-I${DLPACK_DIR}")
list(REMOVE_ITEM for_snippets -I/usr/include)
if(NOT SLUICE_CUDA)
  add_check(snippets check_docs.py snippets ${cxx} ${for_snippets} -fsyntax-only -x c++)
else()
  add_check(snippets check_docs.py snippets ${nvcc} ${for_snippets} -ptx -Ofc=max -arch=sm_75
    -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__
    -D__CUDA_NO_BFLOAT16_CONVERSIONS__)
  add_check(mistakes_in_device_code check_refusals.py nvcc ${nvcc})
  add_check(pipeline_needs_no_thrust check_parts.py ${nvcc})
  add_check(wide_loads_and_no_spills check_loads.py headline.cu ${nvcc})
  add_check(survey_has_no_spills check_survey.py ${nvcc})

  sluice_add_program(test_debug_build cuda debug_build.cu)
  target_compile_options(test_debug_build PRIVATE -G)
  target_compile_definitions(test_debug_build PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  sluice_needed_for_tests(cuda test_debug_build)
  add_test(NAME cuda.debug_build COMMAND test_debug_build)
  set_tests_properties(cuda.debug_build PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS cuda)
endif()
