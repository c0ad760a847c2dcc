# Helpers for sluice's own targets.

set(SLUICE_BUILDS host)
if(SLUICE_CUDA)
  list(APPEND SLUICE_BUILDS cuda)
endif()

# The exit code of a test that cannot run here, such as a GPU test with no GPU.
set(SLUICE_SKIP_CODE 77)

if(SLUICE_TESTS)
  add_custom_target(gpu_tests) # What the tests with the label cuda run.
endif()

function(sluice_needed_for_tests build)
  if(SLUICE_TESTS AND build STREQUAL "cuda")
    add_dependencies(gpu_tests ${ARGN})
  endif()
endfunction()

if(NOT SLUICE_TESTS_RUN_ON_GPU)
  set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG) # nvcc's -O is for host code alone.
endif()

function(sluice_warnings target)
  set(flags -Wall -Wextra $<$<BOOL:${SLUICE_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${flags}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;$<$<BOOL:${SLUICE_WERROR}>:--Werror=all-warnings>>")
endfunction()

# sluice_add_sources(<target> <build> <sources>...) builds one set of sources for cuda, host or simulated.
# A source's language is fixed for a whole folder, so the C++ compiler gets each .cu file through a wrapper.
function(sluice_add_sources target build)
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.cu$" AND NOT build STREQUAL "cuda")
      cmake_path(ABSOLUTE_PATH source)
      cmake_path(GET source FILENAME name)
      set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/as_cpp/${target}/${name}.cpp")
      file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"${source}\"\n")
      set(source "${wrapper}")
    endif()
    target_sources(${target} PRIVATE "${source}")
  endforeach()
  if(build STREQUAL "cuda")
    target_link_libraries(${target} PRIVATE sluice::sluice)
    if(NOT SLUICE_TESTS_RUN_ON_GPU) # What will not run need not be optimised.
      set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 90a-virtual)
      if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Ofc=max>")
      endif()
    endif()
  elseif(build STREQUAL "host")
    target_link_libraries(${target} PRIVATE sluice::host)
  else()
    target_link_libraries(${target} PRIVATE sluice_simulated)
  endif()
  # These files are large, and g++ is a tenth quicker when it collects its garbage less often.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1500000>)
  sluice_warnings(${target})
endfunction()

function(sluice_add_program target build)
  add_executable(${target})
  sluice_add_sources(${target} ${build} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()
