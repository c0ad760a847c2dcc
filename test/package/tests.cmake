foreach(way installed archive no_toolkit fetched)
  add_test(NAME package.${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/${way}"
    -P "${CMAKE_CURRENT_LIST_DIR}/run.cmake")
  set_tests_properties(package.${way} PROPERTIES FIXTURES_SETUP ${way} COST 60)
endforeach()
set_tests_properties(package.no_toolkit PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: pip cannot reach")

if(SLUICE_CUDA)
  foreach(way installed archive subdirectory fetched)
    add_test(NAME package.architectures.${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} "-DGENERATOR=${CMAKE_GENERATOR}"
      "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DTESTS=${CMAKE_CURRENT_BINARY_DIR}" "-DNVCC=${CMAKE_CUDA_COMPILER}"
      -P "${CMAKE_CURRENT_LIST_DIR}/architectures.cmake")
    set_tests_properties(package.architectures.${way} PROPERTIES FIXTURES_REQUIRED ${way})
  endforeach()

  sluice_needed_for_tests(cuda sluice sluice_host) # They are installed together, and sluice::mpi with them.
  add_test(NAME cuda.package COMMAND "${CMAKE_CURRENT_BINARY_DIR}/installed/user" gpu)
  add_test(NAME cuda.package.main_job COMMAND "${CMAKE_CURRENT_BINARY_DIR}/archive/main_job_on_gpu" --queries 5)
  set_tests_properties(cuda.package PROPERTIES FIXTURES_REQUIRED installed)
  set_tests_properties(cuda.package.main_job PROPERTIES FIXTURES_REQUIRED archive)
  set_tests_properties(cuda.package cuda.package.main_job PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS cuda)
endif()
