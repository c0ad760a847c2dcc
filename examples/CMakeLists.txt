add_subdirectory(nearest_neighbour)

# Each of these is one file that checks itself.
foreach(example streaming)
  foreach(build IN LISTS SLUICE_BUILDS)
    sluice_add_program(${example}_${build} ${build} ${example}.cu)
    target_compile_definitions(${example}_${build} PRIVATE SLUICE_SKIP_CODE=${SLUICE_SKIP_CODE})
    if(SLUICE_TESTS)
      add_test(NAME ${build}.example.${example} COMMAND ${example}_${build})
      set_tests_properties(${build}.example.${example} PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS ${build})
    endif()
  endforeach()
endforeach()
