# sluice::mpi, where there is an MPI. It uses nothing of either build, so it is linked beside one or both.

option(SLUICE_MPI "Build sluice::mpi if MPI is found" ON)
if(NOT SLUICE_MPI)
  return()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings, which MPI 3 removed")
endif()
find_package(MPI 3.0 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "No MPI was found (Debian: libopenmpi-dev and openmpi-bin), so sluice::mpi is left out")
  return()
endif()

add_library(sluice_mpi INTERFACE)
add_library(sluice::mpi ALIAS sluice_mpi)
set_target_properties(sluice_mpi PROPERTIES EXPORT_NAME mpi)
target_link_libraries(sluice_mpi INTERFACE MPI::MPI_CXX)
