# The survey takes long to compile, so it is built only when asked for: the targets are survey and survey_cpu.
find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

foreach(number RANGE 1 32)
  list(APPEND shards "${CMAKE_CURRENT_BINARY_DIR}/cells_${number}.cu")
endforeach()
add_custom_command(OUTPUT ${shards} DEPENDS cells.py
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/cells.py" ${shards})
add_custom_target(survey_cells DEPENDS ${shards})

function(add_survey target build)
  sluice_add_program(${target} ${build} main.cpp ${shards} ${ARGN})
  target_include_directories(${target} PRIVATE .)
  add_dependencies(${target} survey_cells)
endfunction()

add_survey(survey cuda ../limit.cu)
add_survey(survey_cpu host)
target_include_directories(survey_cpu SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}) # For bfloat16.
