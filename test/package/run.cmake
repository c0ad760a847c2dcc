# Builds the user's project in FOLDER and runs it on the CPU. WAY says how it gets sluice:
#   installed    from the build folder BUILD, installed under a prefix
#   no_toolkit   from SOURCE by add_subdirectory, with CCCL downloaded as if there were no CUDA toolkit

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

if(WAY STREQUAL "installed")
  run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${FOLDER}/prefix")
  set(options "-DCMAKE_PREFIX_PATH=${FOLDER}/prefix")
else()
  set(options "-DSLUICE_SOURCE=${SOURCE}" -DSLUICE_CUDA=OFF -DSLUICE_DOWNLOAD_CCCL=ON)
endif()

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}" -B "${FOLDER}" -G "${GENERATOR}" ${options})
run("${CMAKE_COMMAND}" --build "${FOLDER}" --parallel 1)
run("${FOLDER}/user" cpu)
