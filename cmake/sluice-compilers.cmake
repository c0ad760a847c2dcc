# Stops with one error for a compiler that is too old, in sluice's own build and for an installed copy.
function(sluice_require_compiler language id name oldest)
  if(CMAKE_${language}_COMPILER_ID STREQUAL id AND CMAKE_${language}_COMPILER_VERSION VERSION_LESS oldest)
    message(FATAL_ERROR "sluice needs ${name} ${oldest} or later, but ${CMAKE_${language}_COMPILER} is "
                        "${CMAKE_${language}_COMPILER_VERSION}. Name another with CMAKE_${language}_COMPILER.")
  endif()
endfunction()

sluice_require_compiler(CXX GNU g++ 12)
sluice_require_compiler(CXX Clang clang 16)
sluice_require_compiler(CUDA NVIDIA nvcc 12.4)
