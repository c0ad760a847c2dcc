# Sets SLUICE_CCCL_DIR to the folder that holds thrust/, cub/ and cuda/: the CUDA toolkit's where that has
# CCCL 3, and otherwise that of a pinned release, downloaded into the build folder.

set(cccl_wheel nvidia-cuda-cccl==13.0.85) # CCCL 3.0.1, as NVIDIA publishes it for pip.
set(cccl_download "${PROJECT_BINARY_DIR}/cccl")
option(SLUICE_DOWNLOAD_CCCL "Use the pinned CCCL even if one is installed" OFF)

if(NOT SLUICE_DOWNLOAD_CCCL)
  if(CUDAToolkit_FOUND)
    sluice_find_cccl(${CUDAToolkit_INCLUDE_DIRS})
  else()
    sluice_find_cccl("$ENV{CUDA_HOME}" "$ENV{CUDA_PATH}" /usr/local/cuda /usr/local/include /usr/include ${CMAKE_PREFIX_PATH})
  endif()
endif()

if(NOT SLUICE_CCCL_DIR)
  message(STATUS "No CCCL 3 is installed: downloading ${cccl_wheel}")
  find_package(Python3 COMPONENTS Interpreter)
  # The wheel holds headers only, so any platform's will do.
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -m pip download --quiet --no-deps --only-binary=:all:
            --platform manylinux2014_x86_64 --dest "${cccl_download}" ${cccl_wheel}
    RESULT_VARIABLE failed)
  file(GLOB wheel "${cccl_download}/*.whl")
  if(failed OR NOT wheel)
    message(FATAL_ERROR "Cannot download ${cccl_wheel}. Install Python's pip (Debian: python3-pip) or the CUDA "
                        "toolkit 13, or set SLUICE_CCCL_DIR to the include folder of CCCL 3.")
  endif()
  file(SHA256 "${wheel}" digest)
  if(NOT digest STREQUAL "e0da7ad981f3a8aff08241b5bfc1af868742a63e2762f53a5171c492ef242649")
    message(FATAL_ERROR "${wheel} is not the pinned release: its SHA-256 is ${digest}. Delete it and try again.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${wheel}" DESTINATION "${cccl_download}" PATTERNS "nvidia/cu13/include/cccl/*" "*License*")
  set(SLUICE_CCCL_DIR "${cccl_download}/nvidia/cu13/include/cccl" CACHE PATH "CCCL's headers" FORCE)
endif()

# A downloaded copy is installed with sluice, because the build folder may not last.
cmake_path(IS_PREFIX cccl_download "${SLUICE_CCCL_DIR}" SLUICE_OWNS_CCCL)
set(SLUICE_CCCL_INSTALL_DIR "${CMAKE_INSTALL_LIBDIR}/sluice/cccl")
