# Finds CCCL 3 and gives it to a target, in sluice's own build and for an installed copy.

function(sluice_cccl_version folder result)
  set(version 0)
  if(EXISTS "${folder}/cuda/std/__cccl/version.h")
    file(STRINGS "${folder}/cuda/std/__cccl/version.h" version REGEX "^#define CCCL_VERSION ")
    string(REGEX MATCH "[0-9]+" version "${version}")
  endif()
  set(${result} ${version} PARENT_SCOPE)
endfunction()

# sluice_find_cccl(<folder>...) sets SLUICE_CCCL_DIR, unless the user has, to the first CCCL 3 in or under those.
function(sluice_find_cccl)
  foreach(folder IN LISTS ARGN)
    foreach(candidate "${folder}/cccl" "${folder}/include/cccl" "${folder}" "${folder}/include")
      sluice_cccl_version("${candidate}" version)
      if(NOT SLUICE_CCCL_DIR AND version GREATER_EQUAL 3000000)
        set(SLUICE_CCCL_DIR "${candidate}" CACHE PATH "The folder that holds CCCL 3's thrust/, cub/ and cuda/" FORCE)
      endif()
    endforeach()
  endforeach()
endfunction()

# sluice_use_cccl(<target> <scope>). nvcc looks in its own toolkit before any system folder, so another CCCL needs -I.
function(sluice_use_cccl target scope)
  sluice_cccl_version("${SLUICE_CCCL_DIR}" version)
  if(version LESS 3000000)
    message(FATAL_ERROR "sluice needs CCCL 3, which is not in SLUICE_CCCL_DIR: ${SLUICE_CCCL_DIR}")
  endif()
  target_include_directories(${target} SYSTEM ${scope}
    "$<BUILD_INTERFACE:$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:${SLUICE_CCCL_DIR}>>")
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE toolkits_own)
  if(NOT SLUICE_CCCL_DIR IN_LIST toolkits_own)
    target_compile_options(${target} ${scope} "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-I${SLUICE_CCCL_DIR}>>")
  endif()
  if(CUDAToolkit_FOUND AND CUDAToolkit_VERSION VERSION_LESS 12.8) # CCCL would take a newer toolkit's, if one is in reach.
    target_compile_definitions(${target} ${scope} "$<BUILD_INTERFACE:CCCL_DISABLE_NVFP6_SUPPORT>")
  endif()
endfunction()

# From 3.1 to 3.3.3, CUB lets some kernels start before the one they depend on has ended, and relies on an instruction
# that PTX for GPUs before sm_90 lacks (NVIDIA/cccl#9134). The default build gives such PTX to the newest GPUs.
function(sluice_avoid_cccl_races target scope folder)
  sluice_cccl_version("${folder}" version)
  if(version GREATER_EQUAL 3001000 AND version LESS 3003004)
    target_compile_definitions(${target} ${scope} "$<BUILD_INTERFACE:CCCL_DISABLE_PDL>")
  endif()
endfunction()
