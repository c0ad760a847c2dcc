# sluice_avoid_cccl_races(<target> <scope> <CCCL's folder>) serves sluice's own build and an installed copy.
#
# From 3.1 to 3.3.3, CUB lets some kernels start before the one they depend on has ended, and relies on an instruction
# that PTX for GPUs before sm_90 lacks (NVIDIA/cccl#9134). Such PTX is what the default build gives to the newest GPUs.
function(sluice_avoid_cccl_races target scope folder)
  file(STRINGS "${folder}/cuda/std/__cccl/version.h" version REGEX "^#define CCCL_VERSION ")
  string(REGEX MATCH "[0-9]+" version "${version}")
  if(version GREATER_EQUAL 3001000 AND version LESS 3003004)
    target_compile_definitions(${target} ${scope} "$<BUILD_INTERFACE:CCCL_DISABLE_PDL>")
  endif()
endfunction()
