enable_language(C)

foreach(build IN LISTS SLUICE_BUILDS)
  # The wrapper links sluice privately, so none of its headers or flags reach the programs.
  add_library(series_${build} STATIC)
  sluice_add_sources(series_${build} ${build} series.cu)

  add_executable(from_c_${build} main.c)
  add_executable(from_cpp_${build} ../from_cpp.cpp)
  target_compile_options(from_c_${build} PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${SLUICE_WERROR}>:-Werror>)
  sluice_warnings(from_cpp_${build})
  foreach(name from_c from_cpp)
    target_link_libraries(${name}_${build} PRIVATE series_${build})
    set_target_properties(${name}_${build} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    sluice_test_example(${name} ${build})
  endforeach()
endforeach()
