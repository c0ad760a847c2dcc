if(NOT SLUICE_MPIRUN)
  add_test(NAME mpi.needs_open_mpi COMMAND sh -c "exit ${SLUICE_SKIP_CODE}")
  set_tests_properties(mpi.needs_open_mpi PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE})
  return()
endif()

foreach(build IN LISTS SLUICE_BUILDS simulated_build)
  set(program test_mpi_${build})
  sluice_add_program(${program} ${build} across.cu)
  target_link_libraries(${program} PRIVATE sluice::mpi test_runner)
  target_compile_definitions(${program} PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
  # Host code in the tests is slow to optimise and quick to run. g++ takes a file that is included for a header.
  target_compile_options(${program} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-O0;-Wno-subobject-linkage>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0>")
  if(build STREQUAL "simulated") # The other suites cover the kernels, so this is built only when it is named.
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    continue()
  endif()
  foreach(ranks 1 2 3)
    sluice_add_mpi_test(mpi.on_${ranks} ${build} ${SLUICE_MPIRUN} ${ranks} $<TARGET_FILE:${program}>)
  endforeach()
endforeach()
