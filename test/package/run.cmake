# Builds the user's project in FOLDER and runs the main job on the CPU. WAY says how it gets sluice:
#   installed    from the build folder BUILD, installed under a prefix
#   archive      from BUILD, packed by CPack and unpacked elsewhere
#   no_toolkit   from SOURCE by add_subdirectory, with CCCL downloaded as if there were no CUDA toolkit
#   fetched      by FetchContent, from a git repository that holds SOURCE as it is now
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${FOLDER}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(MAKE_DIRECTORY "${FOLDER}")
if(WAY STREQUAL "installed")
  run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix prefix)
  set(options "-DCMAKE_PREFIX_PATH=${FOLDER}/prefix" -DMIX_BUILDS=ON)
elseif(WAY STREQUAL "archive")
  run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B packed -D CPACK_PACKAGE_FILE_NAME=sluice)
  file(ARCHIVE_EXTRACT INPUT "${FOLDER}/packed/sluice.tar.gz" DESTINATION "${FOLDER}/unpacked")
  file(REMOVE_RECURSE "${FOLDER}/packed")
  set(options "-DCMAKE_PREFIX_PATH=${FOLDER}/unpacked/sluice" -DMAIN_JOB_ON_GPU=ON)
elseif(WAY STREQUAL "no_toolkit")
  execute_process(COMMAND python3 -m pip index versions --retries 0 pip RESULT_VARIABLE offline OUTPUT_QUIET ERROR_QUIET)
  if(offline)
    message("skipped: pip cannot reach a package index")
    return()
  endif()
  set(options "-DSLUICE_SOURCE=${SOURCE}" -DSLUICE_CUDA=OFF -DSLUICE_DOWNLOAD_CCCL=ON)
else()
  file(REMOVE_RECURSE "${FOLDER}/origin" "${FOLDER}/_deps")
  foreach(part CMakeLists.txt LICENSE cmake include src)
    file(COPY "${SOURCE}/${part}" DESTINATION "${FOLDER}/origin")
  endforeach()
  set(git git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
  run(${git} init --quiet --initial-branch=main)
  run(${git} add .)
  run(${git} commit --quiet --message=sluice)
  set(options "-DSLUICE_URL=file://${FOLDER}/origin" -DSLUICE_CUDA=OFF)
endif()

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}" -B . -G "${GENERATOR}" ${options})
run("${CMAKE_COMMAND}" --build . --parallel 1)
if(WAY STREQUAL "installed")
  run(./user cpu)
endif()

execute_process(COMMAND "${FOLDER}/main_job" --queries 5 OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
if(NOT printed MATCHES "correct: [3-5] of 5")
  message(FATAL_ERROR "The main job printed:\n${printed}")
endif()
