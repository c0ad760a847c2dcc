add_subdirectory(nearest_neighbour)

# An example checks itself, so running it is its test.
function(sluice_test_example name build)
  if(SLUICE_TESTS)
    sluice_needed_for_tests(${build} ${name}_${build})
    add_test(NAME ${build}.example.${name} COMMAND ${name}_${build})
    set_tests_properties(${build}.example.${name} PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS ${build})
  endif()
endfunction()

foreach(build IN LISTS SLUICE_BUILDS)
  foreach(name breadth_first conjugate_gradient k_means layers matmul pitched query sampling streaming vectors vision)
    sluice_add_program(${name}_${build} ${build} ${name}.cu)
    sluice_test_example(${name} ${build})
  endforeach()
  target_link_libraries(k_means_${build} PRIVATE fashion_data)
endforeach()

add_subdirectory(from_c)
add_subdirectory(pictures)
