# The last release's examples, unchanged, against today's headers, and what its headers offered.
set(release d94ab7c)
set(old "${CMAKE_CURRENT_BINARY_DIR}/${release}/examples")

if(NOT EXISTS "${old}")
  execute_process(COMMAND git archive "--output=${CMAKE_CURRENT_BINARY_DIR}/${release}.tar" ${release} examples include
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(WARNING "git's history lacks ${release}, so the released examples are skipped")
    add_test(NAME released.needs_history COMMAND sh -c "exit ${SLUICE_SKIP_CODE}")
    set_tests_properties(released.needs_history PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE})
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT "${CMAKE_CURRENT_BINARY_DIR}/${release}.tar" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}/${release}")
endif()

add_test(NAME released.headers COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/compiler/check_headers.py"
  "${old}/../include" "${PROJECT_SOURCE_DIR}/include")

function(add_released_example name)
  sluice_add_program(released_${name} host ${ARGN})
  target_compile_options(released_${name} PRIVATE -Og)
  add_test(NAME released.${name} COMMAND released_${name} ${${name}_options})
endfunction()

file(GLOB programs "${old}/*.cu")
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_released_example(${name} "${program}")
endforeach()
add_released_example(from_cpp "${old}/from_cpp.cpp" "${old}/from_c/series.cu")

set(folder "${old}/nearest_neighbour")
set(nearest_neighbour_options --queries 5)
add_released_example(nearest_neighbour "${folder}/main.cu" "${folder}/report.cpp")

find_package(ZLIB REQUIRED)
add_library(released_data STATIC "${folder}/dataset.cpp" "${folder}/idx.cpp")
target_include_directories(released_data PUBLIC "${folder}")
target_compile_features(released_data PUBLIC cxx_std_20)
target_link_libraries(released_data PRIVATE ZLIB::ZLIB)
target_link_libraries(released_k_means PRIVATE released_data)
target_link_libraries(released_nearest_neighbour PRIVATE released_data)

# nvcc takes much longer, so it gets two that between them use most of the library.
if(SLUICE_CUDA)
  add_library(released_for_gpu OBJECT)
  sluice_add_sources(released_for_gpu cuda "${old}/query.cu" "${folder}/main.cu")
endif()
